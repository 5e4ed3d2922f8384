#include "recon/imaging/filters.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "recon/backend/backend.hpp"
#include "recon/core/validate.hpp"
#include "recon/imaging/imaging.hpp"
#include "recon/physics/taps.hpp"

namespace photopeak {
namespace {

template <class Result, class Kernel>
Raster<Result> filter_bytes(Backend& backend, const Bytes& image, const Kernel& kernel) {
  if (image.values.empty()) return {image.width, image.height, {}};
  const Buffer<std::uint8_t> source = backend.upload(image.values);
  Buffer<Result> result = backend.uninitialised<Result>(source.size());
  kernel(SourceBytes{source.data(), image.width, image.height, image.width},
         Pixels<Result>{result.data(), image.width, image.height, image.width});
  return {image.width, image.height, backend.download(result)};
}

void filter_volume(Imaging& imaging, const Grid& grid, GaussianFilter filter, const float* source,
                   float* result) {
  const double sigma_mm = filter.fwhm_mm / std::sqrt(8 * std::numbers::ln2);
  GaussianTaps taps;
  for (int i = 0; i < 3; ++i) taps[i] = gaussian_taps(sigma_mm / grid.spacing_mm[i], grid.size[i]);
  imaging.gaussian(source, grid.size, taps, result);
}

void filter_volume(Imaging& imaging, const Grid& grid, ButterworthFilter filter, const float* source,
                   float* result) {
  Butterworth butterworth{.size = grid.size, .step = {}, .order = static_cast<float>(filter.order)};
  for (int i = 0; i < 3; ++i) {
    const double length_cm = grid.size[i] * grid.spacing_mm[i] / 10;
    butterworth.step[i] = static_cast<float>(1 / (2 * length_cm * filter.cutoff_per_cm));
  }
  imaging.butterworth(source, butterworth, result);
}

}  // namespace

Bytes smooth(Backend& backend, const Bytes& image, const SmoothingTaps& taps) {
  return filter_bytes<std::uint8_t>(
      backend, image, [&](auto source, auto result) { make_imaging(backend)->smooth(source, taps, result); });
}

Raster<std::int16_t> sobel(Backend& backend, const Bytes& image, Gradient gradient) {
  return filter_bytes<std::int16_t>(backend, image, [&](auto source, auto result) {
    make_imaging(backend)->sobel(source, gradient, result);
  });
}

void post_filter(Backend& backend, Image& image, const PostFilter& filter) {
  if (image.values.empty()) return;
  check_finite(image.values, "values in the image");
  const std::size_t voxels = image.grid.voxels();
  Buffer<float> source = backend.uninitialised<float>(voxels), result = backend.uninitialised<float>(voxels);
  for (int frame = 0; frame < image.frames; ++frame) {
    float* volume = image.values.data() + frame * voxels;
    backend.copy_to_device(volume, source.data(), source.bytes());
    std::visit(
        [&](auto held) {
          filter_volume(*make_imaging(backend), image.grid, held, source.data(), result.data());
        },
        filter);
    backend.copy_to_host(result.data(), volume, result.bytes());
  }
}

std::vector<float> gaussian_taps(double sigma_voxels, int size) {
  // A Gaussian twice as wide as a mirrored line has already made it uniform.
  const double sigma = std::min(sigma_voxels, 2.0 * size);
  const int radius = size > 1 ? static_cast<int>(std::lround(4 * sigma)) : 0;
  return FloatTaps::sampled_gaussian(0, sigma, {-radius, radius + 1}).normalised().weights;
}

}  // namespace photopeak
