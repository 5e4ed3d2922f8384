#include "recon/algorithms/regions/local_projection.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "recon/algorithms/solver.hpp"
#include "recon/core/vec3.hpp"
#include "recon/cpu/backend.hpp"
#include "tests/support/studies.hpp"

namespace photopeak {
namespace {

Image to_image(const Region& region, const Grid& grid) {
  Image image = Image::zeros(grid);
  for (const Region::Run& run : region.runs)
    std::fill_n(&image.at(run.x, run.y, run.z), run.length, run.share);
  return image;
}

/// A lesion in an organ, and a cold sphere beside them, in a warm body.
class PartialVolume : public testing::Test {
 protected:
  PartialVolume() {
    model.response = GaussianResponse{2.5, 0.03};
    const auto paint = [&](const Region& region, float value) {
      const Image shares = to_image(region, grid);
      for (std::size_t i = 0; i < truth.size(); ++i) truth[i] = std::lerp(truth[i], value, shares.values[i]);
    };
    paint(sphere({0, 0, 0}, 140), 0.5);
    paint(organ, 2);
    paint(lesion, 10);
    paint(cold, 0);
  }

  [[nodiscard]] Region sphere(const Vec3& offset_mm, double diameter_mm) const {
    return sphere_region(grid, {moved(grid.centre_mm(), 1, offset_mm), diameter_mm}, "");
  }

  [[nodiscard]] double total_in(const Region& region, std::span<const float> values) const {
    return test::dot(to_image(region, grid).values, values);
  }

  CorrectedTotals correct(std::vector<Region> regions, std::vector<float> counts) {
    const Measurement measurement{std::move(counts)};
    Solver solver(*backend, {{model}, {measurement}}, {.subsets = 8});
    for (int i = 0; i < 8; ++i) solver.iterate();
    image = solver.image();
    const auto project_box = [&](const Image& box) {
      Image whole = Image::zeros(grid);
      const auto [x, y, z] = grid.voxel_at(box.grid.origin_mm);
      for (int k = 0; k < box.grid.size[2]; ++k) {
        for (int j = 0; j < box.grid.size[1]; ++j) {
          std::copy_n(&box.values[box.grid.index(0, j, k)], box.grid.size[0],
                      &whole.at(std::lround(x), std::lround(y) + j, std::lround(z) + k));
        }
      }
      return solver.system().project(whole.values, {});
    };
    return correct_partial_volume(*backend, {grid, std::move(regions)},
                                  {image, measurement, project_box(image), project_box, 12});
  }

  std::shared_ptr<Backend> backend = cpu::make_backend(1);
  SpectModel model = test::full_model(40, 32, 32);
  Grid grid = model.grid;
  Region organ = sphere({-18, 8, 5}, 70);
  Region lesion = sphere({-24, 4, 12}, 22);
  Region cold = sphere({40, -15, -10}, 30);
  std::vector<float> truth = std::vector<float>(grid.voxels());
  Image image;
};

TEST_F(PartialVolume, UndoesSpillInAndOutOfRegionsThatOverlap) {
  const CorrectedTotals totals =
      correct({organ, lesion, cold, Region{}, lesion}, project(*backend, model, truth));
  EXPECT_LT(total_in(lesion, image.values), 0.9 * total_in(lesion, truth));
  // The truth's voxels at a surface are a mixture of both sides, and the region has only its own side.
  const double lesion_total = 10 * lesion.voxels();
  EXPECT_NEAR(totals[1].value().total / lesion_total, 1, 0.03);
  EXPECT_NEAR(totals[0].value().total / (lesion_total + 2 * (organ.voxels() - lesion.voxels())), 1, 0.02);
  EXPECT_NEAR(totals[2].value().total, 0, total_in(cold, image.values) / 3);
  EXPECT_FALSE(totals[3]);
  EXPECT_NEAR(totals[4].value().total / totals[1].value().total, 1, 1e-4);
}

TEST_F(PartialVolume, KeepsTheTotalOfARegionThatIsNotUniform) {
  const CorrectedTotals totals = correct({organ}, project(*backend, model, truth));
  EXPECT_NEAR(totals[0].value().total / (8 * lesion.voxels() + 2 * organ.voxels()), 1, 0.03);
  const Region all = sphere({}, 1000);
  EXPECT_NEAR(correct({all}, project(*backend, model, truth))[0].value().total / total_in(all, truth), 1,
              0.01);
}

TEST_F(PartialVolume, AllowsForAResponseThatIsTooWide) {
  const std::vector<float> counts = project(*backend, model, truth);
  model.response = GaussianResponse{2.8, 0.034};
  EXPECT_NEAR(correct({organ, lesion}, counts)[1].value().total / (10 * lesion.voxels()), 1, 0.05);
}

TEST_F(PartialVolume, HasErrorBarsAsWideAsTheSpreadOfRepeatedScans) {
  // With so many counts, the doubt about the blur is not what widens the bar.
  for (float& value : truth) value *= 30;
  const std::vector<float> means = project(*backend, model, truth);
  constexpr int scans = 24;
  double sum = 0;
  double squares = 0;
  double bars = 0;
  for (int seed = 0; seed < scans; ++seed) {
    const auto [total, deviation] = correct({lesion}, test::poisson_counts(means, seed))[0].value();
    sum += total, squares += total * total, bars += deviation / scans;
  }
  const double spread = std::sqrt((squares - sum * sum / scans) / (scans - 1));
  RecordProperty("bar_over_spread", std::to_string(bars / spread));
  // The spread is known to 15%.
  EXPECT_GT(bars / spread, 0.8);
  EXPECT_LT(bars / spread, 1.6);
}

}  // namespace
}  // namespace photopeak
