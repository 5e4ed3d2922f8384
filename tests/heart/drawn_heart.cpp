#include "tests/heart/drawn_heart.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "recon/core/vec3.hpp"
#include "recon/cpu/backend.hpp"
#include "recon/imaging/filters.hpp"
#include "recon/prepare/resample.hpp"

namespace photopeak::test {
namespace {

class Draws {
 public:
  explicit Draws(int seed) : engine_(seed) { engine_.discard(8); }
  double between(double low, double high) { return std::lerp(low, high, engine_() / 4294967296.0); }
  /// Nearly Gaussian.
  double normal() { return between(-1, 1) + between(-1, 1) + between(-1, 1); }

 private:
  std::mt19937 engine_;
};

double squared(const Vec3& point, const Vec3& centre, const Vec3& radii) {
  double sum = 0;
  for (int i = 0; i < 3; ++i) sum += std::pow((point[i] - centre[i]) / radii[i], 2);
  return sum;
}

/// The ventricles, in coordinates that are lateral, anterior and towards the apex, from the centre.
struct Muscle {
  struct Defect {
    double angle, half_width, from_z, to_z, uptake;
  };
  double radius, length, half_wall, cap, flattening, right_uptake;
  bool is_cylinder;
  std::vector<Defect> defects;

  explicit Muscle(Draws& draws)
      : radius(draws.between(19, 40)),
        length(radius * draws.between(2.3, 3.1)),
        half_wall(draws.between(4, 6.5)),
        flattening(draws.between(0.94, 1.06)),
        right_uptake(draws.between(0.1, 0.4)),
        is_cylinder(draws.between(0, 3) < 1) {
    cap = is_cylinder ? radius : length * draws.between(0.65, 1);
    const double from_z = length * draws.between(-0.6, 0);
    defects.push_back({draws.between(-180, 180) * degree, draws.between(25, 60) * degree, from_z,
                       from_z + length * draws.between(0.4, 0.9), draws.between(0, 0.5)});
    if (draws.between(0, 3) < 1)
      defects.push_back({0, 4, length * draws.between(0.3, 0.42), length, draws.between(0, 0.5)});
  }

  [[nodiscard]] bool holds(const Vec3& at, double grown) const {
    const double equator = length / 2 - cap;
    return squared({at[0], at[1], is_cylinder ? std::max(at[2], equator) : at[2]}, {0, 0, equator},
                   {radius * flattening + grown, radius / flattening + grown, cap + grown}) < 1;
  }

  /// Negative outside the heart.
  [[nodiscard]] double uptake_at(const Vec3& at) const {
    // The septum ends sooner than the lateral wall.
    if (at[2] < -length / 2 - 0.15 * at[0]) return -1;
    if (holds(at, -half_wall)) return 0.08;
    if (holds(at, half_wall)) {
      for (const Defect& defect : defects) {
        const double off = std::abs(std::remainder(std::atan2(at[1], at[0]) - defect.angle, 360 * degree));
        if (off < defect.half_width && at[2] > defect.from_z && at[2] < defect.to_z) return defect.uptake;
      }
      return 1;
    }
    const double right =
        squared(at, {-0.8 * radius, 0, -length / 2}, {1.3 * radius, 1.1 * radius, 0.85 * length});
    return right > 0.7 && right < 1 ? right_uptake : -1;
  }
};

}  // namespace

DrawnHeart draw_heart(int seed, bool with_heart) {
  Draws draws(seed);
  const Muscle muscle(draws);
  const double left = draws.between(15, 75) * degree, down = draws.between(-5, 45) * degree;
  const Vec3 axis{std::sin(left) * std::cos(down), -std::cos(left) * std::cos(down), -std::sin(down)};
  const Vec3 lateral{std::cos(left), std::sin(left), 0}, anterior = cross(axis, lateral);
  const Vec3 centre{draws.between(10, 65), draws.between(-45, 0), draws.between(10, 55)};

  // The liver's dome and the bowel come within a centimetre or so of the inferior wall.
  const double floor_z = centre[2] - muscle.radius - muscle.half_wall - muscle.length * std::sin(down) / 4;
  const Vec3 liver{centre[0] - 65, centre[1] + 20, floor_z - draws.between(45, 65)};
  const Vec3 bladder{centre[0] - 70, centre[1] - 30, floor_z - 70};
  const Vec3 loop{centre[0] + draws.between(10, 40), centre[1] + draws.between(-10, 20),
                  floor_z - draws.between(22, 35)};
  const double liver_uptake = draws.between(1.2, 3), bowel_uptake = draws.between(1.5, 5);
  const double background = draws.between(0.05, 0.2), loop_radius = draws.between(22, 40);

  const auto uptake_at = [&](const Vec3& point) {
    const Vec3 offset = moved(point, -1, centre);
    if (with_heart && dot(offset, offset) < 100 * 100) {
      const double uptake =
          muscle.uptake_at({dot(offset, lateral), dot(offset, anterior), dot(offset, axis)});
      if (uptake >= 0) return uptake;
    }
    const Vec3 round = moved(point, -1, loop);
    const double off_loop = std::sqrt(round[0] * round[0] + round[1] * round[1]) - loop_radius;
    if (squared({off_loop, round[2] + 0.2 * round[0], 0}, {}, {11, 11, 1}) < 1) return bowel_uptake;
    if (squared(point, bladder, {15, 22, 15}) < 1) return 5.0;
    if (squared(point, liver, {85, 70, 60}) < 1) return liver_uptake;
    return squared({point[0], point[1], 0}, {}, {155, 112, 1}) < 1 ? background : 0;
  };
  Image fine = Image::zeros(Grid::centred({108, 80, 84}, {3, 3, 3}));
  for (int z = 0; z < fine.grid.size[2]; ++z) {
    for (int y = 0; y < fine.grid.size[1]; ++y) {
      for (int x = 0; x < fine.grid.size[0]; ++x) {
        const double uptake = uptake_at(moved(fine.grid.origin_mm, 3, {1.0 * x, 1.0 * y, 1.0 * z}));
        // After the blur, this leaves about 8% of noise in the wall.
        fine.at(x, y, z) = static_cast<float>(100 * (uptake + std::sqrt(uptake) * draws.normal()));
      }
    }
  }
  post_filter(*cpu::make_backend(1), fine, GaussianFilter{draws.between(10, 16)});
  const double voxel_mm = draws.between(3.3, 6.8);
  const auto count = [&](double mm) { return static_cast<int>(mm / voxel_mm); };
  return {resample(fine, Grid::centred({count(324), count(240), count(252)}, {voxel_mm, voxel_mm, voxel_mm})),
          {centre, axis, muscle.radius, muscle.length}};
}

double degrees_between(const Vec3& a, const Vec3& b) {
  return std::atan2(distance_mm(cross(a, b)), dot(a, b)) / degree;
}

}  // namespace photopeak::test
