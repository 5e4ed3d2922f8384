#pragma once

#include <span>
#include <vector>

#include "recon/prepare/plan.hpp"

namespace photopeak {

/// What one scan of a source of known activity gave.
struct SensitivitySample {
  double cps_per_mbq = 0;
  double relative_deviation = 0;  ///< From counting.
  std::vector<double> rates_cps;  ///< Of each view, in all windows.
};

/// `measurement` is the first photopeak's.
SensitivitySample sample_of(const Study& study, const Plan& plan, const Measurement& measurement,
                            double cps_per_mbq);

/// Whether the highest rate is at least one and a half times the lowest.
bool can_show_dead_time(std::span<const SensitivitySample> samples);

struct SensitivityFit {
  double cps_per_mbq = 0;  ///< At a rate so low that nothing is lost.
  double cps_per_mbq_sd = 0;
  double dead_time_us = 0;
  double dead_time_sd_us = 0;
  double worst_residual = 0;  ///< As a share of the fitted value.
};

/// Least squares, with or without a paralysable dead time. The deviations are those of counting, or of the
/// samples' spread about the fit if that is wider.
SensitivityFit fit_sensitivity(std::span<const SensitivitySample> samples, bool with_dead_time);

}  // namespace photopeak
