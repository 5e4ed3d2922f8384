#include "io/output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "io/interfile/interfile.hpp"
#include "io/support/files.hpp"
#include "io/support/text.hpp"
#include "recon/core/error.hpp"

namespace photopeak::io {
namespace {

constexpr std::string_view slice_prefix = "photopeak-slice-";

bool is_slice(const fs::path& path) {
  return path.filename().string().starts_with(slice_prefix) && path.extension() == ".dcm";
}

/// The name that an output has in its folder. For a series that is without the slash, and past any link.
fs::path entry_of(const fs::path& path) {
  if (!names_series(path)) return path;
  return fs::weakly_canonical(fs::absolute(path).parent_path());
}

/// Renaming over a folder, a pipe or a device such as /dev/null would fail or destroy it.
void require_replaceable(const fs::path& path) {
  if (!fs::exists(entry_of(path))) return;
  if (!names_series(path)) {
    if (!fs::is_regular_file(path)) throw Error("exists and is not a regular file");
    return;
  }
  if (!fs::is_directory(path)) throw Error("exists and is not a folder");
  if (fs::equivalent(path, ".")) throw Error("is the current folder, and a series needs one of its own");
  for (const fs::path& file : fs::directory_iterator(path)) {
    if (!is_slice(file))
      throw Error("holds {}, and a series needs a folder of its own", file.filename().string());
  }
}

void check_target(const fs::path& path, bool replace) {
  naming(path, [&] {
    const fs::path folder = folder_of(entry_of(path));
    if (!fs::is_directory(folder)) throw Error("its folder does not exist");
    if (access(folder.c_str(), W_OK | X_OK) != 0) fail_to_write(errno);
    require_replaceable(path);
    const bool is_taken = fs::exists(path) && !(names_series(path) && fs::is_empty(path));
    if (is_taken && !replace) throw Error("exists already; --force replaces it");
  });
}

void write_to(const fs::path& path, int flags, std::string_view bytes) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, 0666);
  if (descriptor < 0) fail_to_write(errno);
  int failure = 0;
  while (!bytes.empty() && failure == 0) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) failure = errno;
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
  // A network file system may report a full disk only on closing.
  if (close(descriptor) != 0 && failure == 0) fail_to_write(errno);
  if (failure != 0) fail_to_write(failure);
}

/// Returns 0, or the error's code. A file system that cannot flush is no failure.
int flush(const fs::path& path) {
  const Descriptor descriptor(path, O_RDONLY);
  if (descriptor < 0) return errno;
  return fsync(descriptor) == 0 || errno == EINVAL || errno == ENOTSUP ? 0 : errno;
}

PartialFile begin_writing(const fs::path& path) {
  require_replaceable(path);
  PartialFile::clear_abandoned(entry_of(path));
  try {
    return PartialFile(entry_of(path));
  } catch (const std::system_error& error) {
    fail_to_write(error.code().value());
  }
}

/// A rename cannot replace a folder that holds files. The earlier series ends up under a temporary name.
void replace_series(const fs::path& finished, const fs::path& path) {
  require_replaceable(path);
  for (const fs::path& slice : fs::directory_iterator(finished)) flush_to_disk(slice);
  const fs::path entry = entry_of(path);
  if (renameat2(AT_FDCWD, finished.c_str(), AT_FDCWD, entry.c_str(), RENAME_EXCHANGE) == 0) return;
  // Network file systems cannot swap two names in one step.
  const PartialFile earlier = begin_writing(path);
  fs::rename(entry, earlier.path());
  fs::rename(finished, entry);
}

}  // namespace

bool names_series(const fs::path& path) {
  return !path.empty() && !path.has_filename();
}

std::vector<fs::path> files_of_output(const fs::path& path) {
  std::vector<fs::path> files{path};
  if (const std::string extension = extension_of(path); extension == ".hs" || extension == ".hv")
    files.push_back(interfile::data_file_for(path));
  if (!names_series(path)) return files;
  std::error_code missing;
  for (const fs::path& file : fs::directory_iterator(path, missing)) {
    if (is_slice(file)) files.push_back(file);
  }
  return files;
}

fs::path folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

std::string extension_of(const fs::path& path) {
  const std::string last = lower_case(path.extension().string());
  return last == ".gz" ? lower_case(path.stem().extension().string()) + last : last;
}

Format output_format(const fs::path& path, OutputKind kind) {
  if (kind == OutputKind::image && names_series(path)) return Format::dicom;
  const std::string_view known =
      kind == OutputKind::scan ? ".h5, .hs" : ".nii, .nii.gz, .nrrd, .mha, .h5, .hv, .dcm, .png, .tif, .tiff";
  const std::string extension = extension_of(path);
  if (std::ranges::count(filled_pieces(known, ","), extension) == 0) {
    throw UsageError("{}: the extension of {} must be one of {}{}", path.string(),
                     kind == OutputKind::scan ? "a scan" : "an image", known,
                     kind == OutputKind::scan ? "" : "; NAME/ is a DICOM series");
  }
  if (extension == ".h5") return Format::hdf5;
  if (extension == ".dcm") return Format::dicom;
  return extension == ".hs" || extension == ".hv" ? Format::interfile : Format::itk;
}

void check_output(const fs::path& path, OutputKind kind, bool replace) {
  const bool has_data_file = kind != OutputKind::any && output_format(path, kind) == Format::interfile;
  if (kind == OutputKind::any && names_series(path))
    throw UsageError("{}: this output is a file, not a folder", path.string());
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
    const bool swaps_folders = replaces && names_series(path);
    swaps_folders ? replace_series(finished, path) : fs::rename(finished, entry_of(path));
    // The file is in place by now, so a folder that cannot be read is no reason to fail.
    if (replaces) flush(folder_of(entry_of(path)));
  });
}

AtomicFile::AtomicFile(fs::path path)
    : path_(std::move(path)), partial_(naming(path_, [&] { return begin_writing(path_); })) {
  naming(path_, [&] {
    if (!names_series(path_)) return write_to(temporary(), O_CREAT | O_EXCL, {});
    fs::create_directory(temporary());
  });
}

void AtomicFile::append(std::string_view bytes) {
  naming(path_, [&] { write_to(temporary(), O_APPEND, bytes); });
}

void AtomicFile::commit() {
  move_into_place(temporary(), path_);
}

fs::path AtomicFile::temporary(int slice) const {
  return partial_.path() / fmt::format("{}{:05}.dcm", slice_prefix, slice + 1);
}

void write_text(const fs::path& path, std::string_view text) {
  AtomicFile file(path);
  file.append(text);
  file.commit();
}

}  // namespace photopeak::io
