// A CT's field of view is narrower than the camera's, and what it cuts off is taken for air. The activity
// shows where the body goes on. Projecting through that much more tissue tells what the missing part costs.
#include <algorithm>
#include <cmath>

#include "recon/check/model_check.hpp"
#include "recon/core/sequences.hpp"
#include "recon/prepare/attenuation.hpp"

namespace photopeak {
namespace {

// As shares of the activity. They are choices: a loss is told from the first, and refused from the second.
constexpr double notable_loss = 0.01;
constexpr double impossible_loss = 0.1;

constexpr float least_tissue = 0.7F;  // As a share of water: above any lung, and below fat.

/// Where a CT or map can hold anything: inside its matrix, and inside the circle that holds all of its
/// matter.
struct Field {
  Grid matrix;
  double radius_mm = 0;

  /// Negative inside.
  [[nodiscard]] double distance_mm(Vec3 point_mm) const {
    const Vec3 centre = matrix.centre_mm();
    point_mm[2] = centre[2];
    const Vec3 voxel = matrix.voxel_at(point_mm);
    double distance = std::hypot(point_mm[0] - centre[0], point_mm[1] - centre[1]) - radius_mm;
    for (int i = 0; i < 3; ++i) {
      if (std::abs(matrix.axes[i][2]) > 0.5) continue;
      const double half = matrix.size[i] / 2.0;
      distance = std::max(distance, (std::abs(voxel[i] + 0.5 - half) - half) * matrix.spacing_mm[i]);
    }
    return distance;
  }

