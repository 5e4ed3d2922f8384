// Against Geant4 11.4 and SIMIND 7.0.3. docs/validation.md describes their simulations.
#include "recon/simulation/point_source.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "recon/camera/detection.hpp"
#include "recon/camera/efficiency.hpp"
#include "tests/support/refusal.hpp"

namespace photopeak::test {
namespace {

constexpr std::array<double, 2> geant4_detector_mm{540, 400};

struct Band {
  double lower_kev;
  double upper_kev;
  double cps_per_mbq;
};

/// A point at 100 mm.
struct Geant4Case {
  const char* name;
  Camera camera;
  std::vector<PhotonLine> lines;
  EnergyRange window;
  double cps_per_mbq;
  std::array<double, route_count> shares;
  double fwhm_mm;
  std::array<double, 4> within;  ///< The share within 20, 50, 100 and 200 mm.
  std::vector<Band> spectrum;
};

std::vector<Geant4Case> geant4_cases() {
  // clang-format off
  return {
    {"Technetium", {1.5, 35, 0.2},
     {{140.511, 0.885}},
     {126.45, 154.55}, 77.55, {0.919, 0.043, 0.015, 0.000, 0.023}, 7.11, {0.993, 0.997, 0.999, 1.000},
     {{60, 90, 6.24}, {90, 110, 2.43}, {110, 130, 4.71}}},
    {"Lutetium", {3, 58, 1.05},
     {{54.612, 0.0159}, {55.791, 0.0278}, {63.2, 0.00917}, {65, 0.00245}, {71.642, 0.001726},
      {112.95, 0.062}, {136.725, 0.00047}, {208.366, 0.1038}, {249.674, 0.002012}, {321.316, 0.00216}},
     {187.2, 228.8}, 6.215, {0.889, 0.064, 0.012, 0.002, 0.033}, 9.47, {0.990, 0.997, 0.999, 1.000},
     {{60, 90, 2.5}, {100, 130, 6.62}, {130, 160, 0.411}, {160, 190, 0.277}, {230, 260, 0.0972}}},
    {"Iodine131", {4, 66, 1.8},
     {{284.305, 0.0614}, {364.489, 0.812}, {636.989, 0.0712}, {722.911, 0.01786}},
     {328.05, 400.95}, 42.33, {0.470, 0.214, 0.010, 0.031, 0.275}, 13.1, {0.646, 0.749, 0.869, 0.982},
     {{60, 90, 19.5}, {140, 200, 41.1}, {290, 330, 9.42}, {400, 440, 6.61}, {600, 680, 17.1}}}};
  // clang-format on
}

class Geant4Point : public testing::TestWithParam<Geant4Case> {};

TEST_P(Geant4Point, HasItsSensitivitySharesAndWidth) {
  const Geant4Case& known = GetParam();
  const PointFigures found =
      PointSource(known.camera, known.lines, {.ranges = {known.window}}, {.batches = 60})
          .figures(100, geant4_detector_mm);
  EXPECT_NEAR(found.cps_per_mbq / known.cps_per_mbq, 1, 0.04);
  for (int route = 0; route < route_count; ++route)
    EXPECT_NEAR(found.shares[route], known.shares[route], 0.02);
  EXPECT_NEAR(found.fwhm_mm / known.fwhm_mm, 1, 0.05);
}

TEST_P(Geant4Point, IsReproducedByTheCoreAndHalos) {
  const Geant4Case& known = GetParam();
  std::vector<EnergyWindow> windows{{.ranges = {known.window}}};
  for (const Band& band : known.spectrum) windows.push_back({.ranges = {{band.lower_kev, band.upper_kev}}});
  std::vector<double> lines_kev;
  lines_kev.reserve(known.lines.size());
  for (const PhotonLine& line : known.lines) lines_kev.push_back(line.energy_kev);
  const CameraResponse response(known.camera, CameraModel::full, windows, lines_kev);

  const auto cps_per_mbq = [&](int window, const auto& share_of_halo) {
    double sum = 0;
    for (const auto& [kev, yield] : known.lines) {
      const Detection detection = response.at(kev, window, 100);
      sum += 1e6 * yield * detection.core;
      for (std::size_t i = 0; i < halo_sigmas_mm.size(); ++i)
        sum += 1e6 * yield * detection.halos[i] * share_of_halo(std::numbers::sqrt2 * halo_sigmas_mm[i]);
    }
    return sum;
  };
  const auto on_detector = [](double width_mm) {
    return std::erf(geant4_detector_mm[0] / 2 / width_mm) * std::erf(geant4_detector_mm[1] / 2 / width_mm);
  };
  const double total = cps_per_mbq(0, on_detector);
  EXPECT_NEAR(total / known.cps_per_mbq, 1, 0.03);
  for (int i = 0; const double radius_mm : {20, 50, 100, 200}) {
    const auto in_circle = [&](double width_mm) { return -std::expm1(-std::pow(radius_mm / width_mm, 2)); };
    EXPECT_NEAR(cps_per_mbq(0, in_circle) / total, known.within[i++], 0.015) << radius_mm << " mm";
  }
  for (int window = 1; const Band& band : known.spectrum)
    EXPECT_NEAR(cps_per_mbq(window++, on_detector) / band.cps_per_mbq, 1, 0.12) << band.lower_kev << " keV";
}

INSTANTIATE_TEST_SUITE_P(, Geant4Point, testing::ValuesIn(geant4_cases()),
                         [](const auto& each) { return each.param.name; });

TEST(SimindPoint, OfIodine123HasItsSensitivityAndShares) {
  struct Known {
    Camera camera;
    double cps_per_mbq;
    double geometric;
    double penetration;
  };
  for (const Known& known :
       {Known{{1.11, 24.05, 0.16}, 160.3, 0.412, 0.410}, Known{{2.94, 40.64, 1.14}, 123.4, 0.885, 0.068}}) {
    const PointFigures found =
        PointSource(known.camera, find_nuclide("I-123")->emissions, {.ranges = {{147, 171}}}, {.batches = 40})
            .figures(150, {591, 445});
    EXPECT_NEAR(found.cps_per_mbq / known.cps_per_mbq, 1, 0.10);
    EXPECT_NEAR(found.collimator_shares[static_cast<int>(Route::geometric)], known.geometric, 0.03);
    EXPECT_NEAR(found.collimator_shares[static_cast<int>(Route::penetration)], known.penetration, 0.03);
  }
}

TEST(PointSource, ShowsTheSeptalStar) {
  const Camera hegp{4, 66, 1.8};
  const PointSource source(hegp, std::array{PhotonLine{364.5, 1}}, {.ranges = {{328, 401}}}, {.batches = 20});
  const MeasuredResponse stack = source.stack();
  ASSERT_EQ(stack.distances_mm[3], 100);
  const std::span image =
      std::span(stack.kernels)
          .subspan(std::size_t{3} * stack.rows * stack.columns, std::size_t{1} * stack.rows * stack.columns);
  EXPECT_NEAR(std::reduce(image.begin(), image.end(), 0.0) / source.figures(100, {481.5, 481.5}).cps_per_mbq,
              1, 1e-3);
  // Rays that cross the flats squarely meet the least lead, and two flats face along the columns.
  double across_flats = 0;
  double towards_corner = 0;
  for (int along = 25; along < 60; ++along) {
    for (int aside = -2; aside <= 2; ++aside) {
      across_flats += image[image.size() / 2 + along + std::ptrdiff_t{aside} * stack.columns];
      towards_corner += image[image.size() / 2 + aside + std::ptrdiff_t{along} * stack.columns];
    }
  }
  EXPECT_GT(across_flats, 3 * towards_corner);
}

TEST(PointSource, BehindOpaqueSeptaPassesWhatTheHolesDo) {
  const Camera camera{.hole_mm = 3, .length_mm = 58, .crystal_mm = 100};
  const std::array lines{PhotonLine{208, 1}};
  const PointFigures found =
      PointSource(camera, lines, {.ranges = {{1, 400}}}, {.batches = 30}).figures(100, {2000, 2000});
  EXPECT_NEAR(found.cps_per_mbq / (1e6 * hole_efficiency(camera)), 1, 0.025);
  EXPECT_DOUBLE_EQ(found.collimator_shares[static_cast<int>(Route::geometric)], 1);
  EXPECT_REFUSED(PointSource(camera, lines, {.ranges = {{400, 500}}}, {}), "400.0-500.0 keV");
  EXPECT_REFUSED(PointSource({0.1, 300, 0.01}, lines, {.ranges = {{1, 400}}}, {}), "200 times as long");
}

}  // namespace
}  // namespace photopeak::test
