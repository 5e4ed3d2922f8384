#pragma once

#include "app/job/inputs.hpp"
#include "recon/prepare/plan.hpp"

namespace photopeak {

/// `options` with what the job's `ct_shift` and `mu` ask of the plan. Throws a `UsageError` if they make no
/// sense.
PlanOptions with_attenuation_options(const InputOptions& job, PlanOptions options);

}  // namespace photopeak
