#include "recon/heart/shell.hpp"

#include <algorithm>
#include <cmath>

#include "recon/algorithms/regression.hpp"
#include "recon/core/vec3.hpp"
#include "recon/heart/reorient.hpp"

namespace photopeak::heart {
namespace {

// From a small child's heart to a dilated one.
constexpr double least_radius_mm = 13;
constexpr double most_radius_mm = 55;
constexpr double closest_reach_mm = 5;

/// Three for the place, two for the direction, then ln radius, ln depth and the taper.
using Step = Regression<8>;

/// A wall point in a shell's own coordinates.
struct Match {
  Vec3 at{};
  double outside_mm = 0;
  double weight = 0;
  double contrast = 0;
  Step::Terms slopes{};  ///< How fast the surface moves outwards there with each parameter.
};

/// The lowest z of a shell's wall: a ventricle is under twice as long as it is wide, and open at the base.
double lowest_z_mm(const Shell& shell) {
  return std::max(shell.depth_mm - 3.6 * shell.radius_mm,
                  -0.6 * shell.depth_mm / std::sqrt(std::max(shell.taper, 1e-6)));
}

/// Calls `visit` for each point within reach of the surface, weighted by Tukey's biweight and by how well
/// the two face the same way.
void for_each_match(const Shell& shell, std::span<const WallPoint> walls, double reach_mm,
                    const auto& visit) {
  const std::array<Vec3, 3> frame = axes_across(shell.axis);
  const auto in_frame = [&](const Vec3& v) {
    return Vec3{dot(v, frame[0]), dot(v, frame[1]), dot(v, frame[2])};
  };
  const double across = 1 / (shell.radius_mm * shell.radius_mm),
               along = 1 / (shell.depth_mm * shell.depth_mm);
  const double lowest = lowest_z_mm(shell);
  for (const WallPoint& wall : walls) {
    const auto [x, y, z] = in_frame(moved(wall.position_mm, -1, shell.equator_mm));
    if (z < lowest) continue;
    const double curving = z > 0 ? along : shell.taper * along;
    const Vec3 uphill{across * x, across * y, curving * z};
    const double level = std::sqrt(dot(uphill, {x, y, z})), steepness = std::sqrt(dot(uphill, uphill));
    const double outside_mm = (level - 1) * level / steepness;
    if (!(std::abs(outside_mm) < reach_mm)) continue;

    const Vec3 normal = moved({}, 1 / steepness, uphill);
    const double facing = dot(normal, in_frame(wall.normal));
    const double agreement =
        std::max(2 * facing * facing - 1, 0.0) * (1 - std::pow(outside_mm / reach_mm, 2));
    visit(Match{.at = {x, y, z},
                .outside_mm = outside_mm,
                .weight = wall.weight * agreement * agreement,
                .contrast = wall.contrast,
                .slopes = {normal[0], normal[1], normal[2], normal[0] * z - normal[2] * x,
                           normal[1] * z - normal[2] * y, across * (x * x + y * y) / steepness,
                           curving * z * z / steepness, z > 0 ? 0 : -along * z * z / (2 * steepness)}});
  }
}

Shell stepped(Shell shell, const Step::Terms& step) {
  const std::array<Vec3, 3> frame = axes_across(shell.axis);
  for (int i = 0; i < 3; ++i) shell.equator_mm = moved(shell.equator_mm, step[i], frame[i]);
  shell.axis = unit(moved(moved(shell.axis, step[3], frame[0]), step[4], frame[1]));
  shell.radius_mm = std::clamp(shell.radius_mm * std::exp(step[5]), least_radius_mm, most_radius_mm);
  const double wanted_mm = shell.depth_mm * std::exp(step[6]);
  shell.depth_mm = std::clamp(wanted_mm, shell.radius_mm, 3.2 * shell.radius_mm);
  // The apex goes where the step put it, even if the depth may not.
  shell.equator_mm = moved(shell.equator_mm, wanted_mm - shell.depth_mm, shell.axis);
  shell.taper = std::clamp(shell.taper + step[7], 0.0, 1.0);
  return shell;
}

}  // namespace

Shell fit_shell(Shell start, std::span<const WallPoint> walls) {
  constexpr int steps = 24;
  // These damp what the points leave open: such a step costs as much as all of them lying 0.3 mm off.
  constexpr Step::Terms usual_step{10, 10, 10, 0.5, 0.5, 0.3, 0.2, 0.3};
  constexpr double noise_mm = 0.3;
  Shell shell = start;
  for (int i = 0; i < steps; ++i) {
    Step step;
    double total = 0;
    for_each_match(shell, walls, std::max(16.0 - i, closest_reach_mm), [&](const Match& match) {
      if (match.weight <= 0) return;
      step.add(match.slopes, match.outside_mm, 1 / std::sqrt(match.weight));
      total += match.weight;
    });
    if (total == 0) break;
    Step::Terms damping = usual_step;
    for (double& deviation : damping) deviation /= noise_mm * std::sqrt(total);
    shell = stepped(shell, step.solve(damping).weights);
  }
  return shell;
}

Support support_of(const Shell& shell, std::span<const WallPoint> walls) {
  constexpr int sectors = 12, rings = 5;
  std::array<double, std::size_t{sectors} * rings> patches{};
  std::vector<Match> matches;
  const double lowest = lowest_z_mm(shell);
  double total = 0;
  for_each_match(shell, walls, closest_reach_mm, [&](const Match& match) {
    const auto [x, y, z] = match.at;
    const int sector = static_cast<int>(sectors * (std::atan2(y, x) / (360 * degree) + 0.5)) % sectors;
    const int ring = std::min(static_cast<int>(rings * (z - lowest) / (shell.depth_mm - lowest)), rings - 1);
    patches[ring * sectors + sector] += match.weight;
    total += match.weight;
    matches.push_back(match);
  });
  if (total == 0) return {};

  Support support;
  double roots = 0;
  for (const double weight : patches) roots += std::sqrt(weight);
  support.score = roots * roots / shell.radius_mm;

  std::ranges::sort(matches, {}, [](const Match& match) { return match.at[2]; });
  double below = 0, squares = 0;
  for (const Match& match : matches) {
    if (below < 0.02 * total) support.base_mm = match.at[2];
    below += match.weight;
    support.contrast += match.contrast * match.weight / total;
    squares += match.weight * match.weight;
  }
  // Kish's effective number of points, so that faint ones count for little.
  const double area_mm2 =
      2 * std::numbers::pi * shell.radius_mm * (shell.depth_mm - std::min(support.base_mm, 0.0));
  support.covered = total * total / squares * wall_spacing_mm * wall_spacing_mm / area_mm2;
  return support;
}

}  // namespace photopeak::heart
