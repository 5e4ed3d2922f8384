#pragma once

#include <span>

#include "recon/heart/walls.hpp"

namespace photopeak::heart {

/// The middle of a ventricle's wall. With z along the axis from the equator and rho across it,
///
///     (rho / radius)^2 + (z / depth)^2 = 1          towards the apex, and
///     (rho / radius)^2 + taper (z / depth)^2 = 1    towards the open base.
///
/// That takes in a cylinder with a round cap, half an ellipsoid, and a cut-off ellipsoid.
struct Shell {
  Vec3 equator_mm{};
  Vec3 axis{};  ///< Towards the apex.
  double radius_mm = 0;
  double depth_mm = 0;
  double taper = 0;  ///< From 0 to 1.
};

/// How far some wall points bear a shell out.
struct Support {
  double score = 0;     ///< Grows with their weight, and is highest if they lie evenly all over it.
  double covered = 0;   ///< The share of its surface that they cover, from the apex to `base_mm`.
  double contrast = 0;  ///< Their weighted mean.
  double base_mm = 0;   ///< The z at which they end.
};

/// Moves and reshapes a shell onto the points near it, by iteratively reweighted least squares. Points that
/// lie apart from it or face another way have no say, and it needs none where the wall has a defect.
Shell fit_shell(Shell start, std::span<const WallPoint> walls);

Support support_of(const Shell& shell, std::span<const WallPoint> walls);

}  // namespace photopeak::heart
