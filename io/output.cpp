#include "io/output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "io/interfile/interfile.hpp"
#include "io/support/files.hpp"
#include "io/support/output_formats.hpp"
#include "io/support/text.hpp"
#include "recon/core/error.hpp"

namespace photopeak::io {
namespace {

[[noreturn]] void fail_to_write(int code) {
  throw Error("cannot be written: {}", std::generic_category().message(code));
}

/// Renaming over a folder, a pipe or a device such as /dev/null would fail or destroy it.
void require_replaceable(const fs::path& path) {
  if (fs::exists(path) && !fs::is_regular_file(path)) throw Error("exists and is not a regular file");
}

void check_target(const fs::path& path, bool replace) {
  naming(path, [&] {
    if (!fs::is_directory(folder_of(path))) throw Error("its folder does not exist");
    if (access(folder_of(path).c_str(), W_OK | X_OK) != 0) fail_to_write(errno);
    require_replaceable(path);
    if (!replace && fs::exists(path)) throw Error("exists already; --force replaces it");
  });
}

/// Returns 0, or the error's code.
int write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return errno;
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
  return 0;
}

void write_to(const fs::path& path, int flags, std::string_view bytes) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, 0666);
  if (descriptor < 0) fail_to_write(errno);
  const int failure = write_all(descriptor, bytes);
  // A network file system may report a full disk only on closing.
  if (close(descriptor) != 0 && failure == 0) fail_to_write(errno);
  if (failure != 0) fail_to_write(failure);
}

/// Returns 0, or the error's code. A file system that cannot flush is no failure.
int flush(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return errno;
  const int failure = fsync(descriptor) == 0 || errno == EINVAL || errno == ENOTSUP ? 0 : errno;
  close(descriptor);
  return failure;
}

PartialFile begin_writing(const fs::path& path) {
  require_replaceable(path);
  PartialFile::clear_abandoned(path);
  try {
    return PartialFile(path);
  } catch (const std::system_error& error) {
    fail_to_write(error.code().value());
  }
}

}  // namespace

fs::path folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

std::string extension_of(const fs::path& path) {
  const std::string last = lower_case(path.extension().string());
  return last == ".gz" ? lower_case(path.stem().extension().string()) + last : last;
}

Format output_format(const fs::path& path, OutputKind kind) {
  const std::string_view known =
      kind == OutputKind::scan ? ".h5, .hs" : ".nii, .nii.gz, .nrrd, .mha, .h5, .hv, .dcm, .png, .tif, .tiff";
  const std::string extension = extension_of(path);
  if (std::ranges::count(filled_pieces(known, ","), extension) == 0) {
    throw UsageError("{}: the extension of {} must be one of {}", path.string(),
                     kind == OutputKind::scan ? "a scan" : "an image", known);
  }
  if (extension == ".h5") return Format::hdf5;
  if (extension == ".dcm") return Format::dicom;
  return extension == ".hs" || extension == ".hv" ? Format::interfile : Format::itk;
}

void check_output(const fs::path& path, OutputKind kind, bool replace) {
  const bool has_data_file = kind != OutputKind::any && output_format(path, kind) == Format::interfile;
  check_target(path, replace);
  if (has_data_file) check_target(interfile::data_file_for(path), replace);
}

void flush_to_disk(const fs::path& path) {
  if (const int failure = flush(path); failure != 0) fail_to_write(failure);
}

void move_into_place(const fs::path& finished, const fs::path& path) {
  naming(path, [&] {
    // The rename may reach the disk before the data do, which would leave neither result.
    const bool replaces = fs::exists(path);
    if (replaces) flush_to_disk(finished);
    fs::rename(finished, path);
    // The file is in place by now, so a folder that cannot be read is no reason to fail.
    if (replaces) flush(folder_of(path));
  });
}

AtomicFile::AtomicFile(fs::path path)
    : path_(std::move(path)), partial_(naming(path_, [&] { return begin_writing(path_); })) {
  naming(path_, [&] { write_to(temporary(), O_CREAT | O_EXCL, {}); });
}

void AtomicFile::append(std::string_view bytes) {
  naming(path_, [&] { write_to(temporary(), O_APPEND, bytes); });
}

void AtomicFile::commit() {
  move_into_place(temporary(), path_);
}

void write_text(const fs::path& path, std::string_view text) {
  AtomicFile file(path);
  file.append(text);
  file.commit();
}

}  // namespace photopeak::io
