#include "recon/heart/ventricle.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "recon/core/parallel.hpp"
#include "recon/core/vec3.hpp"
#include "recon/heart/reorient.hpp"
#include "recon/heart/shell.hpp"

namespace photopeak {
namespace {

using namespace heart;

struct Candidate {
  Shell shell;
  Support support;
};

std::vector<WallPoint> within(const std::vector<WallPoint>& walls, const Vec3& centre_mm, double reach_mm) {
  std::vector<WallPoint> near;
  std::ranges::copy_if(walls, std::back_inserter(near), [&](const WallPoint& wall) {
    const Vec3 offset = moved(wall.position_mm, -1, centre_mm);
    return dot(offset, offset) < reach_mm * reach_mm;
  });
  return near;
}

/// The best of the shells that start small and large, and point several ways.
Candidate fit_round(const Cavity& cavity, const std::vector<WallPoint>& all_walls) {
  const std::vector<WallPoint> walls = within(all_walls, cavity.centre_mm, 100);
  const Vec3 usual = Ventricle().axis;
  Candidate best;
  for (const Vec3& axis : {usual, cavity.open_along, moved({}, -1, cavity.open_along)}) {
    for (const double radius_mm : {21, 32}) {
      const Shell shell = fit_shell(
          {moved(cavity.centre_mm, -radius_mm / 4, axis), axis, radius_mm, 1.6 * radius_mm, 0.3}, walls);
      Support support = support_of(shell, walls);
      // With a defect at the apex both ends are open, and then the apex is the one in front.
      support.score *= 1 + 0.25 * dot(shell.axis, usual);
      if (support.score > best.support.score) best = {shell, support};
    }
  }
  return best;
}

/// Noise alone covers up to 0.4 of a small shell, with a contrast of 0.06. A wall has about twice that.
bool is_beyond_noise(const Support& support) {
  return support.covered >= (support.contrast > 0.07 ? 0.35 : 0.5);
}

std::optional<Ventricle> find_among(std::vector<WallPoint> walls, const std::optional<Vec3>& inside_mm) {
  constexpr int most_cavities = 16;
  if (inside_mm) walls = within(walls, *inside_mm, 90);
  const std::vector<Cavity> cavities = find_cavities(walls, most_cavities);
  std::vector<Candidate> candidates(cavities.size());
  parallel_for(cavities.size(), [&](std::size_t i) { candidates[i] = fit_round(cavities[i], walls); });

  std::ranges::sort(candidates, std::greater(), [](const Candidate& one) { return one.support.score; });
  for (const auto& [shell, support] : candidates) {
    const Ventricle found{
        .centre_mm = moved(shell.equator_mm, (shell.depth_mm + support.base_mm) / 2, shell.axis),
        .axis = shell.axis,
        .radius_mm = shell.radius_mm,
        .length_mm = shell.depth_mm - support.base_mm};
    const bool holds_point = !inside_mm || distance_mm(found.centre_mm, *inside_mm) < found.length_mm / 2;
    if (is_beyond_noise(support) && holds_point) return found;
  }
  return std::nullopt;
}

}  // namespace

double Ventricle::left_deg() const {
  return std::atan2(axis[0], -axis[1]) / degree;
}

double Ventricle::down_deg() const {
  return std::atan2(-axis[2], std::hypot(axis[0], axis[1])) / degree;
}

std::optional<Ventricle> find_ventricle(Backend& backend, const Image& image,
                                        const std::optional<Vec3>& inside_mm) {
  // The less it is smoothed, the more of a small cavity is left. An unfiltered FBP needs more.
  for (const double fwhm_mm : {6, 12}) {
    if (const auto found = find_among(find_walls(backend, image, fwhm_mm), inside_mm)) return found;
  }
  return std::nullopt;
}

float wall_peak(const Image& image, const Ventricle& ventricle) {
  constexpr double half_wall_mm = 6, voxel_mm = 3;
  const double reach_mm = ventricle.radius_mm + half_wall_mm;
  const auto voxels = [](double mm) { return static_cast<int>(mm / voxel_mm); };
  const Grid upper_half = turned(
      Grid::centred({voxels(2 * reach_mm), voxels(reach_mm), voxels(ventricle.length_mm + 2 * half_wall_mm)},
                    {voxel_mm, voxel_mm, voxel_mm}, {0, -reach_mm / 2, 0}),
      short_axes(ventricle.axis), ventricle.centre_mm);
  return std::ranges::max(reslice(image, upper_half).values);
}

std::string describe(const Ventricle& ventricle) {
  const double left = ventricle.left_deg(), down = ventricle.down_deg();
  return fmt::format("the apex points {:.0f} degrees to the {} of the front and {:.0f} degrees {}",
                     std::abs(left), left < 0 ? "right" : "left", std::abs(down), down < 0 ? "up" : "down");
}

}  // namespace photopeak
