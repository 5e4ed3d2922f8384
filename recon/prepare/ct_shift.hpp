#pragma once

#include <string>

#include "recon/core/grid.hpp"

namespace photopeak {

/// A rigid move of the CT or mu map: along x, y and z of LPS, and then round lines along x, y and z, in that
/// order and right-handed, through the centre of the first scan.
struct CtShift {
  Vec3 mm{};
  Vec3 degrees{};

  /// Where a grid of the CT lies after the move.
  [[nodiscard]] Grid applied_to(Grid grid, const Vec3& centre_mm) const;
  /// Where a grid of the scan lies in the CT as it was read.
  [[nodiscard]] Grid undone_from(Grid grid, const Vec3& centre_mm) const;

  bool operator==(const CtShift&) const = default;
};

/// Such as "12.0 mm to the front and 3.5 mm to the left".
std::string describe(const CtShift& shift);

}  // namespace photopeak
