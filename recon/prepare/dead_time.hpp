#pragma once

#include <optional>
#include <span>
#include <vector>

#include "recon/prepare/plan.hpp"
#include "recon/prepare/view_sums.hpp"

namespace photopeak {

/// The counts that each view recorded in a second, in all its windows. A window that lies inside another is
/// not counted twice. It is empty if the scan gives no times.
std::vector<double> count_rates_cps(const Scan& scan, const BedSums& sums, const Nuclide* nuclide);

/// The share of its photons that a paralysable detector counts: recorded = true x exp(-true x dead time).
/// There is none for a rate that such a detector cannot record.
std::optional<double> live_share(double recorded_cps, double dead_time_us);

/// The lower and upper end of each range of each window: what a rate, and so a dead time, refers to.
std::vector<double> window_limits_kev(const Scan& scan);

/// Reports the count rate, and scales each pose by its live share if the plan has a dead time.
void allow_for_dead_time(std::span<const Scan> scans, std::span<const BedSums> sums, Plan& plan);

}  // namespace photopeak
