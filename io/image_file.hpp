#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "recon/core/history.hpp"
#include "recon/core/image.hpp"
#include "recon/core/scan.hpp"

namespace photopeak::io {

enum class PixelType : std::uint8_t {
  uint8,
  int8,
  uint16,
  int16,
  uint32,
  int32,
  uint64,
  int64,
  float32,
  float64
};

/// What a reconstruction has corrected for.
struct Corrections {
  bool attenuation = false;
  bool scatter = false;
  bool response = false;
  bool motion = false;
  bool decay = false;
  bool dead_time = false;
};

/// What a reconstruction took the injection to be, which options may have changed from the scan's header.
struct Injection {
  std::string nuclide;  ///< Such as "Lu-177".
  /// DICOM's code value, scheme and meaning for it, where the standard has them.
  std::array<std::string, 3> nuclide_code;
  std::optional<double> half_life_h;
  std::optional<double> dose_mbq;
  std::optional<double> weight_kg;
};

/// What goes with an image. Each format keeps as much of it as it can.
struct ImageNotes {
  std::string units;  ///< "counts", "Bq/mL", "SUV", "1/cm", "HU"; or empty.
  std::string job;    ///< The resolved job, as text.
  History history;
  /// Such as "21-106", from 0: the rest are 0 for want of data. Empty if unknown.
  std::string measured_slices;
  PixelType pixel_type = PixelType::float32;  ///< Values are rounded and clamped to an integer type.

  // The rest is for DICOM output.
  std::string method;  ///< Such as "OSEM 4 x 8".
  Corrections corrections;
  bool short_axis = false;  ///< Whether the slices are the heart's, and follow one another from its apex.
  /// With `Corrections::decay`: whether activities are those at the injection, or else at the first view.
  bool decayed_to_injection = false;
  /// The DICOM scan or image whose patient, study and frame of reference to keep. Other files are ignored.
  std::filesystem::path source;
  const Scan* scan = nullptr;  ///< For the nuclide, times and orbit. Its counts are not looked at.
  int window = 0;              ///< The index of the main photopeak in the scan's windows.
  Injection injection;         ///< Whatever it leaves out is taken from `scan`, or else from `source`.
};

struct ImageFile {
  Image image;  ///< A picture has one slice. Colour becomes luminance.
  /// Whether the file fixes the image's place in the patient. If not, as with STIR's Interfile images, the
  /// grid is centred on the origin and belongs at the scan's `centre_mm`.
  bool placed = true;
  std::string frame_of_reference;        ///< A digest, as in `Acquisition`; or empty.
  ImageNotes notes;                      ///< The units, job, history and pixel type, where the file has them.
  std::vector<std::string> assumptions;  ///< What the reader had to assume, a sentence each.
};

/// Reads NIfTI, NRRD, MetaImage, PNG, TIFF and the like, Interfile, Photopeak HDF5, DICOM RECON TOMO, or a
/// folder that holds one CT series.
ImageFile read_image(const std::filesystem::path& path);

/// The extension picks the format. In a `.png` or `.tif` the values themselves are the pixels. A path that
/// ends in a slash is a folder for a DICOM series.
void write_image(const std::filesystem::path& path, const Image& image, const ImageNotes& notes = {});

/// `rgb` is [row][column][3], from the top.
void write_png(const std::filesystem::path& path, int width, int height, std::span<const std::uint8_t> rgb);

}  // namespace photopeak::io
