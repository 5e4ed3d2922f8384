#pragma once

#include <algorithm>

#include "recon/core/grid.hpp"
#include "recon/physics/cylinder.hpp"

/// Only the voxels of a grid that lie in the cylinder which spans its longer side hold activity.
namespace photopeak {

inline double cylinder_mm(const Grid& grid) {
  return std::max(grid.size[0], grid.size[1]) * grid.spacing_mm[0] / 2;
}

inline bool in_cylinder(int x, int y, const Grid& grid) {
  return squared_offset(x, grid.size[0]) + squared_offset(y, grid.size[1]) <=
         cylinder_limit(std::max(grid.size[0], grid.size[1]));
}

}  // namespace photopeak
