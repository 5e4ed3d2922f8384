#include "app/render/plane.hpp"

#include <algorithm>
#include <cmath>

#include "recon/core/interpolate.hpp"

namespace photopeak::render {
namespace {

/// A plane in the voxel coordinates of a grid.
struct VoxelPlane {
  Vec3 origin, right, down;

  VoxelPlane(const Grid& grid, const PlaneGeometry& plane)
      : origin(grid.voxel_at(plane.origin_mm)),
        right(in_voxels(grid, plane.right_mm)),
        down(in_voxels(grid, plane.down_mm)) {}

  [[nodiscard]] Vec3 at(int x, int y) const { return moved(moved(origin, x, right), y, down); }
};

bool is_voxel_centre(const Grid& grid, const Vec3& voxel) {
  for (int i = 0; i < 3; ++i) {
    const double nearest = std::round(voxel[i]);
    if (std::abs(voxel[i] - nearest) > 1e-3 || nearest < 0 || nearest >= grid.size[i]) return false;
  }
  return true;
}

bool pixels_are_voxels(const Grid& grid, const VoxelPlane& plane, int width, int height) {
  const auto centred = [&](int x, int y) { return is_voxel_centre(grid, plane.at(x, y)); };
  return centred(0, 0) && centred(std::min(1, width - 1), 0) && centred(0, std::min(1, height - 1)) &&
         centred(width - 1, 0) && centred(0, height - 1) && centred(width - 1, height - 1);
}

std::ptrdiff_t offset_of(const Grid& grid, const Vec3& voxel) {
  return (std::lround(voxel[2]) * grid.size[1] + std::lround(voxel[1])) * grid.size[0] +
         std::lround(voxel[0]);
}

}  // namespace

std::string_view name_of(Plane plane) {
  constexpr std::array<std::string_view, 3> names{"Axial", "Coronal", "Sagittal"};
  return names[static_cast<int>(plane)];
}

SideLabels side_labels(Plane plane) {
  constexpr std::array<SideLabels, 3> labels{
      {{'R', 'L', 'A', 'P'}, {'R', 'L', 'S', 'I'}, {'A', 'P', 'S', 'I'}}};
  return labels[static_cast<int>(plane)];
}

std::array<GridAxis, 3> patient_axes(const Grid& grid) {
  std::array<int, 3> order{0, 1, 2};
  std::array<GridAxis, 3> best{};
  double best_alignment = -1;
  do {
    double alignment = 0;
    for (int i = 0; i < 3; ++i) alignment += std::abs(grid.axes[order[i]][i]);
    if (alignment <= best_alignment) continue;
    best_alignment = alignment;
    for (int i = 0; i < 3; ++i) best[i] = {order[i], grid.axes[order[i]][i] < 0};
  } while (std::next_permutation(order.begin(), order.end()));
  return best;
}

Vec3 PlaneGeometry::position_mm(double x, double y) const {
  return moved(moved(origin_mm, x, right_mm), y, down_mm);
}

std::array<double, 2> PlaneGeometry::pixel_at(Vec3 point_mm) const {
  // Least squares, since a tilted gantry shears the axes.
  const Vec3 offset = moved(point_mm, -1, origin_mm);
  const double rr = dot(right_mm, right_mm), rd = dot(right_mm, down_mm), dd = dot(down_mm, down_mm);
  const double r = dot(offset, right_mm), d = dot(offset, down_mm), determinant = rr * dd - rd * rd;
  return {(r * dd - d * rd) / determinant, (d * rr - r * rd) / determinant};
}

PlaneGeometry PlaneGeometry::resized(int new_width, int new_height) const {
  const double step_x = static_cast<double>(width) / new_width;
  const double step_y = static_cast<double>(height) / new_height;
  return {new_width, new_height, position_mm((step_x - 1) / 2, (step_y - 1) / 2), moved({}, step_x, right_mm),
          moved({}, step_y, down_mm)};
}

PlaneGeometry slice_through(const Grid& grid, Plane plane, Vec3 point_mm) {
  const auto [x, y, z] = patient_axes(grid);
  const GridAxis right = plane == Plane::sagittal ? y : x;
  const GridAxis down = plane == Plane::axial ? y : GridAxis{z.index, !z.reversed};
  const int normal = 3 - right.index - down.index;

  Vec3 corner{};
  corner[normal] = std::clamp<double>(std::round(grid.voxel_at(point_mm)[normal]), 0, grid.size[normal] - 1);
  for (const GridAxis axis : {right, down})
    corner[axis.index] = axis.reversed ? grid.size[axis.index] - 1 : 0;
  const auto step_mm = [&](GridAxis axis) {
    return moved({}, (axis.reversed ? -1 : 1) * grid.spacing_mm[axis.index], grid.axes[axis.index]);
  };
  return {grid.size[right.index], grid.size[down.index], grid.position_mm(corner), step_mm(right),
          step_mm(down)};
}

Raster<float> extract(const Image& image, const PlaneGeometry& plane, int frame, float outside) {
  const Grid& grid = image.grid;
  const float* volume = image.values.data() + frame * grid.voxels();
  const VoxelPlane voxels(grid, plane);
  const bool copy = pixels_are_voxels(grid, voxels, plane.width, plane.height);
  const std::ptrdiff_t step = offset_of(grid, voxels.right);

  auto result = Raster<float>::filled(plane.width, plane.height);
  for (int y = 0; y < plane.height; ++y) {
    float* row = result.row(y);
    if (copy) {
      const float* first = volume + offset_of(grid, voxels.at(0, y));
      for (int x = 0; x < plane.width; ++x) row[x] = first[x * step];
    } else {
      for (int x = 0; x < plane.width; ++x) row[x] = interpolate(grid, volume, voxels.at(x, y), outside);
    }
  }
  return result;
}

}  // namespace photopeak::render
