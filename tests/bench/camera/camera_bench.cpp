// Times a camera's response: simulated, read from the cache, and asked. Usage: camera_bench FOLDER
#include <fmt/core.h>

#include "recon/camera/response_cache.hpp"
#include "recon/core/parallel.hpp"
#include "recon/core/stopwatch.hpp"
#include "recon/prepare/collimators.hpp"
#include "recon/prepare/nuclides.hpp"

namespace photopeak {
namespace {

void time_response(const char* nuclide_name, const char* collimator, const std::filesystem::path& folder) {
  const Camera camera = parse_collimator(collimator, {}).head;
  const auto nuclide = listed_nuclide(nuclide_name);
  std::vector<double> lines_kev;
  for (const PhotonLine& line : nuclide->emissions) lines_kev.push_back(line.energy_kev);
  const double peak_kev = nuclide->lines.front().energy_kev;
  const std::array windows{EnergyWindow{.ranges = {{0.8 * peak_kev, 0.9 * peak_kev}}},
                           EnergyWindow{.ranges = {{0.9 * peak_kev, 1.1 * peak_kev}}},
                           EnergyWindow{.ranges = {{1.1 * peak_kev, 1.2 * peak_kev}}}};
  const Stopwatch simulating;
  const CameraResponse response(camera, CameraModel::full, windows, lines_kev, {folder});
  const double simulated_s = simulating.seconds();

  // The constructor would find the table in memory, so the file is read beside it.
  const Stopwatch reading;
  ResponseTable table = empty_table(lines_kev);
  const bool found = load_table(table, camera, folder);
  const CameraResponse again(camera, CameraModel::full, windows, lines_kev, {folder});
  fmt::print("| {} on {} | {:.2f} | {} |\n", nuclide_name, collimator, simulated_s,
             found ? fmt::format("{:.1f}", 1e3 * reading.seconds()) : "not written");
}

}  // namespace
}  // namespace photopeak

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const auto limit = photopeak::limit_threads(0);
  fmt::print("\n| response, on {} cores | not cached, s | cached, ms |\n|---|--:|--:|\n",
             photopeak::count_cores());
  for (const auto& [nuclide, collimator] : {std::pair{"Tc-99m", "ge-lehr"},
                                            {"Lu-177", "ge-megp"},
                                            {"I-131", "ge-hegp"},
                                            {"I-123", "siemens-lehr"},
                                            {"Pb-212", "ge-lehrs"}})
    photopeak::time_response(nuclide, collimator, argv[1]);
}
