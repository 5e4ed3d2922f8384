#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

#include "app/job/input_guard.hpp"
#include "app/python/module/parts.hpp"
#include "io/image_file.hpp"
#include "recon/prepare/ct_shift.hpp"
#include "recon/prepare/study.hpp"

namespace photopeak::python {

/// What goes with an image that Python has no attribute for.
struct Header {
  io::ImageNotes notes;
  std::string frame_of_reference;
  /// For an image that was made from a study. `notes.scan` points into it, and it has the CT for a picture.
  std::shared_ptr<const Study> study;
  CtShift ct_shift;
  std::optional<std::filesystem::file_time_type> source_written;  ///< From `dicom_written`.
  Paths inputs;                                                   ///< Which saving must not replace.
};

/// When a DICOM file was written; empty for any other path. DICOM output takes its patient from such a file,
/// which by the time of saving may be gone, or be another patient's.
std::optional<std::filesystem::file_time_type> dicom_written(const std::filesystem::path& path);

/// The keywords that make a `photopeak.Image`.
nb::dict to_python(Image image, Header header, bool placed = true);

/// A copy of a `photopeak.Image`. If it is not valid, the error starts with `name`.
io::ImageFile image_from(nb::handle image, std::string_view name);

}  // namespace photopeak::python
