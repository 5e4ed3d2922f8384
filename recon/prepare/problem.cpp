#include <algorithm>

#include "recon/core/parallel.hpp"
#include "recon/core/sequences.hpp"
#include "recon/physics/scatter.hpp"
#include "recon/prepare/attenuation.hpp"
#include "recon/prepare/beds.hpp"
#include "recon/prepare/custom.hpp"
#include "recon/prepare/plan.hpp"
#include "recon/prepare/smoothing.hpp"

namespace photopeak {
namespace {

void add(std::span<const float> values, float weight, std::span<float> sum) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += weight * values[i];
}

/// Adds one view of a window: that of gate `frame`, or of all gates when the plan sums them.
void add_view(const Scan& scan, const Plan& plan, SideWindow from, int frame, int view,
              std::span<float> sum) {
  for (int gate = frame; gate < (plan.frames > 1 ? frame + 1 : scan.gates); ++gate) {
    add(scan.counts_of(from.window, gate).subspan(view * sum.size()), static_cast<float>(from.weight), sum);
  }
}

/// A frame's share of the photopeak's counts.
double share_of_counts(const Scan& scan, const Plan& plan, const Photopeak& peak, int frame) {
  if (plan.frames == 1) return 1;
  std::vector<double> totals(scan.gates);
  for (int gate = 0; gate < scan.gates; ++gate) totals[gate] = sum_of(scan.counts_of(peak.window, gate));
  return totals[frame] > 0 ? totals[frame] / sum_of(totals) : 0;
}

Measurement measure(const Study& study, const Plan& plan, const Photopeak& peak, int frame) {
  const Detector& detector = study.scans.front().detector;
  const std::size_t pixels = detector.pixels();
  const bool stored = plan.scatter == ScatterSource::stored;
  Measurement measurement{.counts = std::vector<float>(plan.view_count() * pixels)};
  const bool replaced = peak.simulated && plan.scatter == ScatterSource::simulated;
  const std::span sides = replaced ? std::span<const SideWindow>() : peak.sides;
  if (stored || !sides.empty() || peak.simulated) measurement.additive.resize(measurement.counts.size());

  std::size_t first_view = 0;
  for (std::size_t bed = 0; bed < study.scans.size(); ++bed) {
    const Scan& scan = study.scans[bed];
    const double share_of_frame = plan.frames == 1 || scan.gate_shares.empty()
                                      ? 1.0 / plan.frames
                                      : scan.gate_shares[frame] / counted_share(scan);
    const auto share_of_simulated =
        static_cast<float>(peak.simulated ? share_of_counts(scan, plan, peak, frame) : 0);
    std::vector<ViewSmoother> smoothers;
    if (!sides.empty()) {
      for (const LiveArea& area : plan.live[bed])
        smoothers.emplace_back(detector, area.mask, plan.scatter_sigma_mm);
    }
    parallel_for(static_cast<int>(scan.views.size()), [&](int view) {
      const int head = scan.views[view].head;
      const std::span counts = std::span(measurement.counts).subspan((first_view + view) * pixels, pixels);
      if (plan.camera()->poses[first_view + view].scale == 0)
        return static_cast<void>(std::ranges::fill(counts, not_measured));
      add_view(scan, plan, {peak.window, 1}, frame, view, counts);
      if (const LiveArea& area = plan.live[bed][head]; area.dead_pixels > 0) {
        for (std::size_t i = 0; i < pixels; ++i) counts[i] = area.mask[i] != 0 ? counts[i] : not_measured;
      }
      if (measurement.additive.empty()) return;
      const std::span scatter = std::span(measurement.additive).subspan((first_view + view) * pixels, pixels);
      if (stored)
        add(std::span(scan.scatter).subspan(view * pixels), static_cast<float>(share_of_frame), scatter);
      for (const SideWindow& side : sides) add_view(scan, plan, side, frame, view, scatter);
      if (!smoothers.empty()) smoothers[head](scatter);
      if (peak.simulated)
        add(std::span(*peak.simulated).subspan((first_view + view) * pixels), share_of_simulated, scatter);
    });
    first_view += scan.views.size();
  }
  return measurement;
}

}  // namespace

SystemModel make_model(const Study& study, const Plan& plan, const Photopeak& peak) {
  Geometry geometry = plan.geometry;
  Medium medium;
  if (auto* camera = std::get_if<CameraGeometry>(&geometry)) {
    camera->collimator.response = peak.response;
    if (plan.attenuation) medium.mu_per_cm = make_mu(study, plan, peak);
  }
  return make_model(geometry, plan.layout.modelled, std::move(medium));
}

std::vector<Measurement> make_measurements(const Study& study, const Plan& plan, int frame) {
  std::vector<Measurement> measurements;
  measurements.reserve(plan.peaks.size());
  for (const Photopeak& peak : plan.peaks) {
    measurements.push_back(plan.camera() != nullptr ? measure(study, plan, peak, frame)
                                                    : make_custom_measurement(study.scans.front(), plan));
  }
  return measurements;
}

std::vector<ScatterWindows> make_scatter_windows(const Study& study, const Plan& plan, int frame) {
  if (plan.camera() == nullptr) return {};
  const ViewSmoother smoother(
      study.scans.front().detector, {},
      plan.scatter == ScatterSource::simulated ? supplied_sigma_mm : plan.scatter_sigma_mm);
  std::vector<ScatterWindows> all;
  for (const Photopeak& peak : plan.peaks) {
    ScatterWindows& scatter =
        all.emplace_back(ScatterWindows{{}, smoother.column_taps(), smoother.row_taps()});
    for (const SideWindow& side : peak.sides) {
      scatter.windows.push_back(
          {measure(study, plan, {.window = side.window}, frame).counts, static_cast<float>(side.weight)});
    }
  }
  return all;
}

Problem make_problem(const Study& study, const Plan& plan) {
  Problem problem{.measurements = make_measurements(study, plan)};
  for (const Photopeak& peak : plan.peaks) problem.models.push_back(make_model(study, plan, peak));
  return problem;
}

}  // namespace photopeak
