#pragma once

#include "recon/prepare/plan.hpp"

namespace photopeak {

/// Chooses between the side windows, a stored estimate and none. Side windows that are not to be used are
/// taken from their photopeaks.
ScatterSource choose_estimate(const Scan& scan, ScatterChoice choice, std::vector<Photopeak>& peaks);

/// Lets a simulation of the body, or of the camera alone, take over where the study allows it. A projection
/// that asks for one may be of a source in air.
void choose_simulation(const Study& study, const PlanOptions& options, PlanFor purpose, Plan& plan);

}  // namespace photopeak
