// One refresh of the simulated scatter with all its photons, from the image on the device to the counts of
// every view; and the whole estimate, from the scan to the additive term.
//
//   scatter_bench cpu|cuda

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "gpu/backend.hpp"
#include "recon/core/stopwatch.hpp"
#include "recon/cpu/backend.hpp"
#include "recon/phantoms/phantom.hpp"
#include "recon/prepare/resample.hpp"
#include "recon/scatter/settle.hpp"
#include "recon/scatter/study_scatter.hpp"
#include "recon/simulation/activity_scan.hpp"

namespace photopeak {
namespace {

struct Case {
  std::string_view name;
  std::string nuclide = "Tc-99m";
  std::string collimator = "ge-lehr";
  std::vector<EnergyRange> windows{{126.5, 154.5}};
  int size = 128;
  int views = 120;
};

const std::vector<Case> cases{
    {.name = "standard"},
    {.name = "with a lower window", .windows = {{126.5, 154.5}, {108, 126.5}}},
    {.name = "64^3 x 60", .size = 64, .views = 60},
    {.name = "256^3 x 120", .size = 256},
    {"Lu-177, three windows", "Lu-177", "ge-megp", {{187.2, 228.8}, {166.4, 187.2}, {228.8, 249.6}}},
    {"I-131, three windows", "I-131", "ge-hegp", {{328, 401}, {310, 328}, {401, 420}}}};

double fastest_ms(int repeats, const auto& work) {
  double least = 1e30;
  for (int i = 0; i < repeats; ++i) {
    const Stopwatch watch;
    work();
    least = std::min(least, 1e3 * watch.seconds());
  }
  return least;
}

void measure(Backend& backend, const Case& each) {
  const double mm = 4.42 * 128 / each.size;
  Scan scan{.detector = {each.size, each.size, mm, mm}, .acquisition = {.nuclide = each.nuclide}};
  for (int view = 0; view < each.views; ++view)
    scan.views.push_back({.angle_deg = 360.0 * view / each.views, .radius_mm = 250, .duration_s = 20});
  for (const EnergyRange& range : each.windows) scan.windows.push_back({.ranges = {range}});
  scan.counts.resize(scan.windows.size() * scan.bins());
  PhantomImages torso = paint(find_phantom("torso"), grid_matching(scan.detector));
  for (float& value : torso.activity.values) value *= 1e4;
  for (float& value : torso.density.values) value = 1000 * (value - 1);
  Study study{.scans = {scan}, .cts = {{torso.density}}};
  const PlanOptions options{.collimator = each.collimator};
  Findings unread;
  study.scans = {scan_activity(backend, study, plan_activity_scan(study, options, torso.activity.grid),
                               torso.activity, {}, unread)};

  const Plan plan = make_plan(study, options);
  const std::array models{make_model(study, plan, plan.peaks.front())};
  scatter::SimulatedStudy simulated(study, plan, scatter::mu_of(models.front()), {}, {});
  const Grid& cells = simulated.scene.cells.grid;
  simulated.scene.measured_slices = {0, cells.size[2]};
  std::vector<scatter::Wanted> wanted{{0, simulated.part}};
  for (const SideWindow& side : plan.peaks.front().sides) wanted.push_back({side.window});
  scatter::Model model(backend, simulated.scene, simulated.radiation, wanted);
  const Buffer<float> image =
      backend.packed(resample(torso.activity, cells).values, backend.image_layout(cells));
  const int photons = scatter::usual_photons(simulated.scene);
  const double refresh_ms = fastest_ms(4, [&] {
    model.project(image, {photons, 1}, {});
    backend.finish();
  });
  const double whole_ms = fastest_ms(
      2, [&] { scatter::simulate_scatter(backend, study, plan, models, options.scatter, 1, {}, {}); });
  fmt::print("| {} | {:.1f} | {:.2f} | {:.0f} |\n", each.name, photons / 1e6, refresh_ms, whole_ms);
}

}  // namespace
}  // namespace photopeak

int main(int count, char** words) {
  using namespace photopeak;
  const bool on_card = count > 1 && words[1] == std::string_view("cuda");
  const std::shared_ptr<Backend> backend = on_card ? gpu::make_backend(0) : cpu::make_backend(0);
  fmt::print(
      "\n{}\n\n| study | million photons | one refresh, ms | whole estimate, ms |\n|---|---|---|---|\n",
      backend->description());
  for (const Case& each : cases) {
    if (count < 3 || each.name.find(words[2]) != std::string_view::npos) measure(*backend, each);
  }
}
