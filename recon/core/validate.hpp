#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "recon/core/image.hpp"
#include "recon/core/scan.hpp"

namespace photopeak {

/// The largest input that is read.
namespace limits {
inline constexpr std::int64_t detector_side = 8192;
inline constexpr std::int64_t views = 65536;
inline constexpr std::int64_t windows = 64;
inline constexpr std::int64_t gates = 256;
inline constexpr std::int64_t pinholes = 1024;
inline constexpr std::int64_t image_side = 65536;
inline constexpr std::int64_t values = std::int64_t{1} << 30;  ///< In one scan or image: 4 GiB as floats.
}  // namespace limits

/// A scan's size as a header states it.
struct ScanSize {
  std::int64_t columns = 0;
  std::int64_t rows = 0;
  std::int64_t views = 0;
  std::int64_t windows = 1;
  std::int64_t gates = 1;
};

// Each of these throws an `Error` that gives the cause, to which the caller adds the file's name.

/// For use before allocating. Each returns the number of values.
std::size_t checked_size(const ScanSize& size);
std::size_t checked_bins(const CustomModel& model);
std::size_t checked_size(std::int64_t x, std::int64_t y, std::int64_t z, std::int64_t frames = 1);

/// Sizes agree, the geometry is usable, and every number is finite. Counts are not negative, but may all be
/// 0.
void validate(const Scan& scan);
void validate(const Image& image);
void validate(const Response& response);
void validate(const Optics& optics);

/// The two halves of validating an image, for a reader that checks each slice while it is in the cache.
void validate(const Grid& grid);
void check_finite(std::span<const float> values, std::string_view what = "values");

}  // namespace photopeak
