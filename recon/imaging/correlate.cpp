#include "recon/imaging/correlate.hpp"

#include <cmath>

#include "recon/backend/backend.hpp"
#include "recon/core/error.hpp"
#include "recon/core/validate.hpp"

namespace photopeak {
namespace {

/// A map of 16384 x 16384.
constexpr std::size_t most_pixels = std::size_t{1} << 28;

}  // namespace

CorrelationShape correlation_shape(Extent image, Extent pattern, CorrelationMode mode, int pairs) {
  if (image.pixels() == 0 || pattern.pixels() == 0 || pairs < 1)
    throw Error("an empty image cannot be correlated");
  CorrelationShape shape{image, pattern, image, -(pattern.width / 2), -(pattern.height / 2), pairs};
  if (mode == CorrelationMode::full) {
    shape.map = {image.width + pattern.width - 1, image.height + pattern.height - 1};
    shape.left = 1 - pattern.width;
    shape.top = 1 - pattern.height;
  } else if (mode == CorrelationMode::valid) {
    if (pattern.width > image.width || pattern.height > image.height) {
      throw Error("the template ({} x {}) does not fit inside the image ({} x {}), as mode valid needs",
                  pattern.width, pattern.height, image.width, image.height);
    }
    shape.map = {image.width - pattern.width + 1, image.height - pattern.height + 1};
    shape.left = shape.top = 0;
  }
  if (const Extent padded = shape.least_period(); padded.pixels() > most_pixels) {
    throw Error("the image and its margins would be {} x {} pixels, and the limit is {} in all", padded.width,
                padded.height, most_pixels);
  }
  return shape;
}

std::vector<float> correlate(Backend& backend, const CorrelationShape& shape, std::span<const float> images,
                             std::span<const float> patterns, CorrelationMethod method) {
  if (images.size() != shape.pairs * shape.image.pixels() ||
      patterns.size() != shape.pairs * shape.pattern.pixels()) {
    throw Error("the images to correlate do not have the sizes that were given");
  }
  check_finite(images, "values in the image");
  check_finite(patterns, "values in the template");
  const Buffer<float> device_images = backend.upload(images), device_patterns = backend.upload(patterns);
  Buffer<float> maps = backend.uninitialised<float>(shape.pairs * shape.map.pixels());
  const std::unique_ptr<Correlator> correlator = make_imaging(backend)->correlator(shape, method);
  correlator->run(device_images.data(), device_patterns.data(), maps.data());
  return backend.download(maps);
}

Peak find_peak(std::span<const float> map, Extent extent) {
  int x = extent.width / 2, y = extent.height / 2;
  const auto from_middle = [&](int i, int j) {
    return std::abs(i - extent.width / 2) + std::abs(j - extent.height / 2);
  };
  float highest = map[extent.middle()];
  for (int j = 0; j < extent.height; ++j) {
    for (int i = 0; i < extent.width; ++i) {
      const float value = map[extent.index(i, j)];
      if (value < highest || (value == highest && from_middle(i, j) >= from_middle(x, y))) continue;
      highest = value;
      x = i;
      y = j;
    }
  }

  // One Newton step with central differences. An axis without both neighbours stays where it is.
  const auto at = [&](int i, int j) -> double { return map[extent.index(x + i, y + j)]; };
  const bool free_x = x > 0 && x < extent.width - 1, free_y = y > 0 && y < extent.height - 1;
  const double gx = free_x ? (at(1, 0) - at(-1, 0)) / 2 : 0, gy = free_y ? (at(0, 1) - at(0, -1)) / 2 : 0;
  const double xx = free_x ? 2 * at(0, 0) - at(1, 0) - at(-1, 0) : 0;
  const double yy = free_y ? 2 * at(0, 0) - at(0, 1) - at(0, -1) : 0;
  const double xy = free_x && free_y ? (at(1, -1) + at(-1, 1) - at(1, 1) - at(-1, -1)) / 4 : 0;
  const double determinant = xx * yy - xy * xy;
  double dx = (gx * yy - gy * xy) / determinant, dy = (gy * xx - gx * xy) / determinant;
  if (determinant <= 0 || std::abs(dx) > 1 || std::abs(dy) > 1) {
    dx = xx > 0 ? gx / xx : 0;
    dy = yy > 0 ? gy / yy : 0;
  }
  return {x + dx, y + dy, highest, (!free_x && extent.width > 1) || (!free_y && extent.height > 1)};
}

std::vector<Peak> measure_shifts(Backend& backend, std::span<const float> moved,
                                 std::span<const float> reference, Extent extent, Extent reach) {
  const Extent core{extent.width - 2 * reach.width, extent.height - 2 * reach.height};
  if (core.width < 1 || core.height < 1 || reach.width < 0 || reach.height < 0) {
    throw Error("shifts of up to {} x {} pixels cannot be found in images of {} x {}", reach.width,
                reach.height, extent.width, extent.height);
  }
  const auto pairs = static_cast<int>(reference.size() / extent.pixels());
  std::vector<float> patterns;
  patterns.reserve(pairs * core.pixels());
  for (int pair = 0; pair < pairs; ++pair) {
    for (int y = 0; y < core.height; ++y) {
      const float* row = &reference[pair * extent.pixels() + extent.index(reach.width, reach.height + y)];
      patterns.insert(patterns.end(), row, row + core.width);
    }
  }
  const CorrelationShape shape = correlation_shape(extent, core, CorrelationMode::valid, pairs);
  const std::vector<float> maps = correlate(backend, shape, moved, patterns);

  std::vector<Peak> shifts;
  for (int pair = 0; pair < pairs; ++pair) {
    Peak& shift = shifts.emplace_back(
        find_peak(std::span(maps).subspan(pair * shape.map.pixels(), shape.map.pixels()), shape.map));
    shift.x -= reach.width;
    shift.y -= reach.height;
  }
  return shifts;
}

}  // namespace photopeak
