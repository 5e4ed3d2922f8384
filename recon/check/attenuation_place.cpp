// Opposite views of one source differ by its depth in the body, so the counts know where the body is: 20 mm
// of error makes them disagree by a tenth. A CT that fits far better somewhere else is in the wrong place.
#include <algorithm>
#include <cmath>
#include <complex>

#include "recon/check/by_angle.hpp"
#include "recon/check/model_check.hpp"
#include "recon/core/vec3.hpp"
#include "recon/core/words.hpp"
#include "recon/prepare/attenuation.hpp"
#include "recon/prepare/resample.hpp"

namespace photopeak {
namespace {

// Breathing and a sagging table give up to 10 mm. By 25 mm the totals of an abdomen are 5 to 10% wrong.
constexpr double notable_shift_mm = 12;
constexpr double impossible_shift_mm = 25;

/// The share of the activity that lies in air, more than a coarse voxel from any matter.
double share_in_air(const Trial& trial, float water_per_cm) {
  const Grid& grid = trial.model.grid;
  const std::vector<float>& mu = trial.model.mu_per_cm;
  const std::array strides{std::size_t{1}, grid.index(0, 1, 0), grid.index(0, 0, 1)};
  double in_air = 0;
  double total = 0;
  for (std::size_t i = 0; i < mu.size(); ++i) {
    float densest = mu[i];
    for (const std::size_t stride : strides)
      densest =
          std::max({densest, mu[i >= stride ? i - stride : i], mu[i + stride < mu.size() ? i + stride : i]});
    total += trial.image.values[i];
    if (densest < water_per_cm / 10) in_air += trial.image.values[i];
  }
  return total > 0 ? in_air / total : 0;
}

/// The volume that the activity would fill at its own mean concentration.
double spread_ml(const Image& image) {
  double sum = 0;
  double squares = 0;
  for (const double value : image.values) sum += value, squares += value * value;
  return sum * sum / squares * image.grid.voxel_ml();
}

/// By how much the views on one side exceed their model, and those on the other fall short.
double first_harmonic_of_gains(const Trial& trial) {
  const std::vector<ViewResidual> gains = read_gains(trial);
  std::complex<double> sum;
  for (const ViewResidual& gain : gains)
    sum += gain.value * std::polar(2.0, trial.model.views[gain.view].angle_deg * degree);
  return std::abs(sum) / static_cast<double>(std::max<std::size_t>(gains.size(), 1));
}

struct Placement {
  Vec3 shift_mm{};
  Trial trial;
};

/// A compass search (Hooke and Jeeves 1961), in steps of 2, 1 and 1/2 coarse voxel.
Placement find_best_place(const ModelCheck& check) {
  const Grid& grid = check.trial.model.grid;
  Placement best{.trial = check.trial};
  const auto improves = [&](int axis, double step_mm) {
    Vec3 shift_mm = best.shift_mm;
    shift_mm[axis] += step_mm;
    if (std::abs(shift_mm[axis]) > grid.size[axis] * grid.spacing_mm[axis] / 2) return false;
    Image mu{grid, check.trial.model.mu_per_cm};
    mu.grid.origin_mm = moved(grid.origin_mm, 1, shift_mm);
    SpectModel model = check.trial.model;
    model.mu_per_cm = resample(mu, grid, {.extend_ends = true}).values;
    Trial trial = check.trials.run(std::move(model), check.trial.measurement);
    if (!trial.beats(best.trial, 0.03)) return false;
    best = {shift_mm, std::move(trial)};
    return true;
  };
  for (const double voxels : {2.0, 1.0, 0.5}) {
    for (const int axis : {1, 0, 2}) {
      const double step_mm = voxels * grid.spacing_mm[axis];
      const double way = improves(axis, step_mm) ? 1 : -1;
      while (improves(axis, way * step_mm)) {
      }
    }
  }
  return best;
}

std::string describe_shift(const Vec3& shift_mm) {
  constexpr std::array<std::array<std::string_view, 2>, 3> ways{
      {{"right", "left"}, {"front", "back"}, {"feet", "head"}}};
  std::vector<std::string> parts;
  for (int axis = 0; axis < 3; ++axis) {
    if (shift_mm[axis] != 0)
      parts.push_back(fmt::format("{:.0f} mm to the {}", std::abs(shift_mm[axis]),
                                  ways[axis][shift_mm[axis] > 0 ? 1 : 0]));
  }
  return join(parts, " and ");
}

}  // namespace

void check_attenuation_values(ModelCheck& check, bool accept) {
  const Trial& trial = check.trial;
  double weighted = 0;
  double total = 0;
  for (std::size_t i = 0; i < trial.image.values.size(); ++i) {
    weighted += trial.image.values[i] * trial.model.mu_per_cm[i];
    total += trial.image.values[i];
  }
  // Even a bone scan's activity lies in matter that is at most 1.3 times water, over a coarse voxel. A map
  // may also have been made for a lower energy.
  const double densest = check.study.mu_maps.empty() ? 1.45 : 2.2;
  const double density = weighted / total / modelled_water_per_cm(check.study, check.plan);
  if (density > densest) {
    object_to_attenuation(
        accept, check.plan.findings,
        fmt::format("the {} has the activity in matter that attenuates {:.1f} times as much as water, "
                    "so its values are shifted or scaled",
                    attenuation_name(check.study), density));
  }
}

void check_attenuation_place(ModelCheck& check, bool accept) {
  const Trial& trial = check.trial;
  const std::string_view name = attenuation_name(check.study);
  const float water_per_cm = modelled_water_per_cm(check.study, check.plan);
  const double in_air = share_in_air(trial, water_per_cm);
  // The search takes many trials, so it is skipped where nothing hints at a misplaced map.
  if (first_harmonic_of_gains(trial) < 0.04 && in_air < 0.08 && trial.misfit < bad_misfit) return;
  const Placement best = find_best_place(check);
  const double shift_mm = distance_mm(best.shift_mm);
  // A shift that matters changes the counts by 2% or more, which coarse voxels alone do not.
  double counts = 0;
  for (const float count : trial.measurement.counts) counts += std::max(count, 0.F);
  const bool matters =
      shift_mm >= notable_shift_mm && trial.deviance - best.trial.deviance > 0.02 * 0.02 * counts;
  // A place that leaves the activity in air is no better, however well it fits.
  const bool misplaced =
      matters && best.trial.beats(trial, 0.5) && share_in_air(best.trial, water_per_cm) < 0.5;
  const std::string air = fmt::format("{:.0f}% of the activity lies in its air", 100 * in_air);
  // A source that really is in air is small.
  const bool body_in_air = in_air > 0.25 && spread_ml(trial.image) > 1000;
  if (misplaced && !body_in_air && !best.trial.beats(check.trials.run_unattenuated(trial), 0.5)) {
    check.plan.findings.warn(
        Topic::attenuation,
        "the counts show no sign of what the {} would absorb, so they may be corrected already", name);
  } else if (misplaced) {
    const std::string text = fmt::format("the {} is out of place: the counts fit it about {}{}", name,
                                         describe_shift(best.shift_mm), in_air >= 0.01 ? ", and " + air : "");
    object_to_attenuation(accept || shift_mm < impossible_shift_mm, check.plan.findings, text);
  } else if (body_in_air && in_air > 0.5 && trial.misfit >= bad_misfit) {
    object_to_attenuation(accept, check.plan.findings,
                          fmt::format("the {} is not of this patient: {}", name, air));
  }
}

}  // namespace photopeak
