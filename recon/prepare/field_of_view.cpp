#include "recon/prepare/field_of_view.hpp"

#include <numeric>

#include "recon/core/error.hpp"
#include "recon/physics/beams.hpp"
#include "recon/physics/view_axes.hpp"
#include "recon/prepare/attenuation.hpp"

namespace photopeak {
namespace {

/// Where a pixel's ray comes nearest to the axis.
struct Passage {
  float radius_mm = 0;
  float z_mm = 0;
  float slope = 0;
  float counts = 0;
};

/// Adds a passage for each live pixel in some rows of a view. Where pinholes overlap, the counts may have
/// come through any, and the one that looks most nearly at the middle is taken.
void add_passages(const Scan& scan, int view, const Pose& pose, const Plan& plan, std::span<const Beam> beams,
                  std::vector<Passage>& passages) {
  const Detector& detector = scan.detector;
  const LiveArea& live = plan.live[pose.bed][scan.views[view].head];
  constexpr int most_rows = 32;
  const int rows = std::min(live.last_row - live.first_row + 1, most_rows);
  const std::size_t first = passages.size();
  passages.resize(first + std::size_t{1} * rows * detector.columns, {.radius_mm = HUGE_VALF});
  const auto row_of = [&](int i) {
    return live.first_row + i * (live.last_row - live.first_row) / std::max(rows - 1, 1);
  };
  const double middle_mm = pose.centre_mm[2] - pose.axial_shift_mm;
  for (const Beam& beam : beams) {
    for (int column = live.first_column; column <= live.last_column; ++column) {
      const double lateral_mm = column_mm(detector, column);
      const double slope = beam.columns.slope(lateral_mm);
      const double across_mm = beam.columns.source_mm(lateral_mm, pose.radius_mm) - pose.lateral_shift_mm;
      const double secant = std::sqrt(1 + slope * slope);
      const double depth_mm = pose.radius_mm - across_mm * slope / (secant * secant);
      for (int i = 0; i < rows; ++i) {
        const double axial_mm = row_mm(detector, row_of(i));
        const int pixel = row_of(i) * detector.columns + column;
        if (live.mask[pixel] == 0 || (beam.is_pinhole() && !beam.passes(lateral_mm, axial_mm))) continue;
        Passage passage{static_cast<float>(std::abs(across_mm) / secant),
                        static_cast<float>(middle_mm + beam.rows.source_mm(axial_mm, depth_mm)),
                        static_cast<float>(std::abs(beam.rows.slope(axial_mm)) / secant)};
        const auto off_middle = [&](const Passage& of) {
          return of.radius_mm * of.radius_mm + (of.z_mm - middle_mm) * (of.z_mm - middle_mm);
        };
        Passage& best = passages[first + std::size_t{1} * i * detector.columns + column];
        if (off_middle(passage) >= off_middle(best)) continue;
        for (int gate = 0; gate < scan.gates; ++gate)
          passage.counts += scan.counts_of(plan.peaks.front().window, gate)[view * detector.pixels() + pixel];
        best = passage;
      }
    }
  }
}

/// Of views spread over the whole scan, enough for statistics and few enough to take a millisecond.
std::vector<Passage> sample_passages(const Study& study, const Plan& plan) {
  const CameraGeometry& camera = *plan.camera();
  const std::vector<Beam> beams = beams_of(camera.collimator.optics);
  const double wanted_views = std::max(16.0, 3000.0 / camera.detector.columns);
  const double share = wanted_views / static_cast<double>(camera.poses.size());
  const auto [lowest, highest] = std::ranges::minmax_element(camera.poses, {}, &Pose::axial_shift_mm);
  const auto [leftmost, rightmost] = std::ranges::minmax_element(camera.poses, {}, &Pose::lateral_shift_mm);
  std::vector<Passage> passages;
  auto pose = camera.poses.begin();
  for (const Scan& scan : study.scans) {
    for (int view = 0; view < std::ssize(scan.views); ++view, ++pose) {
      // Steps of the golden ratio fall in with no period of the orbit.
      const bool chosen = std::fmod(0.618034 * view, 1) < share || pose == lowest || pose == highest ||
                          pose == leftmost || pose == rightmost;
      if (chosen && pose->scale > 0) add_passages(scan, view, *pose, plan, beams, passages);
    }
  }
  std::erase_if(passages, [](const Passage& passage) { return std::isinf(passage.radius_mm); });
  return passages;
}

/// The counts, and the rays that hold them, by some measure of those rays.
class Histogram {
 public:
  Histogram(std::span<const Passage> passages, float Passage::* measure) {
    for (const Passage& passage : passages) span_.include(passage.*measure);
    const double per_mm = bins / std::max(span_.high_mm - span_.low_mm, 1e-9);
    for (const Passage& passage : passages) {
      const int bin = std::min(static_cast<int>((passage.*measure - span_.low_mm) * per_mm), bins - 1);
      counts_[bin] += std::max(passage.counts, 0.0F);
      ++rays_[bin];
    }
  }

  [[nodiscard]] const Span& span() const { return span_; }

  /// What holds all but the given share of the counts at either end.
  [[nodiscard]] Span counted(double share_beyond) const {
    const double beyond = share_beyond * std::accumulate(counts_.begin(), counts_.end(), 0.0);
    const auto bins_passed = [&](auto count) {
      int passed = 0;
      for (double sum = *count; sum < beyond; sum += *++count) ++passed;
      return 1.0 * passed / bins;
    };
    return {std::lerp(span_.low_mm, span_.high_mm, bins_passed(counts_.begin())),
            std::lerp(span_.high_mm, span_.low_mm, bins_passed(counts_.rbegin()))};
  }

