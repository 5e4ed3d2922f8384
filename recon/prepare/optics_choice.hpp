#pragma once

#include <span>

#include "recon/prepare/plan.hpp"

namespace photopeak {

/// Whether its heads are narrow ones that sweep across the patient, as those of a ring of CZT columns do.
bool has_swivelling_heads(const Scan& scan);

/// Whether every view sees whole slices through parallel holes. What is inferred from one view's counts being
/// like another's, as the checks and the search for motion do, holds only then.
bool sees_whole_slices(const Scan& scan);

/// Gives each of the plan's photopeaks its response, and returns the scans' optics with what they leave out
/// filled in. Throws if those cannot be a camera's.
Optics choose_optics(std::span<const Scan> scans, const PlanOptions& options, Plan& plan);

/// Takes the pixels at and beyond the edge of every pinhole's opening out of the live areas. A real edge lets
/// some photons through, and the few voxels that the model lets reach those pixels would run away to explain
/// them.
void leave_out_edges_of_openings(Plan& plan);

}  // namespace photopeak
