#pragma once

#include "recon/pipeline/solve.hpp"

namespace photopeak {

/// Throws unless these options and this plan allow regions to be corrected for the blur.
void check_partial_volume(const Options& options, const Plan& plan);

/// The regions' totals in the frame that the solver has just finished, from its first photopeak.
CorrectedTotals correct_partial_volume(Solver& solver, const PlannedStudy& planned,
                                       const SolveOptions& options, const std::stop_token& stop);

}  // namespace photopeak
