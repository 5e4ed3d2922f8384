#include "recon/simulation/phantom_scan.hpp"

#include "app/cli/command.hpp"
#include "io/output.hpp"
#include "io/scan_file.hpp"
#include "recon/core/cancel.hpp"

namespace photopeak::cli {
namespace {

class Simulate : public JobCommand {
 public:
  Simulate()
      : JobCommand("simulate",
                   "Scans a built-in phantom. The file holds its mu map, response, scatter and truth.") {}

  Settings settings() override {
    // clang-format off
    return with_job({
      {.name = "phantom", .field = &phantom_, .value = "PHANTOM", .help = "The object to scan.",
       .choices = phantom_names(), .positional = true, .required = true},
      output_setting(output_, "SCAN.h5", "A .h5 file, or .hs for the counts alone."),
      {.name = "counts", .field = &simulation_.counts, .value = "N", .help = "The counts expected in the whole scan.",
       .least = 1, .most = 1e15},
      {.name = "seed", .field = &simulation_.seed, .value = "N", .help = "Picks the noise.", .least = 0, .most = 2147483647},
      {.name = "noise-free", .field = &simulation_.noise_free, .help = "Write the expected counts."},
      {.name = "size", .field = &simulation_.size, .value = "N", .help = "The columns, which span 566 mm.",
       .least = 4, .most = 512},
      {.name = "rows", .field = &simulation_.rows, .value = "N", .help = "By default as many as columns.",
       .least = 1, .most = 512},
      {.name = "views", .field = &simulation_.views, .value = "N", .help = "Spread over 360 degrees.",
       .least = 2, .most = 3600},
      {.name = "radius", .field = &simulation_.radius_mm, .value = "MM", .help = "From the axis to the collimator.",
       .least = 100, .most = 1000},
      {.name = "scatter-fraction", .field = &simulation_.scatter_fraction, .value = "SHARE",
       .help = "The share of the counts that is scatter.", .least = 0, .most = 0.9},
      force_setting(job_.force),
    }, {"Device"}, {"memory"});
    // clang-format on
  }

  int run(Context& context) override {
    const Phantom phantom = find_phantom(phantom_);
    io::check_output(output_, io::OutputKind::scan, job_.force);
    Scan scan;
    std::string device_used;
    context.devices.run(job_.device, count_voxel_views(phantom, simulation_), [&](const Device& device) {
      if (device.stands_in) context.console.show({{device.finding()}});
      scan = simulate(*device.backend, phantom, simulation_, context.stop);
      device_used = device.backend->description();
    });
    throw_if_cancelled(context.stop);
    for (const std::string& loss : io::write_scan(output_, scan)) context.console.status(loss);
    context.console.status(fmt::format("Simulated {} views of {} x {} on {}.", scan.views.size(),
                                       scan.detector.columns, scan.detector.rows, device_used));
    return 0;
  }

 private:
  std::string phantom_;
  std::string output_;
  Simulation simulation_;
};

}  // namespace

std::unique_ptr<Command> simulate_command() {
  return std::make_unique<Simulate>();
}

}  // namespace photopeak::cli