  /// Whether the circle is the scanner's, and not merely that of a round phantom.
  [[nodiscard]] bool fills_matrix() const {
    return 2 * radius_mm >
           0.95 * std::min(matrix.size[0] * matrix.spacing_mm[0], matrix.size[1] * matrix.spacing_mm[1]);
  }
};

Field find_field(const Grid& matrix, const SpectModel& fine, float least_per_cm) {
  const std::size_t pixels = fine.grid.index(0, 0, 1);
  std::vector<float> densest(pixels);
  for (std::size_t first = 0; first < fine.mu_per_cm.size(); first += 2 * pixels)
    std::ranges::transform(densest, std::span(fine.mu_per_cm).subspan(first), densest.begin(),
                           std::ranges::max);
  Field field{matrix};
  for (int y = 0; y < fine.grid.size[1]; ++y) {
    for (int x = 0; x < fine.grid.size[0]; ++x) {
      if (densest[fine.grid.index(x, y, 0)] < least_per_cm) continue;
      const Vec3 at = fine.grid.position_mm({1.0 * x, 1.0 * y, 0});
      field.radius_mm =
          std::max(field.radius_mm, std::hypot(at[0] - matrix.centre_mm()[0], at[1] - matrix.centre_mm()[1]));
    }
  }
  return field;
}

/// How far each voxel of a slice lies outside the field, in voxels.
std::vector<double> voxels_outside(const Field& field, const Grid& grid) {
  std::vector<double> outside;
  for (int y = 0; y < grid.size[1]; ++y) {
    for (int x = 0; x < grid.size[0]; ++x)
      outside.push_back(field.distance_mm(grid.position_mm({1.0 * x, 1.0 * y, 0})) / grid.spacing_mm[0]);
  }
  return outside;
}

/// The activity, averaged over five slices against the noise.
std::vector<float> smoothed_activity(const Image& image) {
  const auto pixels = static_cast<std::ptrdiff_t>(image.grid.index(0, 0, 1));
  std::vector<float> sums(image.values.size());
  for (std::ptrdiff_t i = 0; i < std::ssize(sums); ++i) {
    for (std::ptrdiff_t near = i - 2 * pixels; near <= i + 2 * pixels; near += pixels)
      sums[i] += image.values[near >= 0 && near < std::ssize(sums) ? near : i] / 5;
  }
  return sums;
}

/// The map with tissue grown outwards from where the field cuts it, as far as the activity goes on.
SpectModel completed(SpectModel model, std::span<const double> outside, float water_per_cm,
                     const Image& image) {
  const Grid& grid = model.grid;
  const int side = grid.size[0];
  const std::size_t pixels = grid.index(0, 0, 1);
  std::vector<float>& mu = model.mu_per_cm;
  const std::vector<float> activity = smoothed_activity(image);
  std::vector<std::vector<std::size_t>> cuts(grid.size[2]);
  std::vector<float> at_skin;
  const auto is_tissue = [&](std::size_t i) { return mu[i] > least_tissue * water_per_cm; };
  const auto is_air = [&](std::size_t i) { return mu[i] < 0.1F * water_per_cm && outside[i % pixels] < 0; };
  for (std::size_t i = side; i + side < mu.size(); ++i) {
    if (outside[i % pixels] >= -0.5) continue;
    for (const std::size_t step : {1, side}) {
      const bool between =
          (is_tissue(i - step) && is_air(i + step)) || (is_tissue(i + step) && is_air(i - step));
      if (between) at_skin.push_back(activity[i]);
    }
    if (outside[i % pixels] >= -1.5 && is_tissue(i)) cuts[i / pixels].push_back(i);
  }
  // The activity at the skin that the map does show is the threshold for the body's outline.
  const float least = at_skin.empty() ? 0 : quantile(at_skin, 0.5);
  std::vector<bool> reached(mu.size());
  for (std::vector<std::size_t>& front : cuts) {
    // A round limb is no deeper than half of the cut is long.
    const double deepest = static_cast<double>(front.size()) / 2;
    while (!front.empty()) {
      const std::size_t from = front.back();
      front.pop_back();
      const auto [y, x] = std::div(static_cast<int>(from % pixels), side);
      for (const auto& [dx, dy] : {std::pair{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
        if (std::min(x + dx, y + dy) < 0 || std::max(x + dx, y + dy) >= side) continue;
        const std::size_t i = grid.index(x + dx, y + dy, static_cast<int>(from / pixels));
        const double depth = outside[i % pixels];
        if (reached[i] || depth < -0.5 || depth > deepest || activity[i] <= least) continue;
        reached[i] = true;
        mu[i] = std::max(mu[i], water_per_cm);
        front.push_back(i);
      }
    }
  }
  return model;
}

double sum_measured(const Trial& trial, const std::vector<float>& projections) {
  double sum = 0;
  for (std::size_t bin = 0; bin < projections.size(); ++bin)
    sum += trial.is_measured(bin) ? projections[bin] : 0;
  return sum;
}

}  // namespace

void check_attenuation_field(ModelCheck& check, const SpectModel& fine, bool accept) {
  const Trial& trial = check.trial;
  const Study& study = check.study;
  const float water_per_cm = modelled_water_per_cm(study, check.plan);
  const Grid matrix = placed_grid(study, check.plan, *attenuation_sources(study).front());
  const Field field = find_field(matrix, fine, water_per_cm / 2);
  // Any other map may have been cut to fit a phantom, whose halo would pass for more of it. There the counts
  // must fit badly, and better with the halo as tissue.
  const bool is_scanners = field.fills_matrix() && study.mu_maps.empty();
  if (!is_scanners && trial.misfit < bad_misfit / 2) return;
  const std::vector<double> outside = voxels_outside(field, trial.model.grid);
  bool cut = false;
  for (std::size_t i = 0; i < trial.model.mu_per_cm.size(); ++i)
    cut |= outside[i % outside.size()] >= -1.5 && trial.model.mu_per_cm[i] > least_tissue * water_per_cm;
  if (!cut) return;
  // What lies outside the field is mostly an arm, perhaps with the injection site, and is not what is
  // measured.
  Image inside = trial.image;
  for (std::size_t i = 0; i < inside.values.size(); ++i)
    inside.values[i] *= outside[i % outside.size()] < -1.5 ? 1 : 0;
  // A map that ends within the body distorts the outline, which an image without any shows better.
  const SpectModel whole =
      completed(trial.model, outside, water_per_cm, check.trials.run_unattenuated(trial).image);
  const double loss = 1 - sum_measured(trial, check.trials.project(whole, inside)) /
                              sum_measured(trial, check.trials.project(trial.model, inside));
  if (!(loss >= notable_loss)) return;
  if (!is_scanners && !check.trials.run(whole, trial.measurement).beats(trial, 0.1)) return;
  const bool impossible = loss >= impossible_loss;
  object_to_attenuation(
      accept || !impossible, check.plan.findings,
      fmt::format("the {}'s field of view truncates {}, which lowers the activity by about {:.0f}%",
                  attenuation_name(study), impossible ? "much of the body" : "the arms or flanks",
                  100 * loss));
}

}  // namespace photopeak
