#include "recon/simulation/activity_scan.hpp"

#include <algorithm>
#include <utility>

#include "recon/core/error.hpp"
#include "recon/core/parallel.hpp"
#include "recon/physics/random.hpp"
#include "recon/prepare/attenuation.hpp"
#include "recon/prepare/beds.hpp"
#include "recon/prepare/resample.hpp"
#include "recon/projectors/projector.hpp"
#include "recon/scatter/settle.hpp"
#include "recon/scatter/study_scatter.hpp"
#include "recon/simulation/projection.hpp"

namespace photopeak {
namespace {

/// Hardly a photon from further past the detector's ends is scattered into it.
constexpr double reach_mm = 200;
/// A scan's scatter is seen by itself, and so has more photons than one that is subtracted.
constexpr int photons_over_usual = 4;

void add_noise(std::span<float> counts, std::size_t pixels, int seed) {
  parallel_for(counts.size() / pixels, [&](std::size_t view) {
    Random random = Random(seed).branch(view);
    for (float& count : counts.subspan(view * pixels, pixels))
      count = static_cast<float>(random.poisson(count));
  });
}

}  // namespace

Plan plan_activity_scan(const Study& study, PlanOptions options, const Grid& activity) {
  options.scatter = ScatterChoice::simulated;
  const bool accept_ct = std::exchange(options.accept_ct, true);
  const Plan first = make_plan(study, options, PlanFor::projection);
  options.windows = {.nuclide = first.nuclide->name, .energies_kev = {first.peaks.front().energy_kev()}};
  for (const PhotonLine& line : first.nuclide->lines) {
    const auto is_peak = [&](const EnergyWindow& window) { return holds(window, line.energy_kev); };
    if (std::ranges::any_of(study.scans.front().windows, is_peak))
      options.windows.energies_kev.push_back(line.energy_kev);
  }
  Plan plan = make_plan(study, options, PlanFor::projection);
  const auto [low_mm, high_mm] = extent_mm(plan.layout.modelled, 2);
  const auto [lowest_mm, highest_mm] = extent_mm(activity, 2);
  if (plan.attenuation) {
    // The CT must cover the image, and not the counts of the scan that lends its geometry.
    Findings said_already;
    plan.layout.active_z_mm = {lowest_mm, highest_mm};
    check_coverage(study, plan, accept_ct, said_already);
  }
  constexpr double rounding_mm = 0.01;
  plan.layout.extend_modelled(std::min(low_mm - lowest_mm - rounding_mm, reach_mm),
                              std::min(highest_mm - high_mm - rounding_mm, reach_mm));
  return plan;
}

Scan scan_activity(Backend& backend, const Study& study, const Plan& plan, const Image& bq_per_ml,
                   const ActivityScan& options, Findings& findings, const std::stop_token& stop) {
  if (!plan.head && !options.cps_per_mbq)
    throw Error(Message{"the counts depend on the collimator's sizes; give ", Option::collimator, " or ",
                        Option::sensitivity});
  Scan scan = study.scans.front();
  const Grid& grid = plan.layout.modelled;
  const Photopeak& first = plan.peaks.front();
  const Image mu{grid, plan.attenuation ? make_mu(study, plan, first) : std::vector<float>()};
  scatter::SimulatedStudy simulated(study, plan, mu, options.hooks, stop);
  const double own_cps_per_mbq = 1e6 / simulated.scene.decays_per_unit / simulated.primary_share;
  const double cps_per_mbq = options.cps_per_mbq.value_or(own_cps_per_mbq);
  findings.found(Topic::camera, "{:.4g} cps/MBq in {}{}", cps_per_mbq, describe(scan.windows[first.window]),
                 options.cps_per_mbq ? ", as given" : "");
  if (!options.cps_per_mbq && !plan.head->septa_mm)
    findings.assumed(Topic::camera, "the septa take up no room, since their thickness is not known");

  const double seconds = plan.seconds_per_view * counted_share(scan);
  const Image primaries =
      to_counts(bq_per_ml,
                {.unit = Unit::bq_per_ml,
                 .factor = 1e6 / (seconds * cps_per_mbq * simulated.primary_share * grid.voxel_ml())},
                grid);
  std::vector<scatter::Wanted> wanted = simulated.radiation.all_windows();
  for (const Photopeak& peak : plan.peaks)
    wanted[peak.window].part = scatter::Wanted::Part::all_but_primaries;
  const scatter::Sample sample{photons_over_usual * scatter::usual_photons(simulated.scene),
                               static_cast<std::uint32_t>(options.seed)};
  std::vector<std::vector<float>> windows = simulated.project(backend, primaries, wanted, sample, stop);
  for (const Photopeak& peak : plan.peaks) {
    const auto gain = static_cast<float>(simulated.radiation.primaries_per_decay(peak.window) *
                                         simulated.scene.decays_per_unit);
    std::vector<float>& counts = windows[peak.window];
    std::ranges::transform(project(backend, make_model(study, plan, peak), primaries.values, stop), counts,
                           counts.begin(), [&](float direct, float other) { return gain * direct + other; });
  }

  scan.counts.clear();
  for (std::vector<float>& counts : windows) {
    clear_dead_pixels(scan, plan, counts);
    scan.counts.insert(scan.counts.end(), counts.begin(), counts.end());
  }
  if (!options.noise_free) add_noise(scan.counts, scan.detector.pixels(), options.seed);
  forget_gates_and_truth(scan);
  scan.scatter.clear();
  if (plan.attenuation) scan.mu_per_cm = mu;
  if (scan.acquisition.camera == "simulation") scan.acquisition.camera = "Monte Carlo";
  scan.acquisition.nuclide = plan.nuclide->name;
  scan.response = plan.head ? Response{} : first.response;
  if (plan.from_catalogue) scan.acquisition.collimator = plan.collimator;
  if (plan.head) {
    const auto& [hole_mm, length_mm, septa_mm, crystal_mm, intrinsic_fwhm_mm, energy_fwhm_percent] =
        *plan.head;
    scan.acquisition.collimator_sizes = {.hole_mm = hole_mm,
                                         .length_mm = length_mm,
                                         .intrinsic_fwhm_mm = intrinsic_fwhm_mm,
                                         .septa_mm = septa_mm,
                                         .energy_fwhm_percent = energy_fwhm_percent,
                                         .crystal_mm = crystal_mm};
  }
  return scan;
}

}  // namespace photopeak
