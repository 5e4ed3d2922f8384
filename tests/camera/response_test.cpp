#include <gmock/gmock.h>

#include <fstream>
#include <thread>

#include "recon/camera/efficiency.hpp"
#include "recon/camera/head_transport.hpp"
#include "recon/camera/response_cache.hpp"
#include "recon/camera/septa.hpp"
#include "recon/core/cancel.hpp"
#include "recon/core/parallel.hpp"
#include "recon/physics/random.hpp"
#include "tests/support/files.hpp"

namespace photopeak::test {
namespace {

namespace fs = std::filesystem;

const Camera lehr{1.5, 35, 0.2};
constexpr std::array low_line{18.0};  // Its table has two energies, and is quick to fill.

bool same_bits(const ResponseTable& a, const ResponseTable& b) {
  return std::ranges::equal(a, b, [](const EnergyResponse& one, const EnergyResponse& other) {
    return std::ranges::equal(std::as_bytes(std::span(one.spreads)), std::as_bytes(std::span(other.spreads)));
  });
}

fs::path only_file_in(const fs::path& folder) {
  const std::vector<fs::path> files{fs::directory_iterator(folder), {}};
  EXPECT_EQ(files.size(), 1);
  return files.at(0);
}

TEST(Septa, MatchSmallStepsThroughTheHexagons) {
  const Camera camera{3, 20, 1};
  const auto in_lead = [](double x, double y) {
    for (int row = -14; row <= 14; ++row) {
      const double dx = std::abs(std::remainder(x - 2 * row, 4));
      const double dy = std::abs(y - row * 2 * std::sqrt(3.0));
      if (dx < 1.5 && dx / 2 + dy * std::sqrt(3.0) / 2 < 1.5) return false;
    }
    return true;
  };
  Random random(1);
  for (int ray = 0; ray < 40; ++ray) {
    const Vec3 from{20 * random.uniform() - 10, 20 * random.uniform() - 10, 20 * random.uniform()};
    const double cosine = (ray % 2 == 0 ? 1 : -1) * (0.6 + 0.4 * random.uniform());
    const auto azimuth = static_cast<float>(ray < 4 ? 0 : 7 * random.uniform());
    const Direction way =
        Direction{}.turned(static_cast<float>(cosine), std::cos(azimuth), std::sin(azimuth));
    const Passage passage = Septa(camera).follow(from, way, ray % 3 == 0 ? 2 : 100);
    constexpr int steps = 2000;
    double lead_mm = 0;
    for (int i = 0; i < steps; ++i) {
      const double mm = (i + 0.5) / steps * passage.length_mm;
      if (in_lead(from[0] + mm * way.x, from[1] + mm * way.y)) lead_mm += passage.length_mm / steps;
    }
    EXPECT_NEAR(passage.lead_mm, lead_mm, 0.05) << ray;
    EXPECT_EQ(passage.leaves, std::abs(std::abs(from[2] + passage.length_mm * way.z - 10) - 10) < 1e-6)
        << ray;
  }
}

TEST(Halos, AreFoundAgainFromTheirRings) {
  const Halos known{0, 3, 0.5, 0, 7};
  Rings rings{};
  double inner_mm = 0;
  for (std::size_t ring = 0; ring < rings.size(); inner_mm = ring_radii_mm[ring++]) {
    for (std::size_t i = 0; i < known.size(); ++i) {
      const auto outside = [&](double mm) { return std::exp(-std::pow(mm / halo_sigmas_mm[i], 2) / 2); };
      rings[ring] += static_cast<float>(known[i] * (outside(inner_mm) - outside(ring_radii_mm[ring])));
    }
  }
  EXPECT_THAT(fit_halos(rings), testing::Pointwise(testing::DoubleNear(1e-4), known));
  EXPECT_THAT(fit_halos({0, 0, 0, 0, 0, 1}), testing::Each(testing::Ge(0)));
}

TEST(CameraResponse, TheGeometricModelHasGeant4sSensitivity) {
  const std::array windows{EnergyWindow{.ranges = {{126.45, 154.55}}}, EnergyWindow{}};
  const CameraResponse response(lehr, CameraModel::geometric, windows, std::array{140.511});
  EXPECT_NEAR(1e6 * 0.885 * response.at(140.511, 0, 250).core, 77.5, 0.3);
  EXPECT_THAT(response.at(140.511, 0, 250).halos, testing::Each(0));
  EXPECT_EQ(response.at(140.511, 1, 250).core, 0);
}

TEST(CameraResponse, BetweenItsEnergiesAndDistancesIsWhatASimulationThereGives) {
  // These septa let through twice as much at 200 keV as at 183 keV.
  const std::array windows{EnergyWindow{.ranges = {{170, 208}}}, EnergyWindow{.ranges = {{60, 160}}}};
  constexpr double radius_mm = 262;
  constexpr int batches = 60;
  std::array<double, 2> simulated{};
  for (int batch = 0; batch < batches; ++batch) {
    for (const Count& count : simulate_head(lehr, 188, batch)) {
      if (const auto [x, y] = count.place_mm(180); std::hypot(x, y) > radius_mm) continue;
      for (const int i : {0, 1})
        simulated[i] += count.weight / batches * window_share(lehr, windows[i], count.deposit_kev);
    }
  }
  const CameraResponse response(lehr, CameraModel::full, windows, std::array{200.0});
  for (const int window : {0, 1}) {
    const Detection found = response.at(188, window, 180);
    double total = found.core;
    for (std::size_t i = 0; i < halo_sigmas_mm.size(); ++i)
      total -= found.halos[i] * std::expm1(-std::pow(radius_mm / halo_sigmas_mm[i], 2) / 2);
    EXPECT_NEAR(total / simulated[window], 1, 0.04) << window;
    EXPECT_EQ(response.at(188, window, 0).core, response.at(188, window, 900).core);
  }
}

TEST(ResponseTable, HasTheSameBitsOnAnyNumberOfThreads) {
  std::array<ResponseTable, 2> tables{empty_table(low_line), empty_table(low_line)};
  for (const int threads : {1, 2}) {
    const auto limit = limit_threads(threads);
    fill_table(tables.at(threads - 1), lehr, {}, {});
  }
  EXPECT_GT(tables[0].back().spreads.front().core, 0);
  EXPECT_TRUE(same_bits(tables[0], tables[1]));
}

TEST(ResponseCache, GivesBackOnlyASoundTableOfTheSameHead) {
  const ScratchFolder folder;
  ResponseTable table = empty_table(low_line);
  table.back().spreads[3].rings[2][1] = 0.25F;
  save_table(table, lehr, folder / "new/folder");
  const fs::path file = only_file_in(folder / "new/folder");
  const auto loads = [&](const Camera& camera) {
    ResponseTable loaded = empty_table(low_line);
    const bool found = load_table(loaded, camera, folder / "new/folder");
    EXPECT_TRUE(same_bits(loaded, found ? table : empty_table(low_line)));
    return found;
  };
  EXPECT_TRUE(loads(lehr));
  EXPECT_TRUE(loads({.hole_mm = 1.5, .length_mm = 35, .septa_mm = 0.2, .energy_fwhm_percent = 6}));
  EXPECT_FALSE(loads({1.5, 35}));

  save_table(table, {1.5, 36, 0.2}, folder / "other");
  fs::copy_file(only_file_in(folder / "other"), file, fs::copy_options::overwrite_existing);
  EXPECT_FALSE(loads(lehr));
  save_table(table, lehr, folder / "new/folder");
  std::fstream(file).seekp(1000).put('x');
  EXPECT_FALSE(loads(lehr));
  save_table(table, lehr, folder / "new/folder");
  fs::resize_file(file, fs::file_size(file) - 9);
  EXPECT_FALSE(loads(lehr));
}

TEST(ResponseCache, SimulatesOnceForManyThreadsEvenIfItCannotWrite) {
  const ScratchFolder folder;
  std::ofstream(folder / "file").put('x');
  const Camera camera{1.7, 35, 0.2};
  std::stop_source stopped;
  stopped.request_stop();
  EXPECT_THROW(response_table(camera, low_line, {folder.path()}, stopped.get_token()), Cancelled);

  int finished = 0;
  const ResponseHooks hooks{folder / "file/cache", [&](double share) { finished += share == 1 ? 1 : 0; }};
  std::array<std::shared_ptr<const ResponseTable>, 3> tables;
  {
    std::vector<std::jthread> threads;
    threads.reserve(tables.size());
    for (auto& table : tables)
      threads.emplace_back([&] { table = response_table(camera, low_line, hooks, {}); });
  }
  EXPECT_EQ(finished, 1);
  EXPECT_THAT(tables, testing::Each(tables[0]));
  EXPECT_EQ(only_file_in(folder.path()), folder / "file");
}

}  // namespace
}  // namespace photopeak::test
