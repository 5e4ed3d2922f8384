#include "recon/algorithms/regions/solid.hpp"

#include <algorithm>
#include <cmath>

#include "recon/core/vec3.hpp"

namespace photopeak {
namespace {

/// How many lines cross each voxel along one axis: enough for about `lines` across the solid.
int lines_per_voxel(int voxels, int lines) {
  return std::clamp(lines / voxels, 3, lines / 4);
}

/// Adds what the stretch from `enter` to `leave` covers of each cell [i, i + 1).
void cover(std::span<double> cells, double enter, double leave) {
  const auto size = static_cast<double>(cells.size());
  enter = std::clamp(enter, 0.0, size);
  leave = std::clamp(leave, 0.0, size);
  for (int i = static_cast<int>(enter); i < leave; ++i)
    cells[i] += std::min(leave, i + 1.0) - std::max<double>(enter, i);
}

Region part_on(const Grid& grid, std::span<const Vec3> hull_mm, const Crossings& crossings) {
  Region region;
  const VoxelBox box(grid, hull_mm);
  if (box.empty()) return region;
  const int along_y = lines_per_voxel(box.length(1), 128);
  // The flat ends of a pile of contours make sampling along z the coarser of the two.
  const int along_z = lines_per_voxel(box.length(2), 512);
  const Vec3 step_mm = moved({}, grid.spacing_mm[0], grid.axes[0]);

  std::vector<double> covered(box.length(0));
  std::vector<double> t;
  for (int z = box.first[2]; z <= box.last[2]; ++z) {
    for (int y = box.first[1]; y <= box.last[1]; ++y) {
      std::ranges::fill(covered, 0);
      for (int k = 0; k < along_z; ++k) {
        for (int j = 0; j < along_y; ++j) {
          const Vec3 start{box.first[0] - 0.5, y - 0.5 + (j + 0.5) / along_y, z - 0.5 + (k + 0.5) / along_z};
          t.clear();
          crossings(grid.position_mm(start), step_mm, t);
          for (std::size_t i = 0; i + 1 < t.size(); i += 2) cover(covered, t[i], t[i + 1]);
        }
      }
      for (int i = 0; i < box.length(0); ++i)
        region.add(box.first[0] + i, y, z, static_cast<float>(covered[i] / (along_y * along_z)));
    }
  }
  return region;
}

/// Few voxels are enough for a volume, since each is crossed by many lines.
Grid grid_around(std::span<const Vec3> points_mm) {
  constexpr int voxels = 8;
  Grid grid{.size = {voxels, voxels, voxels}};
  for (int axis = 0; axis < 3; ++axis) {
    const auto [low, high] =
        std::ranges::minmax(points_mm, {}, [&](const Vec3& point) { return point[axis]; });
    grid.spacing_mm[axis] = std::max(high[axis] - low[axis], 1e-3) / voxels;
    grid.origin_mm[axis] = low[axis] + grid.spacing_mm[axis] / 2;
  }
  return grid;
}

}  // namespace

VoxelBox::VoxelBox(const Grid& grid, std::span<const Vec3> points_mm) : first(grid.size), last{-1, -1, -1} {
  for (const Vec3& point : points_mm) {
    const Vec3 voxel = grid.voxel_at(point);
    for (int axis = 0; axis < 3; ++axis) {
      const auto nearest = static_cast<int>(std::clamp<double>(std::round(voxel[axis]), -1, grid.size[axis]));
      first[axis] = std::min(first[axis], std::max(nearest, 0));
      last[axis] = std::max(last[axis], std::min(nearest, grid.size[axis] - 1));
    }
  }
}

std::array<Vec3, 8> corners_of(const Vec3& low, const Vec3& high) {
  std::array<Vec3, 8> corners{};
  for (unsigned corner = 0; corner < 8; ++corner) {
    for (unsigned axis = 0; axis < 3; ++axis)
      corners[corner][axis] = ((corner >> axis) & 1U) != 0 ? high[axis] : low[axis];
  }
  return corners;
}

bool leaves(const Grid& grid, std::span<const Vec3> points_mm) {
  return std::ranges::any_of(points_mm, [&](const Vec3& point) {
    const Vec3 voxel = grid.voxel_at(point);
    const auto outside = [&](int axis) {
      return voxel[axis] < -0.501 || voxel[axis] > grid.size[axis] - 0.499;
    };
    return outside(0) || outside(1) || outside(2);
  });
}

Region solid_region(const Grid& grid, std::span<const Vec3> hull_mm, const Crossings& crossings) {
  Region region = part_on(grid, hull_mm, crossings);
  if (leaves(grid, hull_mm)) {
    const Grid whole = grid_around(hull_mm);
    region.compare_with_whole(grid, part_on(whole, hull_mm, crossings).voxels() * whole.voxel_ml());
  }
  return region;
}

}  // namespace photopeak
