#pragma once

#include <algorithm>
#include <cmath>

#include "recon/core/grid.hpp"

namespace photopeak {

/// The value of a volume on `grid` between its voxels, trilinearly. The outermost reach to their faces.
inline float interpolate(const Grid& grid, const float* volume, const Vec3& voxel, float outside) {
  std::array<std::ptrdiff_t, 3> next{};
  std::array<float, 3> share{};
  std::ptrdiff_t stride = 1;
  for (int i = 0; i < 3; ++i) {
    const int last = grid.size[i] - 1;
    if (!(std::abs(voxel[i] - last / 2.0) <= grid.size[i] / 2.0)) return outside;
    const double position = std::clamp<double>(voxel[i], 0, last);
    const int below = static_cast<int>(position);
    share[i] = static_cast<float>(position - below);
    next[i] = below < last ? stride : 0;
    volume += below * stride;
    stride *= grid.size[i];
  }
  const auto mix = [](float a, float b, float t) { return a + t * (b - a); };
  const auto line = [&](const float* p) { return mix(p[0], p[next[0]], share[0]); };
  const auto plane = [&](const float* p) { return mix(line(p), line(p + next[1]), share[1]); };
  return mix(plane(volume), plane(volume + next[2]), share[2]);
}

}  // namespace photopeak
