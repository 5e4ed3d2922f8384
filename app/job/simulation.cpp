#include "app/job/simulation.hpp"

#include <algorithm>

#include "recon/core/error.hpp"
#include "recon/core/words.hpp"

namespace photopeak {
namespace {

using Built = Simulation::Geometry;
constexpr auto geometry_words = std::to_array<Word<std::optional<Built>>>({{"auto", {}},
                                                                           {"parallel", Built::parallel},
                                                                           {"fan", Built::fan},
                                                                           {"cone", Built::cone},
                                                                           {"pinhole", Built::pinhole},
                                                                           {"pinholes", Built::pinholes},
                                                                           {"swivel", Built::swivel}});

/// The first setting that is `idle` and yet differs from its default; or empty.
std::string_view first_changed(const Settings& given, const Settings& defaults, const auto& idle) {
  for (const Setting& setting : given) {
    if (idle(setting) && setting.texts() != find_setting(defaults, setting.name)->texts())
      return setting.name;
  }
  return {};
}

Projection scan_image(SimulationRequest request, Job job, Devices& devices, const std::stop_token& stop) {
  const auto shapes_phantom = [](const Setting& setting) {
    return setting.path == PathRole::none && setting.name != "seed" && setting.name != "noise-free";
  };
  if (const auto name = first_changed(request.settings(), SimulationRequest().settings(), shapes_phantom);
      !name.empty())
    throw UsageError("--{} is for a built-in phantom; with --like, the scan and the image decide", name);
  job.scans = request.like;
  job.scatter = "simulated";
  check_job(job);
  warm_up(devices, job);
  const Inputs like = load_inputs(job, survey_inputs(job), stop, /*needs_counts=*/false);
  return simulate_like(request.object, given_or_read(request.given_activity, request.object), job, like,
                       {.seed = request.simulation.seed, .noise_free = request.simulation.noise_free},
                       devices, stop);
}

}  // namespace

Settings SimulationRequest::settings() {
  // clang-format off
  return {
    {.name = "phantom", .field = &object, .value = "ACTIVITY",
     .help = "A phantom, whose file holds its mu map, response, scatter and truth. With --like, an image in Bq/mL.",
     .choices = phantom_names(), .path = PathRole::input, .positional = true, .required = true},
    {.name = "like", .field = &like, .value = "SCAN",
     .help = "Scan the image as this scan was made, in all its windows, with scatter by Monte Carlo.",
     .path = PathRole::input},
    one_of("geometry", simulation.geometry, geometry_words,
           "The camera for a phantom. auto is parallel, or a pinhole for a mouse's size. pinholes are five on a "
           "helix, and swivel is a ring of twelve narrow heads."),
    {.name = "counts", .field = &simulation.counts, .value = "N", .help = "The counts expected in the whole scan.",
     .least = 1, .most = 1e15},
    {.name = "seed", .field = &simulation.seed, .value = "N", .help = "Picks the noise.", .least = 0, .most = 2147483647},
    {.name = "noise-free", .field = &simulation.noise_free, .help = "Write the expected counts."},
    {.name = "size", .field = &simulation.size, .value = "N", .help = "The columns, which span 566 mm unless they are behind pinholes.",
     .least = 4, .most = 512},
    {.name = "rows", .field = &simulation.rows, .value = "N", .help = "By default as many as columns.",
     .least = 1, .most = 512},
    {.name = "views", .field = &simulation.views, .value = "N", .help = "Spread over 360 degrees.",
     .least = 2, .most = 3600},
    {.name = "scatter-fraction", .field = &simulation.scatter_fraction, .value = "SHARE",
     .help = "The share of the counts that is scatter.", .least = 0, .most = 0.9},
  };
  // clang-format on
}

Projection simulate_scan(const SimulationRequest& request, const Job& job, Devices& devices,
                         const std::stop_token& stop) {
  if (!request.like.empty()) return scan_image(request, job, devices, stop);
  if (const auto names = phantom_names(); std::ranges::count(names, request.object) == 0) {
    throw UsageError("{} is not one of {}; an image of activity needs --like SCAN", request.object,
                     join({names.begin(), names.end()}, ", "));
  }
  const auto needs_scan = [](const Setting& setting) {
    return (setting.group == "Input" || setting.group == "Physics" || setting.group == "Units") &&
           setting.name != "radius" &&
           std::ranges::count(SimulationRequest::idle_job_settings(), setting.name) == 0;
  };
  Job given = job;
  Job defaults;
  if (const auto name = first_changed(settings_of(given), settings_of(defaults), needs_scan); !name.empty())
    throw UsageError("--{} needs an image of activity, and --like SCAN", name);
  Simulation simulation = request.simulation;
  simulation.radius_mm = job.radius_mm;
  const Phantom phantom = find_phantom(request.object);
  Projection made;
  devices.run(job.device, count_voxel_views(phantom, simulation), [&](const Device& device) {
    made = {simulate(*device.backend, phantom, simulation, stop), {{device.finding()}}};
  });
  return made;
}

}  // namespace photopeak
