#pragma once

#include <cmath>
#include <numbers>

#include "recon/core/grid.hpp"

namespace photopeak {

inline constexpr double degree = std::numbers::pi / 180;

/// The same direction, from 0 up to 360.
inline double within_turn(double angle_deg) {
  return angle_deg - 360 * std::floor(angle_deg / 360);
}

inline double dot(const Vec3& a, const Vec3& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

inline Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// from + distance x direction
inline Vec3 moved(const Vec3& from, double distance, const Vec3& direction) {
  return {from[0] + distance * direction[0], from[1] + distance * direction[1],
          from[2] + distance * direction[2]};
}

inline double distance_mm(const Vec3& a, const Vec3& b = {}) {
  return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

/// What a step in the patient is in a grid's voxels.
inline Vec3 in_voxels(const Grid& grid, const Vec3& step_mm) {
  return grid.voxel_at(moved(grid.origin_mm, 1, step_mm));
}

}  // namespace photopeak
