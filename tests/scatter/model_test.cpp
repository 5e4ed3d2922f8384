#include "recon/scatter/model.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include "recon/prepare/geometry.hpp"
#include "tests/support/backends.hpp"

namespace photopeak::scatter {
namespace {

constexpr double line_kev = 364;
constexpr float water_per_cm = 0.1101F;  // NIST.
const Detector detector{24, 12, 10, 10};

/// A window that holds all scattered photons, and one for those that turned by 60 to 120 degrees.
Radiation radiation() {
  const std::vector<EnergyWindow> windows{{.ranges = {{100, 500}}}, {.ranges = {{176, 268}}}};
  // So thick a crystal stops every photon.
  const Camera camera{.hole_mm = 2, .length_mm = 40, .crystal_mm = 500};
  return {{{line_kev, 1}},
          windows,
          CameraResponse(camera, CameraModel::geometric, windows, std::array{line_kev})};
}

Scene empty_scene(std::initializer_list<double> angles_deg) {
  CameraGeometry camera{.detector = detector};
  for (const double angle : angles_deg) camera.poses.push_back({.angle_deg = angle, .radius_mm = 200});
  const Grid grid = grid_matching(detector);
  return {.cells = make_model(camera, grid, {std::vector<float>(grid.voxels())}),
          .mu_kev = line_kev,
          .decays_per_unit = 1 / radiation().primaries_per_decay(0)};
}

Scene block_of_water() {
  Scene scene = empty_scene({0, 77, 180, 290});
  for (int z = 0; z < 12; ++z) {
    for (int y = 5; y < 17; ++y)
      std::fill_n(&scene.cells.mu_per_cm[scene.cells.grid.index(3, y, z)], 16, water_per_cm);
  }
  return scene;
}

Image two_sources(const Grid& grid) {
  Image image = Image::zeros(grid);
  image.at(6, 8, 3) = 1000;
  image.at(15, 13, 7) = 300;
  return image;
}

std::vector<float> scatter_of(Backend& backend, const Scene& scene, const Image& image, Sample sample,
                              int window = 0) {
  const Wanted wanted{window, Wanted::Part::all_but_primaries};
  Model model(backend, scene, radiation(), {&wanted, 1});
  const Buffer<float> packed = backend.packed(image.values, backend.image_layout(image.grid));
  return backend.unpacked(model.project(packed, sample, {}).front(), model.counts_layout());
}

double sum_of_view(const std::vector<float>& counts, std::size_t view) {
  const auto first = counts.begin() + static_cast<std::ptrdiff_t>(view * detector.pixels());
  return std::reduce(first, first + static_cast<std::ptrdiff_t>(detector.pixels()), 0.0);
}

double distance(const std::vector<float>& a, const std::vector<float>& b) {
  const double squares = std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus(),
                                            [](double x, double y) { return (x - y) * (x - y); });
  return std::sqrt(squares / std::inner_product(a.begin(), a.end(), a.begin(), 0.0));
}

using ScatterModel = test::BackendTest;
TEST_ON_EVERY_BACKEND(ScatterModel);

// A thin cube of 20 mm lies 80 mm to the left of a source. Its n electrons scatter n (d sigma / d Omega) /
// r^2 of the counts that the source would give in air.
TEST_P(ScatterModel, ACubeScattersAsKleinAndNishinaSay) {
  Scene scene = empty_scene({0, 40, 270});
  const Grid& grid = scene.cells.grid;
  constexpr float density = 0.2F;
  Image source = Image::zeros(grid);
  for (int i = 0; i < 8; ++i) {
    scene.cells.mu_per_cm[grid.index(15 + i % 2, 11 + i / 2 % 2, 5 + i / 4)] = density * water_per_cm;
    source.at(7 + i % 2, 11 + i / 2 % 2, 5 + i / 4) = 1.0F / 8;
  }
  const auto expected = [&](double turn_deg) {
    const double cosine = std::cos(turn_deg * std::numbers::pi / 180);
    const double kept = 1 / (1 + line_kev / 511 * (1 - cosine));
    const double cm2_per_sr = 7.941e-26 / 2 * kept * kept * (kept + 1 / kept - 1 + cosine * cosine);
    const double electrons = 3.343e23 * density * 8;
    const double through = std::exp(-2 * density * 0.12);  // A centimetre in, and one out.
    return electrons * cm2_per_sr / 64 * through;
  };
  const Sample sample{3'000'000, 1};
  const std::vector<float> counts = scatter_of(backend(), scene, source, sample);
  EXPECT_NEAR(sum_of_view(counts, 0) / expected(90), 1, 0.09);
  EXPECT_NEAR(sum_of_view(counts, 1) / expected(50), 1, 0.09);
  EXPECT_NEAR(sum_of_view(counts, 2) / expected(180), 1, 0.09);
  // From behind the patient, the left is at the low columns.
  const auto brightest = std::max_element(counts.begin(), counts.begin() + 288) - counts.begin();
  EXPECT_NEAR(brightest % 24, 7.5, 0.5);

  const std::vector<float> sideways = scatter_of(backend(), scene, source, sample, 1);
  EXPECT_NEAR(sum_of_view(sideways, 0) / sum_of_view(counts, 0), 1, 0.03);
  EXPECT_LT(sum_of_view(sideways, 2) / sum_of_view(counts, 2), 0.05);
}

TEST_P(ScatterModel, RepeatsForASeedAndIsLinearInTheImage) {
  const Scene scene = block_of_water();
  Image image = two_sources(scene.cells.grid);
  const std::vector<float> first = scatter_of(backend(), scene, image, {50'000, 4});
  EXPECT_EQ(scatter_of(backend(), scene, image, {50'000, 4}), first);
  EXPECT_GT(distance(scatter_of(backend(), scene, image, {50'000, 5}), first), 1e-2);
  for (float& value : image.values) value *= 1e-9F;
  std::vector<float> faint = scatter_of(backend(), scene, image, {50'000, 4});
  for (float& value : faint) value *= 1e9F;
  EXPECT_LT(distance(faint, first), 1e-3);
}

TEST_P(ScatterModel, FollowsTheSamePhotonsAsOneThread) {
  const Scene scene = block_of_water();
  const Image image = two_sources(scene.cells.grid);
  const std::vector<float> one = scatter_of(*test::make_backend("cpu", 1), scene, image, {300'000, 4});
  const double difference = distance(scatter_of(backend(), scene, image, {300'000, 4}), one);
  EXPECT_LE(difference, GetParam() == "cpu" ? 0 : 2e-3);
}

TEST_P(ScatterModel, GivesNothingForNoActivityOrNoBody) {
  const Scene water = block_of_water();
  EXPECT_EQ(sum_of_view(scatter_of(backend(), water, Image::zeros(water.cells.grid), {1000, 1}), 0), 0);
  const Scene air = empty_scene({0});
  EXPECT_EQ(sum_of_view(scatter_of(backend(), air, two_sources(air.cells.grid), {1000, 1}), 0), 0);
}

// The far bed's picture holds only part of the slices, and must still match that of a detector that sees all.
TEST_P(ScatterModel, ABedGetsTheScatterOfActivityInAnother) {
  const Grid grid = Grid::centred({12, 12, 100}, {10, 10, 10});
  const auto seen_by = [&](int rows, double z_mm) {
    const CameraGeometry camera{.detector = {12, rows, 10, 10},
                                .poses = {{.centre_mm = {0, 0, z_mm}, .radius_mm = 200}}};
    Image image = Image::zeros(grid);
    image.at(4, 6, 76) = 1;
    const Scene scene{make_model(camera, grid, {std::vector<float>(grid.voxels(), water_per_cm)}), line_kev};
    return scatter_of(backend(), scene, image, {30'000, 1});
  };
  const std::vector<float> all = seen_by(100, 0);
  const std::vector<float> upper = seen_by(10, 350);
  EXPECT_GT(upper[4], 0);
  EXPECT_LT(distance(upper, {all.begin() + 80 * 12, all.begin() + 90 * 12}), 1e-5);
}

}  // namespace
}  // namespace photopeak::scatter
