#include "recon/algorithms/regions/sphere_ring.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "recon/core/sequences.hpp"
#include "recon/core/vec3.hpp"

namespace photopeak {
namespace {

using std::numbers::pi;

/// Steps along each coordinate in turn while that raises the score, with ever shorter steps in millimetres.
template <std::size_t Size, class Score>
std::array<double, Size> climb(std::array<double, Size> at, Score score) {
  double best = score(at);
  for (const double step : {2.0, 1.0, 0.5, 0.25, 0.125}) {
    for (bool rose = true; rose;) {
      rose = false;
      for (std::size_t move = 0; move < 2 * Size; ++move) {
        std::array<double, Size> trial = at;
        trial[move / 2] += move % 2 == 0 ? step : -step;
        const double value = score(trial);
        if (!(value > best)) continue;
        best = value;
        at = trial;
        rose = true;
      }
    }
  }
  return at;
}

/// The middle of the fullest of the blocks of about 16 mm that tile the image.
Vec3 brightest_block(const Image& image) {
  const Grid& grid = image.grid;
  Grid blocks = grid;
  std::array<int, 3> side{};
  for (int axis = 0; axis < 3; ++axis) {
    side[axis] =
        static_cast<int>(std::clamp<double>(std::round(16 / grid.spacing_mm[axis]), 1, grid.size[axis]));
    blocks.size[axis] = (grid.size[axis] - 1) / side[axis] + 1;
  }
  std::vector<double> sums(blocks.voxels());
  for (int z = 0; z < grid.size[2]; ++z) {
    for (int y = 0; y < grid.size[1]; ++y) {
      double* row = &sums[blocks.index(0, y / side[1], z / side[2])];
      for (int x = 0; x < grid.size[0]; ++x) row[x / side[0]] += image.at(x, y, z);
    }
  }
  auto rest = std::ranges::max_element(sums) - sums.begin();
  Vec3 voxel{};
  for (int axis = 0; axis < 3; rest /= blocks.size[axis++])
    voxel[axis] = (static_cast<double>(rest % blocks.size[axis]) + 0.5) * side[axis] - 0.5;
  return grid.position_mm(voxel);
}

}  // namespace

Vec3 SphereRing::point(double angle, double distance_mm) const {
  return moved(centre_mm, distance_mm, {std::cos(angle), std::sin(angle), 0});
}

Vec3 SphereRing::place(int number) const {
  return point(turn + number * pi / 3, radius_mm);
}

double level_at(const Image& image, const Vec3& point_mm, double sigma_mm) {
  const Grid& grid = image.grid;
  const Vec3 voxel = grid.voxel_at(point_mm);
  std::array<int, 3> first{};
  std::array<std::vector<double>, 3> weights;
  for (int axis = 0; axis < 3; ++axis) {
    const double sigma = std::max(sigma_mm / grid.spacing_mm[axis], 0.7);
    const auto within = [&](double i) { return static_cast<int>(std::clamp<double>(i, 0, grid.size[axis])); };
    first[axis] = within(voxel[axis] - 4 * sigma);
    for (int i = first[axis]; i < within(voxel[axis] + 4 * sigma + 2); ++i)
      weights[axis].push_back(std::exp(-std::pow((i - voxel[axis]) / sigma, 2) / 2) /
                              (sigma * std::sqrt(2 * pi)));
  }
  double level = 0;
  for (int k = 0; k < std::ssize(weights[2]); ++k) {
    for (int j = 0; j < std::ssize(weights[1]); ++j) {
      const float* row = image.values.data() + grid.index(first[0], first[1] + j, first[2] + k);
      level +=
          weights[2][k] * weights[1][j] * std::inner_product(weights[0].begin(), weights[0].end(), row, 0.0);
    }
  }
  return level;
}

Vec3 brightest_near(const Image& image, const Vec3& point_mm, double sigma_mm) {
  return climb(point_mm, [&](const Vec3& at) { return level_at(image, at, sigma_mm); });
}

SphereRing find_sphere_ring(const Image& image) {
  constexpr double sigma_mm = 9;
  const auto brightness = [&](const SphereRing& ring) {
    double sum = 0;
    for (int number = 0; number < 6; ++number) sum += level_at(image, ring.place(number), sigma_mm);
    return sum;
  };
  const SphereRing around_brightest{brightest_near(image, brightest_block(image), sigma_mm)};
  std::vector<SphereRing> rings;
  for (int degrees = 0; degrees < 360; degrees += 5)
    rings.push_back({around_brightest.point(degrees * degree, -SphereRing::radius_mm), degrees * degree});
  const std::vector<double> scores = mapped(rings, brightness);
  const SphereRing rough = rings[std::ranges::max_element(scores) - scores.begin()];
  const auto adjusted = [&](const std::array<double, 4>& mm) {
    return SphereRing{moved(rough.centre_mm, 1, {mm[0], mm[1], mm[2]}),
                      rough.turn + mm[3] / SphereRing::radius_mm};
  };
  return adjusted(climb(std::array<double, 4>{}, [&](const auto& mm) { return brightness(adjusted(mm)); }));
}

}  // namespace photopeak
