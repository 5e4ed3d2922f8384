#pragma once

#include "recon/camera/camera.hpp"
#include "recon/core/scan.hpp"

namespace photopeak {

/// The share of a point's photons that fly straight through the holes, at any distance.
double hole_efficiency(const Camera& camera);

/// The chance that a photon which enters the crystal squarely leaves any energy in it.
double crystal_efficiency(const Camera& camera, double kev);

/// The chance that a deposit of `kev`, once blurred, is counted in the window; 0 if its energies are unknown.
double window_share(const Camera& camera, const EnergyWindow& window, double kev);

}  // namespace photopeak
