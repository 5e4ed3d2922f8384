#pragma once

#include <vector>

#include "recon/camera/camera.hpp"
#include "recon/camera/count.hpp"
#include "recon/camera/interactions.hpp"

namespace photopeak {

/// A photon at the back of the collimator.
struct Emerging {
  Photon photon;  ///< Its x and y are from where it met the face.
  Count so_far;   ///< Its slope and route, and whether it may still join the core.
};

/// One batch of a point source's photons of one energy. Its weights are for one emitted photon, so batches
/// are to be averaged.
std::vector<Emerging> pass_collimator(const Camera& camera, double kev, int batch);

}  // namespace photopeak
