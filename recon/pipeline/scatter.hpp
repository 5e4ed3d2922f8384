#pragma once

#include <span>
#include <stop_token>
#include <vector>

#include "recon/camera/detection.hpp"
#include "recon/pipeline/planned_study.hpp"

namespace photopeak {

/// For `Devices::choose`: the work that takes a CPU as long as a simulation, whatever the voxels and views.
inline constexpr double simulation_voxel_views = 8e9;

/// The study with its simulated counts in the additive terms. Its plan must have `Plan::simulates`.
PlannedStudy with_simulated_scatter(Backend& backend, const PlannedStudy& planned, ScatterChoice choice,
                                    int seed, const ResponseHooks& hooks, const std::stop_token& stop);

/// The counts [view][row][column] in the first photopeak that the projector leaves out, for an image in
/// counts on the modelled grid. `planned` is from before `with_simulated_scatter`.
std::vector<float> simulate_scatter_of(Backend& backend, const PlannedStudy& planned, const Image& image,
                                       int seed, const ResponseHooks& hooks, const std::stop_token& stop);

}  // namespace photopeak
