#include "app/render/framing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace photopeak::render {
namespace {

constexpr double share_left_out = 0.002;  // At each face.
constexpr double margin = 0.075;          // Of the grid's size, as is the next.
constexpr double least_size = 0.4;

/// The totals of the positive values across each axis.
std::array<std::vector<double>, 3> profiles_of(const Image& image) {
  const Grid& grid = image.grid;
  std::array<std::vector<double>, 3> profiles;
  for (int i = 0; i < 3; ++i) profiles[i].resize(grid.size[i]);
  double* columns = profiles[0].data();
  for (int z = 0; z < grid.size[2]; ++z) {
    for (int y = 0; y < grid.size[1]; ++y) {
      const float* row = &image.values[grid.index(0, y, z)];
      double total = 0;
#pragma omp simd reduction(+ : total)
      for (int x = 0; x < grid.size[0]; ++x) {
        const float value = row[x] > 0 ? row[x] : 0;
        columns[x] += value;
        total += value;
      }
      profiles[1][y] += total;
      profiles[2][z] += total;
    }
  }
  return profiles;
}

/// How many entries at the start hold next to nothing. None do in a blank profile.
template <class Iterator>
int empty_lead(const Iterator& first, const Iterator& last) {
  double allowed = share_left_out * std::accumulate(first, last, 0.0);
  if (!std::isfinite(allowed)) return 0;
  return static_cast<int>(std::find_if(first, last, [&](double value) { return (allowed -= value) <= 0; }) -
                          first);
}

}  // namespace

VoxelBox frame_content(const Image& image, const Image* underlay) {
  const std::array<int, 3> size = image.grid.size;
  VoxelBox box{size, {}};
  for (const Image* layer : {&image, underlay}) {
    if (layer == nullptr || layer->grid != image.grid) continue;
    const auto profiles = profiles_of(*layer);
    for (int i = 0; i < 3; ++i) {
      box.first[i] = std::min(box.first[i], empty_lead(profiles[i].begin(), profiles[i].end()));
      box.end[i] = std::max(box.end[i], size[i] - empty_lead(profiles[i].rbegin(), profiles[i].rend()));
    }
  }
  for (int i = 0; i < 3; ++i) {
    const double shortfall = least_size * size[i] - (box.end[i] - box.first[i]);
    const int extra = std::max(static_cast<int>(std::ceil(std::max(margin * size[i], shortfall / 2))), 4);
    box.first[i] = std::max(box.first[i] - extra, 0);
    box.end[i] = std::min(box.end[i] + extra, size[i]);
  }
  return box;
}

Image cropped(const Image& image, const VoxelBox& box) {
  Image part{image.grid, {}};
  for (int i = 0; i < 3; ++i) part.grid.size[i] = box.end[i] - box.first[i];
  part.grid.origin_mm = image.grid.position_mm({1.0 * box.first[0], 1.0 * box.first[1], 1.0 * box.first[2]});
  part.values.reserve(part.grid.voxels());
  for (int z = box.first[2]; z < box.end[2]; ++z) {
    for (int y = box.first[1]; y < box.end[1]; ++y) {
      const float* row = &image.values[image.grid.index(box.first[0], y, z)];
      part.values.insert(part.values.end(), row, row + part.grid.size[0]);
    }
  }
  return part;
}

Image mean_of_frames(const Image& image) {
  Image mean = Image::zeros(image.grid);
  const std::size_t voxels = mean.values.size();
  const float share = 1.0F / static_cast<float>(image.frames);
  for (int frame = 0; frame < image.frames; ++frame) {
    for (std::size_t i = 0; i < voxels; ++i) mean.values[i] += share * image.values[frame * voxels + i];
  }
  return mean;
}

}  // namespace photopeak::render
