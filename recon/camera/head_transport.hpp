#pragma once

#include <vector>

#include "recon/camera/camera.hpp"
#include "recon/camera/count.hpp"

namespace photopeak {

/// Follows a batch of a point source's photons through a head without edges: the collimator, 1 mm of
/// aluminium, the crystal, and 50 mm of glass that stands for the light guide and the tubes. It takes some
/// milliseconds. Batches of different numbers are independent, and are to be averaged.
std::vector<Count> simulate_head(const Camera& camera, double kev, int batch);

}  // namespace photopeak
