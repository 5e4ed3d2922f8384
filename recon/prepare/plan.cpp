#include "recon/prepare/plan.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "recon/core/error.hpp"
#include "recon/prepare/attenuation.hpp"
#include "recon/prepare/beds.hpp"
#include "recon/prepare/custom.hpp"
#include "recon/prepare/dead_time.hpp"
#include "recon/prepare/describe.hpp"
#include "recon/prepare/empty_views.hpp"
#include "recon/prepare/grid_choice.hpp"
#include "recon/prepare/optics_choice.hpp"
#include "recon/prepare/response_choice.hpp"
#include "recon/prepare/scatter_choice.hpp"

namespace photopeak {
namespace {

std::vector<double> count_windows(std::span<const BedSums> beds) {
  std::vector<double> totals(beds.front().size());
  for (const BedSums& bed : beds) {
    for (std::size_t window = 0; window < totals.size(); ++window) {
      for (const ViewSum& head : bed[window]) totals[window] += head.total();
    }
  }
  return totals;
}

/// [bed][head]
std::vector<std::vector<LiveArea>> live_areas(std::span<const Scan> scans, std::span<const BedSums> beds,
                                              bool search, const Response& response) {
  const Scan& first = scans.front();
  std::vector<LiveArea> found;
  if (search) {
    // Summed over the orbit, even a body that lies off the axis is about as blurred as at this distance.
    const double near_mm = 0.7 * std::ranges::min(first.views, {}, &View::radius_mm).radius_mm;
    found = find_live_areas(scans, beds, blur_sigma_mm(response, near_mm));
  }
  std::vector<std::vector<LiveArea>> areas;
  for (const Scan& scan : scans) {
    std::vector<LiveArea>& heads = areas.emplace_back();
    for (int head = 0; head < count_heads(scan.views); ++head)
      heads.push_back(scan.live.empty() && !found.empty() ? found[head]
                                                          : LiveArea::of(scan.detector, scan.live));
  }
  return areas;
}

/// Also adds the bed's scatter to `scatter_counts`.
RowCounts row_counts(const Scan& scan, const BedSums& sums, std::span<const LiveArea> live, const Plan& plan,
                     double& scatter_counts) {
  const Detector& detector = scan.detector;
  RowCounts rows{std::vector<double>(detector.rows), std::vector<double>(detector.rows)};
  const auto add = [&](const ViewSum& summed, const LiveArea& area, double weight, double counts_per_photon) {
    for (int row = 0; row < detector.rows; ++row) {
      double sum = 0;
      for (int i = row * detector.columns; i < (row + 1) * detector.columns; ++i)
        sum += area.mask[i] != 0 ? summed.counts[i] : 0;
      rows.net[row] += weight * sum;
      rows.variance[row] += weight * weight * sum * counts_per_photon;
      if (weight < 0) scatter_counts -= weight * sum;
    }
  };
  for (int head = 0; head < std::ssize(live); ++head) {
    for (const Photopeak& peak : plan.peaks) {
      const ViewSum& counts = sums[peak.window][head];
      add(counts, live[head], 1, counts.counts_per_photon);
      for (const SideWindow& side : peak.sides)
        add(sums[side.window][head], live[head], -side.weight, counts.counts_per_photon);
    }
    if (plan.scatter == ScatterSource::stored) add(sum_views(scan, scan.scatter, head), live[head], -1, 0);
  }
  return rows;
}

/// Each view's scale is its duration times the share of the activity that is left, relative to the first's.
void pose_camera(std::span<const Scan> scans, const Optics& optics, const std::vector<bool>& empty_views,
                 Plan& plan) {
  const auto timed = [](const Scan& scan) {
    return std::ranges::all_of(scan.views, [](const View& view) { return view.duration_s > 0; });
  };
  const bool durations = std::ranges::all_of(scans, timed);
  const std::optional<std::vector<double>> delays_s = bed_delays_s(scans);
  if (scans.size() > 1 && !durations) plan.findings.assumed(Topic::beds, "every view took the same time");
  if (!delays_s)
    plan.findings.assumed(Topic::beds, "no decay between them, since their start times are not given");

  std::vector<Pose> poses;
  double first_s = 0;
  for (int bed = 0; bed < std::ssize(scans); ++bed) {
    const Scan& scan = scans[bed];
    for (const View& view : scan.views) {
      double seconds = durations ? view.duration_s : 1;
      if (plan.nuclide != nullptr) {
        seconds *= plan.nuclide->remaining(delays_s ? (*delays_s)[bed] : 0);
        if (!scan.acquisition.corrected.decay)
          seconds *= plan.nuclide->remaining(view.start_s) * plan.nuclide->mean_remaining(view.duration_s);
      }
      if (poses.empty()) first_s = seconds;
      const double scale = seconds / first_s * counted_share(scan) / counted_share(scans.front());
      Pose pose = Pose::of(scan, view);
      pose.scale = empty_views[poses.size()] ? 0 : scale;
      pose.bed = bed;
      poses.push_back(pose);
    }
  }
  if (durations && delays_s) plan.seconds_per_view = first_s;
  // The beds' spacings may differ in their last digits.
  plan.geometry =
      CameraGeometry{{plan.peaks.front().response, optics}, lowest_bed(scans).detector, std::move(poses)};
}

/// Gives the plan all that the headers and the counts say of the camera: the windows' roles, the response,
/// the live pixels and the poses. Returns each bed's counts along the axis, from which the grid is chosen.
std::vector<RowCounts> inspect(const Study& study, const PlanOptions& options, PlanFor purpose, Plan& plan) {
  const std::span<const Scan> scans = study.scans;
  const Scan& first = scans.front();
  const bool emission = first.kind == Scan::Kind::emission;
  std::vector<BedSums> sums;
  for (const Scan& scan : scans) sums.push_back(sum_windows(scan));
  plan.window_counts = count_windows(sums);
  const bool has_counts = std::ranges::max(plan.window_counts) > 0;
  if (!has_counts && purpose == PlanFor::reconstruction)
    throw Error("it holds no counts: every pixel is zero");

  plan.peaks.resize(1);
  std::vector<bool> empty_views(count_views(scans));
  Optics optics;
  if (emission) {
    // Without counts, no window is preferred to another.
    const std::vector<double> weights =
        has_counts ? plan.window_counts : std::vector(first.windows.size(), 1.0);
    WindowChoice choice = options.windows;
    if (purpose == PlanFor::projection) choice.main_peak_alone = true;
    choice.alike_in_side_windows = options.scatter == ScatterChoice::windows;
    WindowRoles roles = assign_windows(first, weights, choice, plan.findings);
    plan.nuclide = roles.nuclide;
    plan.peaks = std::move(roles.peaks);
    plan.scatter = choose_estimate(first, options.scatter, plan.peaks);
    // Other views may rightly see nothing.
    const bool all_see_it = sees_whole_slices(first) || first.optics.kind == CollimatorKind::fan;
    if (options.mend && has_counts && all_see_it) empty_views = leave_out_empty_views(scans, sums, plan);
    describe_windows(first, plan, plan.findings);
    optics = choose_optics(scans, options, plan);
  }
  plan.live = live_areas(scans, sums,
                         options.find_dead_pixels && emission && has_counts && !has_swivelling_heads(first),
                         plan.peaks.front().response);
  pose_camera(scans, optics, empty_views, plan);
  if (purpose == PlanFor::reconstruction) leave_out_edges_of_openings(plan);
  plan.dead_time_us = options.dead_time_us.value_or(0);
  if (emission && purpose == PlanFor::reconstruction) allow_for_dead_time(scans, sums, plan);
  if (emission) choose_simulation(study, options, purpose, plan);

  std::vector<RowCounts> rows;
  rows.reserve(scans.size());
  double scatter_counts = 0;
  for (std::size_t bed = 0; bed < scans.size(); ++bed)
    rows.push_back(row_counts(scans[bed], sums[bed], plan.live[bed], plan, scatter_counts));
  if (emission && purpose == PlanFor::reconstruction)
    describe_scatter(first, plan, scatter_counts, plan.findings);
  return rows;
}

/// How far the collimator carries activity along the axis: two standard deviations at the widest radius.
double blur_reach_mm(std::span<const Scan> scans, std::span<const Photopeak> peaks) {
  double reach_mm = 0;
  for (const Scan& scan : scans) {
    const double farthest_mm = std::ranges::max(scan.views, {}, &View::radius_mm).radius_mm;
    for (const Photopeak& peak : peaks)
      reach_mm = std::max(reach_mm, 2 * blur_sigma_mm(peak.response, farthest_mm));
  }
  return reach_mm;
}

}  // namespace

Plan make_plan(const Study& study, const PlanOptions& options, PlanFor purpose) {
  const std::span<const Scan> scans = study.scans;
  if (const std::string reason = why_not_beds(scans); !reason.empty())
    throw Error("the scans cannot be joined as beds: {}", reason);
  const Scan& first = scans.front();
  if (first.has_system() && options.grid != GridChoice{})
    throw Error(
        Message{"its /system fixes the grid, so ", Option::voxel, " and ", Option::grid, " cannot apply"});
  if (first.has_system()) return make_custom_plan(study, options, purpose);
  const bool emission = first.kind == Scan::Kind::emission;
  if (!emission && options.response && !std::holds_alternative<std::monostate>(*options.response))
    throw Error("a transmission scan takes no mu map, CT or response");
  if (!emission && !first.optics.is_parallel()) throw Error("a transmission scan's rays must be parallel");
  Plan plan{.scatter_sigma_mm = options.scatter_sigma_mm, .frames = options.separate_gates ? first.gates : 1};
  describe_scans(scans, plan.frames, plan.findings);
  plan.findings.insert(plan.findings.end(), study.findings.begin(), study.findings.end());

  const std::vector<RowCounts> rows = inspect(study, options, purpose, plan);
  choose_layout(study, options.grid, rows, blur_reach_mm(scans, plan.peaks), purpose, plan);
  if (emission) plan_attenuation(study, options, purpose, plan);
  describe_layout(scans, plan, plan.findings);
  return plan;
}

Plan on_pixel_grid(Plan plan) {
  if (plan.pixel_layout) plan.layout = *std::exchange(plan.pixel_layout, std::nullopt);
  return plan;
}

Plan with_motion(Plan plan, const Shifts& shifts) {
  if (plan.camera() == nullptr)
    throw Error(Message{"its /system fixes the geometry, so ", Option::motion, " cannot apply"});
  for (std::size_t view = 0; view < shifts.size(); ++view) {
    plan.poses()[view].lateral_shift_mm += shifts[view].lateral_mm;
    plan.poses()[view].axial_shift_mm += shifts[view].axial_mm;
  }
  const auto [least, most] = std::ranges::minmax(shifts, {}, &Shift::axial_mm);
  plan.layout.extend_modelled(most.axial_mm, -least.axial_mm);
  if (plan.pixel_layout) plan.pixel_layout->extend_modelled(most.axial_mm, -least.axial_mm);
  return plan;
}

std::vector<ViewGeometry> Plan::views() const {
  return camera() != nullptr ? place_views(*camera(), layout.modelled) : std::vector<ViewGeometry>();
}

std::size_t Plan::view_count() const {
  if (const auto* tables = std::get_if<TableModel>(&geometry)) return tables->views;
  return camera() != nullptr ? camera()->poses.size() : std::get<MatrixModel>(geometry).views;
}

int Plan::fewest_views_in_a_bed() const {
  auto fewest = static_cast<std::ptrdiff_t>(view_count());
  for (int bed = 0; bed < std::ssize(live); ++bed)
    fewest = std::min(fewest, std::ranges::count(camera()->poses, bed, &Pose::bed));
  return static_cast<int>(fewest);
}

}  // namespace photopeak
