#include "recon/algorithms/regions/nema.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "recon/algorithms/regions/sphere_ring.hpp"
#include "recon/core/error.hpp"
#include "recon/core/sequences.hpp"
#include "recon/core/vec3.hpp"

namespace photopeak {
namespace {

using std::numbers::pi;

constexpr double clearance_mm = 15;  // Between a background circle and the wall or a sphere.
constexpr double largest_radius_mm = nema_diameters_mm.back() / 2;
constexpr double ranking_sigma_mm = 7;
constexpr int directions = 72;

/// Over an axial circle on the slice nearest to its centre. A voxel that its rim cuts counts in part.
double circle_mean(const Image& image, const Vec3& centre_mm, double diameter_mm) {
  constexpr int points = 1000;
  constexpr double golden_angle = 2 * pi * (2 - std::numbers::phi);
  double sum = 0;
  for (int i = 0; i < points; ++i) {
    const double radius_mm = diameter_mm / 2 * std::sqrt((i + 0.5) / points);
    const Vec3 voxel = image.grid.voxel_at(SphereRing{centre_mm}.point(i * golden_angle, radius_mm));
    const auto nearest = [&](int axis) {
      const double index = std::round(voxel[axis]);
      if (index < 0 || index >= image.grid.size[axis])
        throw Error("the image holds only part of the NEMA phantom");
      return static_cast<int>(index);
    };
    sum += image.at(nearest(0), nearest(1), nearest(2));
  }
  return sum / points;
}

/// Between the spheres and the wall.
struct Surroundings {
  double level = 0;
  double noise = 0;  ///< Of a level that is found with `ranking_sigma_mm`.

  Surroundings(const Image& image, const SphereRing& ring) {
    std::vector<double> levels(directions);
    for (int i = 0; i < directions; ++i)
      levels[i] = level_at(image, ring.point(2 * pi * i / directions, 94), ranking_sigma_mm);
    level = quantile(levels, 0.5);
    for (double& value : levels) value = std::abs(value - level);
    noise = 1.48 * quantile(levels, 0.5);
  }
};

/// The ring's places from the smallest sphere to the largest, going by their brightness.
std::array<int, 6> order_by_size(const std::array<double, 6>& levels, double noise) {
  std::array<int, 6> order{0, 1, 2, 3, 4, 5};
  std::ranges::sort(order, {}, [&](int place) { return levels[place]; });
  // Noise may swap the two smallest. If the others go round in order, these are taken to follow them.
  const auto step = [&](int to, int from) { return (order[to] - order[from] + 6) % 6; };
  const int sense = step(5, 4);
  const bool regular = step(4, 3) == sense && step(3, 2) == sense && step(2, 0) == sense;
  if (regular && levels[order[1]] - levels[order[0]] < 2 * noise) std::swap(order[0], order[1]);
  return order;
}

/// Twelve places that keep their distance from the wall and from the spheres, spread along the wall.
std::vector<Vec3> background_places(const Image& image, const SphereRing& ring, double level,
                                    const std::array<NemaSphere, 6>& spheres) {
  std::vector<Vec3> clear;
  for (int i = 0; i < directions; ++i) {
    const double angle = 2 * pi * i / directions;
    int wall_mm = 90;
    while (wall_mm < 200 && level_at(image, ring.point(angle, wall_mm), 5) > level / 2) wall_mm += 2;
    const Vec3 place = ring.point(angle, wall_mm - 1 - clearance_mm - largest_radius_mm);
    const auto too_near = [&](const NemaSphere& found) {
      return distance_mm(place, found.sphere.centre_mm) <
             found.sphere.diameter_mm / 2 + clearance_mm + largest_radius_mm;
    };
    if (std::ranges::none_of(spheres, too_near)) clear.push_back(place);
  }
  constexpr std::size_t wanted = 12;
  if (clear.size() < wanted) throw Error("the phantom has no room for NEMA's twelve background circles");
  std::vector<Vec3> places(wanted);
  for (std::size_t i = 0; i < wanted; ++i) places[i] = clear[i * clear.size() / wanted];
  return places;
}

NemaBackground measure_background(const Image& image, std::span<const Vec3> places, double diameter_mm) {
  std::vector<double> means;
  for (const double z_mm : {-20, -10, 0, 10, 20}) {
    for (const Vec3& place : places)
      means.push_back(circle_mean(image, moved(place, z_mm, {0, 0, 1}), diameter_mm));
  }
  return {average(means), sample_deviation(means)};
}

}  // namespace

std::array<NemaSphere, 6> measure_nema(const Image& image) {
  const SphereRing ring = find_sphere_ring(image);
  const Surroundings around(image, ring);
  std::array<double, 6> levels{};
  for (int place = 0; place < 6; ++place)
    levels[place] = level_at(image, ring.place(place), ranking_sigma_mm);
  const std::array<int, 6> order = order_by_size(levels, around.noise);

  std::array<NemaSphere, 6> spheres;
  Regions regions{.grid = image.grid};
  for (std::size_t i = 0; i < 6; ++i) {
    // Stems bend and phantoms tilt, so a sphere that stands out of the noise gives its own centre.
    const Vec3 nominal = ring.place(order[i]);
    const bool distinct = levels[order[i]] > around.level + 3 * around.noise;
    const Vec3 own =
        distinct ? brightest_near(image, nominal, std::max(6.0, nema_diameters_mm[i] / 3)) : nominal;
    const bool found = distinct && distance_mm(own, nominal) < 6;
    if (!found && i >= 3) throw Error("it does not show the NEMA phantom's ring of six hot spheres");
    spheres[i].sphere = {found ? own : nominal, nema_diameters_mm[i]};
    spheres[i].circle_mean = circle_mean(image, spheres[i].sphere.centre_mm, nema_diameters_mm[i]);
    regions.members.push_back(sphere_region(image.grid, spheres[i].sphere, {}));
  }
  const std::vector<RegionStatistics> statistics = measure(regions, image.values);
  for (std::size_t i = 0; i < 6; ++i) spheres[i].statistics = statistics[i];

  if (around.level < 0.02 * levels[order.back()]) return spheres;
  const std::vector<Vec3> places = background_places(image, ring, around.level, spheres);
  for (NemaSphere& found : spheres)
    found.background = measure_background(image, places, found.sphere.diameter_mm);
  return spheres;
}

}  // namespace photopeak
