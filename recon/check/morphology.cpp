#include "recon/check/morphology.hpp"

#include <algorithm>
#include <utility>

namespace photopeak {
namespace {

int count_axes(Within within) {
  return within == Within::slice ? 2 : 3;
}

std::size_t stride_of(const Grid& grid, int axis) {
  return grid.index(axis == 0 ? 1 : 0, axis == 1 ? 1 : 0, axis == 2 ? 1 : 0);
}

/// Calls `visit` with the indices of each two neighbours along an axis.
void for_each_pair(const Grid& grid, int axis, const auto& visit) {
  const std::size_t stride = stride_of(grid, axis);
  const std::size_t block = stride * grid.size[axis];
  for (std::size_t first = 0; first < grid.voxels(); first += block) {
#pragma omp simd
    for (std::size_t i = first; i < first + block - stride; ++i) visit(i, i + stride);
  }
}

Image spread(Image image, int steps, Within within, const auto& choose) {
  float* out = image.values.data();
  for (int step = 0; step < steps; ++step) {
    const std::vector<float> in = image.values;
    for (int axis = 0; axis < count_axes(within); ++axis) {
      for_each_pair(image.grid, axis, [&](std::size_t a, std::size_t b) { out[a] = choose(out[a], in[b]); });
      for_each_pair(image.grid, axis, [&](std::size_t a, std::size_t b) { out[b] = choose(out[b], in[a]); });
    }
  }
  return image;
}

/// Gives the value `to` to a voxel and to all of its value that are joined to it. Returns them.
std::vector<std::size_t> flood(Image& mask, std::size_t start, float to, Within within) {
  const float from = std::exchange(mask.values[start], to);
  std::vector<std::size_t> reached{start};
  const auto reach = [&](std::size_t i) {
    if (mask.values[i] != from) return;
    mask.values[i] = to;
    reached.push_back(i);
  };
  for (std::size_t next = 0; next < reached.size();) {
    const auto i = static_cast<unsigned>(reached[next++]);
    for (int axis = 0; axis < count_axes(within); ++axis) {
      const auto stride = static_cast<unsigned>(stride_of(mask.grid, axis));
      const auto place = static_cast<int>(i / stride) % mask.grid.size[axis];
      if (place > 0) reach(i - stride);
      if (place + 1 < mask.grid.size[axis]) reach(i + stride);
    }
  }
  return reached;
}

constexpr float visited = -1;

}  // namespace

Image dilated(Image image, int steps, Within within) {
  return spread(std::move(image), steps, within, [](float a, float b) { return a > b ? a : b; });
}

Image eroded(Image image, int steps, Within within) {
  return spread(std::move(image), steps, within, [](float a, float b) { return a < b ? a : b; });
}

Image smoothed(Image image) {
  float* out = image.values.data();
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<float> in = image.values;
    for_each_pair(image.grid, axis, [&](std::size_t a, std::size_t b) { out[a] += (in[b] - in[a]) / 4; });
    for_each_pair(image.grid, axis, [&](std::size_t a, std::size_t b) { out[b] += (in[a] - in[b]) / 4; });
  }
  return image;
}

Image without_holes(Image mask) {
  const auto [width, height, slices] = mask.grid.size;
  for (int z = 0; z < slices; ++z) {
    for (const auto& [x, y] : {std::pair{0, 0}, {width - 1, 0}, {0, height - 1}, {width - 1, height - 1}}) {
      if (mask.at(x, y, z) == 0) flood(mask, mask.grid.index(x, y, z), visited, Within::slice);
    }
  }
  for (float& value : mask.values) value = value == visited ? 0 : 1;
  return mask;
}

Image without_islands(Image mask, double least_share) {
  std::vector<std::vector<std::size_t>> parts;
  double largest = 0;
  for (std::size_t i = 0; i < mask.values.size(); ++i) {
    if (mask.values[i] == 0) continue;
    parts.push_back(flood(mask, i, 0, Within::volume));
    largest = std::max(largest, static_cast<double>(parts.back().size()));
  }
  for (const std::vector<std::size_t>& part : parts) {
    if (static_cast<double>(part.size()) < least_share * largest) continue;
    for (const std::size_t i : part) mask.values[i] = 1;
  }
  return mask;
}

}  // namespace photopeak