  /// The mean counts of a ray in the last bin, over that in the fullest.
  [[nodiscard]] double share_at_end() const {
    const auto mean = [&](int bin) { return counts_[bin] / std::max(rays_[bin], 1.0); };
    double fullest = 0;
    for (int bin = 0; bin < bins; ++bin) fullest = std::max(fullest, mean(bin));
    return fullest > 0 ? mean(bins - 1) / fullest : 0;
  }

 private:
  static constexpr int bins = 64;
  Span span_;
  std::array<double, bins> counts_{};
  std::array<double, bins> rays_{};
};

/// Whether a voxel of a map or CT is a fifth as dense as water, or more.
bool is_matter(const Study& study, float value) {
  return study.mu_maps.empty() ? value > -800 : value > 0.03F;
}

/// Each pinhole or focus of one pose; for a fan, the middle of its focal line.
std::vector<Vec3> foci_of(std::span<const Beam> beams, const Pose& pose) {
  const ViewAxes axes(pose.angle_deg);
  std::vector<Vec3> foci;
  for (const Beam& beam : beams) {
    if (beam.columns.scale_per_mm == 0) continue;
    const double across = beam.columns.focus_mm - pose.lateral_shift_mm;
    const double towards = pose.radius_mm + beam.columns.scale_at_face / beam.columns.scale_per_mm;
    foci.push_back({pose.centre_mm[0] + towards * axes.sine - across * axes.cosine,
                    pose.centre_mm[1] + towards * axes.cosine + across * axes.sine,
                    pose.centre_mm[2] + beam.rows.focus_mm - pose.axial_shift_mm});
  }
  return foci;
}

}  // namespace

FieldOfView find_field_of_view(const Study& study, const Plan& plan) {
  const std::vector<Passage> passages = sample_passages(study, plan);
  if (passages.empty()) throw Error("no live pixel lies within the opening of any pinhole");
  const Histogram by_radius(passages, &Passage::radius_mm);
  const Histogram by_height(passages, &Passage::z_mm);
  constexpr double stray_share = 0.01;
  constexpr double overflow_share = 0.1;
  return {.radius_mm = by_radius.span().high_mm,
          .z = by_height.span(),
          .counted_radius_mm = by_radius.counted(stray_share).high_mm,
          .counted_z = by_height.counted(stray_share / 2),
          .steepest_slope = Histogram(passages, &Passage::slope).counted(stray_share).high_mm,
          .overflows = by_radius.share_at_end() > overflow_share};
}

double find_matter_radius_mm(const Study& study, const Plan& plan, const Span& z) {
  const Vec3& axis_mm = plan.camera()->poses.front().centre_mm;
  double radius_mm = 0;
  for (const Image* source : attenuation_sources(study)) {
    const Grid grid = placed_grid(study, plan, *source);
    const auto stride = [&](int axis) { return std::max(1, grid.size[axis] / 48); };
    const double slack_mm = std::max(stride(0) * grid.spacing_mm[0], stride(1) * grid.spacing_mm[1]);
    for (int k = 0; k < grid.size[2]; k += stride(2)) {
      for (int j = 0; j < grid.size[1]; j += stride(1)) {
        for (int i = 0; i < grid.size[0]; i += stride(0)) {
          if (!is_matter(study, source->at(i, j, k))) continue;
          const Vec3 at = grid.position_mm({1.0 * i, 1.0 * j, 1.0 * k});
          if (at[2] >= z.low_mm && at[2] <= z.high_mm)
            radius_mm = std::max(radius_mm, std::hypot(at[0] - axis_mm[0], at[1] - axis_mm[1]) + slack_mm);
        }
      }
    }
  }
  return radius_mm;
}

double nearest_focus_mm(const CameraGeometry& camera) {
  const std::vector<Beam> beams = beams_of(camera.collimator.optics);
  double nearest_mm = HUGE_VAL;
  for (const Pose& pose : camera.poses) {
    for (const Vec3& focus : foci_of(beams, pose))
      nearest_mm =
          std::min(nearest_mm, std::hypot(focus[0] - pose.centre_mm[0], focus[1] - pose.centre_mm[1]));
  }
  return nearest_mm;
}

void check_focus_is_in_air(const Study& study, const Plan& plan) {
  const CameraGeometry& camera = *plan.camera();
  const std::vector<Beam> beams = beams_of(camera.collimator.optics);
  for (const Image* source : attenuation_sources(study)) {
    const Grid grid = placed_grid(study, plan, *source);
    std::size_t inside = 0;
    for (const Pose& pose : camera.poses) {
      for (const Vec3& focus : foci_of(beams, pose)) {
        const Vec3 at = grid.voxel_at(focus);
        const auto holds = [&](int axis) { return at[axis] > 0 && at[axis] < grid.size[axis] - 1; };
        if (!holds(0) || !holds(1) || !holds(2)) continue;
        const auto nearest = [&](int axis) { return static_cast<int>(std::lround(at[axis])); };
        inside += is_matter(study, source->at(nearest(0), nearest(1), nearest(2))) ? 1 : 0;
      }
    }
    // A few may pass through the couch.
    if (4 * inside <= camera.poses.size() * beams.size()) continue;
    const bool pinhole = beams.front().is_pinhole();
    throw Error(Message{fmt::format("the {} lies inside the body that the {} shows; check ",
                                    pinhole ? "pinhole" : "collimator's focus", attenuation_name(study)),
                        Option::radius} +
                (pinhole ? Message{} : Message{" and ", Option::focal_length}));
  }
}

}  // namespace photopeak
