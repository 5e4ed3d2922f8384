#pragma once

#include <optional>
#include <stop_token>

#include "recon/backend/backend.hpp"
#include "recon/camera/detection.hpp"
#include "recon/prepare/plan.hpp"

namespace photopeak {

struct ActivityScan {
  /// In the first photopeak, in place of what follows from the camera's sizes.
  std::optional<double> cps_per_mbq;
  int seed = 1;
  bool noise_free = false;
  ResponseHooks hooks;
};

/// A plan with every photopeak of the scan, and with slices for the activity that lies past its ends.
Plan plan_activity_scan(const Study& study, PlanOptions options, const Grid& activity);

/// The study's one scan with the counts that `bq_per_ml` would give in every window, by the physics that
/// reconstruction uses. The plan must pass `check_timed`, and the activity is that at the start of the first
/// view.
Scan scan_activity(Backend& backend, const Study& study, const Plan& plan, const Image& bq_per_ml,
                   const ActivityScan& options, Findings& findings, const std::stop_token& stop = {});

}  // namespace photopeak
