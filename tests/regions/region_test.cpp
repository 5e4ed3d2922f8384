#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "recon/algorithms/regions/statistics.hpp"
#include "recon/core/error.hpp"
#include "recon/core/vec3.hpp"

namespace photopeak {
namespace {

using std::numbers::pi;

Grid plain_grid() {
  return Grid::centred({40, 36, 30}, {4, 4, 5}, {10, -20, 30});
}

/// Turned about z and then tilted.
Grid oblique_grid() {
  Grid grid{.size = {60, 60, 60}, .spacing_mm = {3, 4, 3.5}};
  grid.axes = {{{0.6, 0.8, 0}, {-0.64, 0.48, 0.6}, {0.48, -0.36, 0.8}}};
  grid.origin_mm = moved(plain_grid().centre_mm(), -1, grid.centre_mm());
  return grid;
}

/// Its first index runs along the patient.
Grid sideways_grid() {
  Grid grid{.size = {50, 50, 50}, .spacing_mm = {3, 4, 3.5}};
  grid.axes = {{{0, 0, -1}, {1, 0, 0}, {0, 1, 0}}};
  grid.origin_mm = moved(plain_grid().centre_mm(), -1, grid.centre_mm());
  return grid;
}

/// The mean of this over any solid is its value at the centroid.
double ramp(const Vec3& point) {
  return 500 + dot(point, {1, 2, -3});
}

template <class Function>
Image sampled(const Grid& grid, Function function) {
  Image image = Image::zeros(grid);
  for (int z = 0; z < grid.size[2]; ++z) {
    for (int y = 0; y < grid.size[1]; ++y) {
      for (int x = 0; x < grid.size[0]; ++x)
        image.at(x, y, z) = static_cast<float>(function(grid.position_mm({1.0 * x, 1.0 * y, 1.0 * z})));
    }
  }
  return image;
}

std::vector<RegionStatistics> on_ramp(const Regions& regions) {
  return measure(regions, sampled(regions.grid, ramp).values);
}

Contour rectangle(double left, double front, double width, double depth, double z) {
  return {
      {left, front, z}, {left + width, front, z}, {left + width, front + depth, z}, {left, front + depth, z}};
}

TEST(Regions, ASphereHasItsVolumeAndCentreOnAnyGrid) {
  const Vec3 centre{21.3, -8.9, 17.7};
  for (const Grid& grid : {plain_grid(), oblique_grid(), sideways_grid()}) {
    for (const double diameter : {10.0, 37.0, 80.0}) {
      const RegionStatistics found = on_ramp({grid, {sphere_region(grid, {centre, diameter}, "s")}})[0];
      EXPECT_NEAR(found.volume_ml / (pi / 6000 * std::pow(diameter, 3)), 1, 0.002);
      EXPECT_NEAR(found.mean, ramp(centre), 0.3);
      EXPECT_NEAR(found.total * grid.voxel_ml(), found.mean * found.volume_ml, 1e-6);
    }
  }
}

TEST(Regions, ThePeakIsTheHottestMillilitre) {
  Image image = Image::zeros(Grid::centred({40, 40, 30}, {2, 2, 2.5}));
  image.at(5, 6, 7) = 100;  // 1 in a millilitre.
  const Regions all{image.grid, {whole_region(image.grid, "all")}};
  EXPECT_NEAR(measure(all, image.values)[0].peak, 1, 0.003);

  // A broad, cooler spot in a corner wins, though most of its sphere is outside the image.
  for (int i = 0; i < 125; ++i) image.at(39 - i % 5, 39 - i / 5 % 5, 29 - i / 25) = 3;
  const RegionStatistics found = measure(all, image.values)[0];
  EXPECT_NEAR(found.peak, 3, 1e-5);
  EXPECT_EQ(found.maximum, 100);
  EXPECT_EQ(found.total, 475);
}

TEST(Regions, ARegionOffTheGridIsEmpty) {
  const Grid grid = plain_grid();
  const RegionStatistics found = on_ramp({grid, {sphere_region(grid, {{1e12, 0, 0}, 20}, "far")}})[0];
  EXPECT_EQ(found.volume_ml, 0);
  EXPECT_EQ(found.peak, 0);
}

TEST(Regions, LabelsKeepTheirVolumeAndPlaceOnAnyGrid) {
  Image labels = Image::zeros({.size = {50, 40, 20}, .spacing_mm = {1.3, 0.9, 3}, .origin_mm = {40, -31, 2}});
  labels.grid.axes[0] = {-1, 0, 0};
  for (int i = 0; i < 20 * 30 * 10; ++i) {
    labels.at(3 + i % 20, 4 + i / 20 % 30, 5 + i / 600) = 7;
    labels.at(23 + i % 20, 4 + i / 20 % 30, 2 + i / 600) = 2;
  }
  for (const Grid& grid : {labels.grid, plain_grid(), sideways_grid(), oblique_grid()}) {
    const Regions regions = label_regions(grid, labels);
    ASSERT_EQ(regions.members.size(), 2);
    EXPECT_EQ(regions.members[1].name, "label 7");
    const auto found = on_ramp(regions);
    const double tolerance = grid == oblique_grid() ? 5e-3 : 1e-4;
    for (const auto& row : found) EXPECT_NEAR(row.volume_ml / (6000 * labels.grid.voxel_ml()), 1, tolerance);
    EXPECT_NEAR(found[0].mean, ramp(labels.grid.position_mm({32.5, 18.5, 6.5})), 0.5);
    EXPECT_NEAR(found[1].mean, ramp(labels.grid.position_mm({12.5, 18.5, 9.5})), 0.5);
  }
}

TEST(Regions, AnImageThatIsNoLabelImageIsRefused) {
  Image labels = Image::zeros(plain_grid());
  EXPECT_THROW(label_regions(plain_grid(), labels), Error);
  labels.at(1, 2, 3) = 0.5;
  EXPECT_THROW(label_regions(plain_grid(), labels), Error);
  for (std::size_t i = 0; i < labels.values.size(); ++i) labels.values[i] = static_cast<float>(i);
  EXPECT_THROW(label_regions(plain_grid(), labels), Error);
}

TEST(Regions, ContoursMakeSlabsWithHolesAndSeparatePieces) {
  Outline ring{.name = "ring"};
  for (const double z : {16.0, 10.0, 13.0, 19.0, 49.0, 52.0}) {
    ring.contours.push_back(rectangle(-11.3, -40.2, 50, 40, z));
    ring.contours.push_back(rectangle(0.5, -30, 20, 10, z));
  }
  const Outline single{"single", {rectangle(0, -30, 30, 20, 22)}};
  const Vec3 centroid{(13.7 * 2000 - 10.5 * 200) / 1800, (-20.2 * 2000 + 25 * 200) / 1800, 26.5};
  for (const Grid& grid : {plain_grid(), oblique_grid(), sideways_grid()}) {
    const auto found = on_ramp(outline_regions(grid, std::vector{ring, single}));
    EXPECT_NEAR(found[0].volume_ml / (1800 * 18e-3), 1, 0.02);
    EXPECT_NEAR(found[0].mean, ramp(centroid), 1);
    EXPECT_NEAR(found[1].volume_ml / (600 * 3e-3), 1, 0.02);
  }
}

TEST(Regions, ContoursThatAreNotParallelAreRefused) {
  const Outline crossed{"crossed", {rectangle(0, 0, 30, 20, 22), {{0, 0, 0}, {9, 0, 0}, {0, 0, 9}}}};
  EXPECT_THROW(outline_regions(plain_grid(), std::vector{crossed}), Error);
}

TEST(Regions, AThresholdKeepsTheVoxelsThatReachIt) {
  const Grid grid = Grid::centred({10, 10, 10}, {10, 10, 10});
  const Image image = sampled(grid, [](const Vec3& point) { return point[0]; });
  const Region part = part_above(whole_region(grid, "all"), grid, image.values, 25);
  const RegionStatistics found = measure({grid, {part}}, image.values)[0];
  EXPECT_EQ(found.volume_ml, 300);
  EXPECT_EQ(found.mean, 35);
  const Region::Run& row = part.runs[21];  // At y = 1 and z = 2.
  EXPECT_EQ(row.x, 7);
  EXPECT_EQ(row.share, 1);
}

TEST(Regions, ThoseThatLeaveTheGridOrItsMeasuredSlicesSayHowMuchIsLeft) {
  // The grid ends at z = 50, and its measured slices at -20. Caps of a half and a quarter of a sphere's
  // height hold 1/2 and 5/32 of its volume.
  const Grid grid = Grid::centred({12, 10, 10}, {10, 10, 10});
  Regions regions{
      grid,
      {sphere_region(grid, {{3, -4, 50}, 40}, "top"), sphere_region(grid, {{3, -4, -30}, 40}, "bottom"),
       sphere_region(grid, {{3, -4, -40}, 15}, "unseen")}};
  regions.keep_to_slices({false, false, false, true, true, true, true, true, true, true});
  EXPECT_NEAR(regions.members[0].measured_share, 0.5, 0.002);
  EXPECT_NEAR(regions.members[1].measured_share, 5.0 / 32, 0.002);
  EXPECT_EQ(regions.members[2].measured_share, 0);

  Image labels = Image::zeros({.size = {2, 1, 8}, .spacing_mm = {5, 5, 5}, .origin_mm = {0, 0, 22.5}});
  for (int z = 0; z < 8; ++z) labels.at(0, 0, z) = 1;
  labels.at(1, 0, 0) = 2;
  const Regions labelled = label_regions(grid, labels);
  EXPECT_NEAR(labelled.members[0].measured_share, 0.75, 1e-6);
  EXPECT_EQ(labelled.members[1].measured_share, 1);
}

TEST(Regions, UnmeasuredSlicesLowerNeitherTheMeanNorThePeak) {
  const Grid grid = Grid::centred({8, 8, 8}, {4, 4, 4});
  const Image image = sampled(grid, [](const Vec3& point) { return point[2] > 12 ? 7 : 0; });
  Regions regions{grid, {whole_region(grid, "all")}};
  regions.keep_to_slices({false, false, false, false, false, false, false, true});
  const RegionStatistics found = measure(regions, image.values)[0];
  EXPECT_NEAR(found.mean, 7, 1e-5);
  EXPECT_NEAR(found.peak, 7, 1e-5);
}

}  // namespace
}  // namespace photopeak
