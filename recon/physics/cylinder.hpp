#pragma once

#include "recon/physics/host_device.hpp"

namespace photopeak {

/// The squared distance of a row or column from the middle of a square grid, in half voxels to keep it exact.
PHOTOPEAK_FORMULA int squared_offset(int index, int size) {
  const int offset = 2 * index - (size - 1);
  return offset * offset;
}

/// The same for voxel (x, y).
PHOTOPEAK_FORMULA int squared_reach(int x, int y, int size) {
  return squared_offset(x, size) + squared_offset(y, size);
}

/// The largest `squared_offset` along a row of a voxel in the grid whose `squared_reach` is within `limit`.
PHOTOPEAK_FORMULA int squared_room(int row, int size, int limit) {
  return lesser(limit - squared_offset(row, size), squared_offset(0, size));
}

/// The `squared_reach` of the inscribed cylinder. The 1 admits the ends of an even grid's two middle rows.
PHOTOPEAK_FORMULA int cylinder_limit(int size) {
  return (size - 1) * (size - 1) + 1;
}

/// The `squared_reach` that takes in the grid's corners, which hold no activity but may attenuate.
PHOTOPEAK_FORMULA int square_limit(int size) {
  return 2 * cylinder_limit(size);
}

/// Whether voxel (x, y) of a square grid stays on a detector of the same width at every angle.
PHOTOPEAK_FORMULA bool in_cylinder(int x, int y, int size) {
  return squared_reach(x, y, size) <= cylinder_limit(size);
}

}  // namespace photopeak
