#pragma once

#include <stop_token>

#include "recon/backend/backend.hpp"
#include "recon/core/shift.hpp"
#include "recon/prepare/plan.hpp"

namespace photopeak {

/// A plan that has been tested against the counts, with its models and its first frame.
struct CheckedPlan {
  Plan plan;
  Problem problem;
};

/// Of the first photopeak, with the gates summed.
Measurement sum_gates(const Study& study, Plan plan);

/// Asks whether the plan's model can explain the counts. Where it cannot and the cause is plain, the plan is
/// mended. Its findings say what was done, and where the fit stays bad. Throws an `AttenuationError` for a CT
/// or mu map that cannot be this patient's.
CheckedPlan check_plan(Backend& backend, const Study& study, Plan plan, const PlanOptions& options,
                       const std::stop_token& stop = {});

/// Whether the counts fit better with the lateral part of these shifts than without it.
bool bears_out_lateral_shifts(Backend& backend, const Study& study, const Plan& plan, const SpectModel& model,
                              const Measurement& measurement, const Shifts& shifts,
                              const std::stop_token& stop = {});

/// Whether a single bed fits its CT or mu map better as it is than with head and feet swapped. It is empty if
/// there is no map, or the counts cannot tell.
std::optional<bool> is_head_end_right(Backend& backend, const Study& study, const Plan& plan,
                                      const std::stop_token& stop = {});

}  // namespace photopeak
