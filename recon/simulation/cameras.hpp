#pragma once

#include "recon/simulation/phantom_scan.hpp"

namespace photopeak {

/// How far a phantom reaches from the axis, and from the origin along it.
struct PhantomSize {
  double radius_mm = 0;
  double half_length_mm = 0;

  explicit PhantomSize(const Phantom& phantom);
};

/// The detector, the collimator and the views of a simulation. Pinhole cameras are built to the phantom's
/// size.
Scan set_up_camera(const Simulation& simulation, const PhantomSize& size);

}  // namespace photopeak
