#include "recon/core/grid.hpp"

#include "recon/core/vec3.hpp"

namespace photopeak {
namespace {

double determinant(const Vec3& a, const Vec3& b, const Vec3& c) {
  return dot(a, cross(b, c));
}

}  // namespace

Grid Grid::centred(std::array<int, 3> size, Vec3 spacing_mm, Vec3 centre_mm) {
  Grid grid{.size = size, .spacing_mm = spacing_mm};
  for (int i = 0; i < 3; ++i) grid.origin_mm[i] = centre_mm[i] - (size[i] - 1) / 2.0 * spacing_mm[i];
  return grid;
}

Vec3 Grid::position_mm(Vec3 voxel) const {
  Vec3 point = origin_mm;
  for (int axis = 0; axis < 3; ++axis) point = moved(point, voxel[axis] * spacing_mm[axis], axes[axis]);
  return point;
}

Vec3 Grid::centre_mm() const {
  return position_mm({(size[0] - 1) / 2.0, (size[1] - 1) / 2.0, (size[2] - 1) / 2.0});
}

Vec3 Grid::voxel_at(Vec3 point_mm) const {
  // Cramer's rule.
  const Vec3 offset{point_mm[0] - origin_mm[0], point_mm[1] - origin_mm[1], point_mm[2] - origin_mm[2]};
  const double volume = determinant(axes[0], axes[1], axes[2]);
  return {determinant(offset, axes[1], axes[2]) / (volume * spacing_mm[0]),
          determinant(axes[0], offset, axes[2]) / (volume * spacing_mm[1]),
          determinant(axes[0], axes[1], offset) / (volume * spacing_mm[2])};
}

}  // namespace photopeak
