#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "recon/scatter/body.hpp"
#include "recon/scatter/cells.hpp"
#include "recon/scatter/transport.hpp"

namespace photopeak::scatter {
namespace {

TEST(QuickMath, AgreesWithTheLibrary) {
  for (std::uint32_t i = 0; i < 10000; ++i) {
    const auto [u, v] = uniforms(7, i);
    ASSERT_NEAR(quick_log(u), std::log(u), 2e-5);
    ASSERT_NEAR(quick_decay(u / 2), std::exp(-u / 2), 2e-3);
    ASSERT_NEAR(around_circle(v).cosine, std::cos(2 * std::numbers::pi * (v - 0.5)), 1e-4);
    ASSERT_NEAR(around_circle(v).sine, std::sin(2 * std::numbers::pi * (v - 0.5)), 1e-4);
  }
}

TEST(Direction, TurnsByTheGivenAngle) {
  Direction direction{0, 0, -1};
  for (std::uint32_t i = 0; i < 200; ++i) {
    const auto [u, v] = uniforms(3, i);
    const Direction turned = direction.turned(2 * u - 1, around_circle(v).cosine, around_circle(v).sine);
    ASSERT_NEAR(turned.x * direction.x + turned.y * direction.y + turned.z * direction.z, 2 * u - 1, 1e-3);
    ASSERT_NEAR(std::hypot(turned.x, turned.y, turned.z), 1, 1e-3);
    direction = turned;
  }
}

TEST(Body, IsWaterAndAirUpToWaterAndThenBone) {
  // NIST's values at 150 keV: 0.1505 /cm for water, and 0.2842 for cortical bone.
  Image mu = Image::zeros(Grid::centred({2, 2, 3}, {9, 9, 9}));
  mu.at(1, 0, 0) = 0.3F * 0.1505F;
  mu.at(1, 0, 1) = (0.1505F + 0.2842F) / 2;
  mu.at(1, 0, 2) = 40;
  const Body body = make_body(mu, 150, 2);
  EXPECT_EQ(body.columns, (std::vector{0, 1, 0, 0}));
  EXPECT_NEAR(body.water[3], 0.3, 0.002);
  EXPECT_NEAR(body.water[4], 0.5, 0.005);
  EXPECT_NEAR(body.bone[4], 0.5, 0.005);
  EXPECT_EQ(body.most_bone, 2);
  EXPECT_EQ(body.matter[7], body.matter[9]);
  EXPECT_EQ(body.places[8], -1);
}

TEST(Cells, KeepAPointsPlaceAndCountsOnADetectorOfOddSize) {
  const CameraGeometry camera{.detector = {191, 50, 2, 3},
                              .poses = {{.centre_mm = {5, 6, 7}, .lateral_shift_mm = 3}}};
  const Cells cells(camera, grid_matching(camera.detector));
  std::vector<float> counts(camera.detector.pixels());
  for (int row = 20; row < 22; ++row) std::fill_n(&counts[row * 191 + 60], 3, 2);
  counts[20 * 191 + 60] = not_measured;
  const std::vector<float> again = cells.refine(cells.bin(counts));
  double column = 0;
  for (std::size_t i = 0; i < again.size(); ++i) column += again[i] * static_cast<double>(i % 191) / 12;
  EXPECT_NEAR(std::reduce(again.begin(), again.end()), 12, 1e-4);
  EXPECT_NEAR(column, 61, 1e-3);

  const SpectModel model = cells.model({grid_matching(camera.detector, {5, 6, 7})});
  EXPECT_NEAR(3 * model.views[0].axis_column + 1, 95 + 1.5, 1e-6);
  EXPECT_EQ(model.views[0].first_slice_row, 0);
  EXPECT_EQ(model.grid.size, (std::array{64, 64, 25}));
}

}  // namespace
}  // namespace photopeak::scatter
