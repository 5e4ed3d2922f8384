#include "recon/simulation/projection.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "recon/core/error.hpp"
#include "recon/prepare/attenuation.hpp"
#include "recon/prepare/beds.hpp"
#include "recon/prepare/custom.hpp"
#include "recon/prepare/resample.hpp"

namespace photopeak {

Image to_counts(const Image& activity, const Units& units, const Grid& grid) {
  if (activity.frames != 1) throw Error("it has {} frames, and only one can be projected", activity.frames);
  if (!std::ranges::all_of(activity.values, [](float value) { return value >= 0 && std::isfinite(value); }))
    throw Error("it holds values that are negative, NaN or infinite");
  Image counts = resample(activity, grid);
  // Counts are an amount, which scales with the voxel; a concentration does not.
  const auto gain = static_cast<float>(units.unit == Unit::counts ? grid.voxel_ml() / activity.grid.voxel_ml()
                                                                  : 1 / units.factor);
  for (float& value : counts.values) value *= gain;
  if (std::ranges::max(counts.values) == 0) throw Error("it has no activity in the scan's field of view");
  return counts;
}

void clear_dead_pixels(const Scan& scan, const Plan& plan, std::span<float> counts) {
  const std::size_t pixels = scan.detector.pixels();
  for (const std::vector<LiveArea>& heads : plan.live) {
    for (std::size_t bin = 0; const View& view : scan.views) {
      for (std::size_t pixel = 0; pixel < pixels; ++pixel, ++bin) {
        if (heads[view.head].mask[pixel] == 0) counts[bin] = 0;
      }
    }
  }
}

void forget_gates_and_truth(Scan& scan) {
  scan.gates = 1;
  if (!scan.gate_shares.empty()) scan.gate_shares = {counted_share(scan)};
  scan.truth.reset();
}

Scan with_projections(Study study, const Plan& plan, std::vector<float> projections) {
  const Photopeak& peak = plan.peaks.front();
  Scan& scan = study.scans.front();
  std::ranges::transform(scan.scatter, projections, projections.begin(), std::plus());
  clear_missed_bins(plan.geometry, projections);
  clear_dead_pixels(scan, plan, projections);
  if (plan.attenuation) scan.mu_per_cm = Image{plan.layout.modelled, make_mu(study, plan, peak)};
  scan.counts = std::move(projections);
  if (plan.camera() != nullptr && scan.kind == Scan::Kind::emission)
    scan.acquisition.corrected.scatter = scan.scatter.empty();
  scan.windows = {scan.windows[peak.window]};
  if (plan.camera() != nullptr) scan.optics = plan.camera()->collimator.optics;
  if (scan.optics.kind != CollimatorKind::pinhole) scan.response = peak.response;
  forget_gates_and_truth(scan);
  return std::move(scan);
}

}  // namespace photopeak
