#include "recon/algorithms/regions/shape.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <utility>
#include "recon/algorithms/regions/solid.hpp"
#include "recon/algorithms/regions/statistics.hpp"
#include "recon/core/vec3.hpp"

namespace photopeak {
namespace {

using Voxel = std::array<int, 3>;

/// Calls `visit` with each of the six neighbours that lie in the grid.
void for_each_neighbour(const Grid& grid, const Voxel& voxel, const auto& visit) {
  for (int axis = 0; axis < 3; ++axis) {
    for (const int step : {-1, 1}) {
      Voxel next = voxel;
      next[axis] += step;
      if (next[axis] >= 0 && next[axis] < grid.size[axis]) visit(next);
    }
  }
}

Region grown_part(const Region& bounds, const Shape& shape, const Grid& grid, std::span<const float> values) {
  // The values that growth may yet reach. All others are taken.
  constexpr float taken = -std::numeric_limits<float>::infinity();
  std::vector<float> open(grid.voxels(), taken);
  const auto value_at = [&](const Voxel& at) -> float& { return open[grid.index(at[0], at[1], at[2])]; };
  Voxel peak{};
  double nearest_mm = std::numeric_limits<double>::infinity();
  for (const Region::Run& run : bounds.runs) {
    for (int x = run.x; x < run.x + run.length; ++x) {
      value_at({x, run.y, run.z}) = values[grid.index(x, run.y, run.z)];
      const double mm = distance_mm(grid.position_mm({1.0 * x, 1.0 * run.y, 1.0 * run.z}), shape.centre_mm);
      if (mm < nearest_mm) nearest_mm = mm, peak = {x, run.y, run.z};
    }
  }
  for (Voxel from{-1}; std::exchange(from, peak) != peak;) {
    for_each_neighbour(grid, from,
                       [&](const Voxel& next) { peak = value_at(next) > value_at(peak) ? next : peak; });
  }

  const double level = shape.share * value_at(peak);
  std::vector<float> reached(grid.voxels());
  for (std::vector<Voxel> front{peak}; !front.empty();) {
    const Voxel at = front.back();
    front.pop_back();
    if (value_at(at) < level) continue;
    value_at(at) = taken;
    reached[grid.index(at[0], at[1], at[2])] = 1;
    for_each_neighbour(grid, at, [&](const Voxel& next) { front.push_back(next); });
  }
  return part_above(bounds, grid, reached, 1);
}

}  // namespace

Region ellipsoid_region(const Grid& grid, const Shape& shape) {
  const Vec3& diameters = shape.diameters_mm;
  const auto in_radii = [&](const Vec3& mm) {
    return Vec3{2 * mm[0] / diameters[0], 2 * mm[1] / diameters[1], 2 * mm[2] / diameters[2]};
  };
  const auto hull =
      corners_of(moved(shape.centre_mm, -0.5, diameters), moved(shape.centre_mm, 0.5, diameters));
  Region region =
      solid_region(grid, hull, [&](const Vec3& from, const Vec3& step_mm, std::vector<double>& t) {
        // |offset + t step| = 1
        const Vec3 offset = in_radii(moved(from, -1, shape.centre_mm)), step = in_radii(step_mm);
        const double middle = -dot(offset, step) / dot(step, step);
        const double square = middle * middle - (dot(offset, offset) - 1) / dot(step, step);
        if (square > 0) t.insert(t.end(), {middle - std::sqrt(square), middle + std::sqrt(square)});
      });
  region.name = shape.name;
  return region;
}

Region sphere_region(const Grid& grid, const Sphere& sphere, std::string name) {
  return ellipsoid_region(grid,
                          {std::move(name), sphere.centre_mm, moved({}, sphere.diameter_mm, {1, 1, 1})});
}

Region picked_part(const Region& ellipsoid, const Shape& shape, const Grid& grid,
                   std::span<const float> values) {
  if (!shape.is_picked() || ellipsoid.runs.empty()) return ellipsoid;
  if (shape.kind == Shape::Kind::grown) return grown_part(ellipsoid, shape, grid, values);
  return part_above(ellipsoid, grid, values, shape.share * maximum_of(ellipsoid, grid, values));
}

}  // namespace photopeak
