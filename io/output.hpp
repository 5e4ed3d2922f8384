#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "io/partial_file.hpp"
#include "io/survey.hpp"
#include "recon/core/sequences.hpp"

namespace photopeak::io {

enum class OutputKind : std::uint8_t { image, scan, any };

/// The format that the extension of a scan or an image asks for. Throws a `UsageError` if there is none.
Format output_format(const std::filesystem::path& path, OutputKind kind);

/// Throws before any work is done if `path` could not be written: its extension is not one for `kind` (a
/// `UsageError`), its folder is missing or read-only, or it or its data file exists and `replace` is false.
void check_output(const std::filesystem::path& path, OutputKind kind, bool replace);

/// Whether an image's path ends in a slash, which asks for a folder that holds a DICOM series.
bool names_series(const std::filesystem::path& path);

/// The files that writing an output may replace: itself and its data file, or the slices in a series' folder.
std::vector<std::filesystem::path> files_of_output(const std::filesystem::path& path);

/// In lower case, with the dot; ".nii.gz" counts as one.
std::string extension_of(const std::filesystem::path& path);

/// "." for a bare name.
std::filesystem::path folder_of(const std::filesystem::path& path);

/// Waits until a file's contents are on the disk.
void flush_to_disk(const std::filesystem::path& path);

/// Renames a finished file or series. If that replaces another, a power cut leaves one of the two whole, and
/// the new one once this has returned. A new name does not wait for the disk.
void move_into_place(const std::filesystem::path& finished, const std::filesystem::path& path);

/// A file that appears under its name whole or not at all. Write to `temporary()`, then `commit()`. The same
/// goes for a series' folder, which replaces only an empty folder or another series.
class AtomicFile {
 public:
  /// Also clears what killed runs left of this file.
  explicit AtomicFile(std::filesystem::path path);

  /// Hidden, in the same folder and with the same extension.
  [[nodiscard]] const std::filesystem::path& temporary() const { return partial_.path(); }
  /// Where to write a series' slice, counted from 0.
  [[nodiscard]] std::filesystem::path temporary(int slice) const;
  /// Adds to the temporary file, and throws if the disk does not take it all.
  void append(std::string_view bytes);
  void commit();

 private:
  std::filesystem::path path_;
  PartialFile partial_;
};

/// Writes through an `AtomicFile`, as every writer here does.
void write_text(const std::filesystem::path& path, std::string_view text);

}  // namespace photopeak::io
