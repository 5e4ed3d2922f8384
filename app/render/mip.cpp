#include "app/render/mip.hpp"

#include <algorithm>
#include <cmath>

#include "app/render/plane.hpp"
#include "recon/core/vec3.hpp"

namespace photopeak::render {

RotatingMip::RotatingMip(const Image& image, int frame) {
  const Grid& grid = image.grid;
  auto axes = patient_axes(grid);
  axes[2].reversed = !axes[2].reversed;
  const std::array<std::size_t, 3> strides{1, grid.index(0, 1, 0), grid.index(0, 0, 1)};
  const float* first = image.values.data() + frame * grid.voxels();
  std::array<std::ptrdiff_t, 3> step{};
  for (int i = 0; i < 3; ++i) {
    size_[i] = grid.size[axes[i].index];
    spacing_mm_[i] = grid.spacing_mm[axes[i].index];
    const auto stride = static_cast<std::ptrdiff_t>(strides[axes[i].index]);
    step[i] = axes[i].reversed ? -stride : stride;
    if (axes[i].reversed) first += (size_[i] - 1) * stride;
  }
  bin_mm_ = std::max(spacing_mm_[0], spacing_mm_[1]);
  bins_ =
      static_cast<int>(std::lround(std::max(size_[0] * spacing_mm_[0], size_[1] * spacing_mm_[1]) / bin_mm_));

  columns_.resize(grid.voxels());
  constexpr int band = 8;  // Slices read together. More would contend for one set of the cache.
  for (int y = 0; y < size_[1]; ++y) {
    for (int top = 0; top < size_[2]; top += band) {
      const int bottom = std::min(top + band, size_[2]);
      for (int x = 0; x < size_[0]; ++x) {
        float* column = &columns_[(static_cast<std::size_t>(y) * size_[0] + x) * size_[2]];
        for (int z = top; z < bottom; ++z) column[z] = first[x * step[0] + y * step[1] + z * step[2]];
      }
    }
  }
}

Raster<float> RotatingMip::at(double angle_degrees) const {
  const double angle = angle_degrees * degree;
  const double per_x = std::cos(angle) * spacing_mm_[0] / bin_mm_;
  const double per_y = std::sin(angle) * spacing_mm_[1] / bin_mm_;
  const int height = size_[2];

  auto by_bin = Raster<float>::filled(height, bins_);
  const float* column = columns_.data();
  for (int y = 0; y < size_[1]; ++y) {
    for (int x = 0; x < size_[0]; ++x, column += height) {
      const double bin =
          bins_ / 2.0 + (x - (size_[0] - 1) / 2.0) * per_x + (y - (size_[1] - 1) / 2.0) * per_y;
      if (bin < 0 || bin >= bins_) continue;
      float* highest = by_bin.row(static_cast<int>(bin));
      for (int z = 0; z < height; ++z) highest[z] = std::max(highest[z], column[z]);
    }
  }
  return transposed(by_bin);
}

}  // namespace photopeak::render
