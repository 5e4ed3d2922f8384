#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/image_file.hpp"

namespace photopeak::io {

std::size_t bytes_of(PixelType type);

/// `count` zeros, in huge pages where the system has them: page faults would cost more than reading does.
std::vector<float> allocate_values(std::size_t count);

/// Converts `values.size()` pixels in this machine's byte order.
void decode(const char* bytes, PixelType type, std::span<float> values);
/// Rounds and clamps to an integer type.
std::string encode(std::span<const float> values, PixelType type);

inline std::string_view bytes_of(std::span<const float> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

void swap_byte_order(std::span<char> bytes, PixelType type);

void zero_unless_finite(std::span<float> values);

/// Grey with or without opacity, or the Rec. 709 luminance of colour, for pixels that were stored as `type`.
std::vector<float> to_grey(std::vector<float> values, std::size_t channels, PixelType type);

/// value = slope x stored + intercept
struct Rescale {
  double slope = 1;
  double intercept = 0;

  void apply(std::span<float> values) const;
};

/// Brings a frame from a file's order into the `Detector`'s.
void orient(std::span<float> frame, const Detector& detector, const View& view);

/// The same image with its indices along +x, +y and +z. Throws if its axes are oblique.
Image along_patient_axes(const Image& image);

/// From [any][outer][inner] to [any][inner][outer].
std::vector<float> transposed(const std::vector<float>& values, std::size_t outer, std::size_t inner);

}  // namespace photopeak::io
