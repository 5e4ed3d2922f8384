#pragma once

#include <span>
#include <string_view>

#include "io/dicom/dataset.hpp"
#include "io/support/pixels.hpp"

class DcmFileCache;
class DcmPixelData;

namespace photopeak::io::dicom {

/// The frames of a file, however it is compressed. Opening checks that they are all there.
class Frames {
 public:
  explicit Frames(const File& file);
  ~Frames();

  [[nodiscard]] int frames_read() const { return static_cast<int>(frame_); }
  /// The stored values of the next frame.
  void read_next(std::span<float> values);

 private:
  void open_compressed(std::size_t frames, std::size_t frame_bytes);

  DcmItem* root_;
  DcmPixelData* data_ = nullptr;
  std::unique_ptr<DcmFileCache> cache_;
  std::vector<std::string> codestreams_;  ///< Of each frame in JPEG 2000, which DCMTK does not decode.
  PixelType type_ = PixelType::uint16;
  int bits_stored_ = 0;
  std::uint32_t frame_ = 0;
  std::uint32_t fragment_ = 0;
  std::string buffer_;
};

/// From the Real World Value Mapping if there is one, or else from the rescale attributes or GE's own.
Rescale rescale_of(const Item& root, std::size_t frame = 0);

bool starts_jpeg2000(std::string_view bytes);

/// Decodes a codestream, or the JP2 file in which some writers wrap it. False unless it is whole, and holds
/// one grey picture that is `columns` wide and fills `values`.
[[nodiscard]] bool decode_jpeg2000(std::string_view bytes, int columns, std::span<float> values);

}  // namespace photopeak::io::dicom
