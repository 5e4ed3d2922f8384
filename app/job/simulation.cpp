#include "app/job/simulation.hpp"

namespace photopeak {

Settings SimulationRequest::settings() {
  // clang-format off
  return {
    {.name = "phantom", .field = &phantom, .value = "PHANTOM", .help = "The object to scan.",
     .choices = phantom_names(), .positional = true, .required = true},
    {.name = "counts", .field = &simulation.counts, .value = "N", .help = "The counts expected in the whole scan.",
     .least = 1, .most = 1e15},
    {.name = "seed", .field = &simulation.seed, .value = "N", .help = "Picks the noise.", .least = 0, .most = 2147483647},
    {.name = "noise-free", .field = &simulation.noise_free, .help = "Write the expected counts."},
    {.name = "size", .field = &simulation.size, .value = "N", .help = "The columns, which span 566 mm.",
     .least = 4, .most = 512},
    {.name = "rows", .field = &simulation.rows, .value = "N", .help = "By default as many as columns.",
     .least = 1, .most = 512},
    {.name = "views", .field = &simulation.views, .value = "N", .help = "Spread over 360 degrees.",
     .least = 2, .most = 3600},
    {.name = "radius", .field = &simulation.radius_mm, .value = "MM", .help = "From the axis to the collimator.",
     .least = 100, .most = 1000},
    {.name = "scatter-fraction", .field = &simulation.scatter_fraction, .value = "SHARE",
     .help = "The share of the counts that is scatter.", .least = 0, .most = 0.9},
  };
  // clang-format on
}

Projection simulate_scan(const SimulationRequest& request, const Job& job, Devices& devices,
                         const std::stop_token& stop) {
  const Phantom phantom = find_phantom(request.phantom);
  Projection made;
  devices.run(job.device, count_voxel_views(phantom, request.simulation), [&](const Device& device) {
    made = {simulate(*device.backend, phantom, request.simulation, stop), {{device.finding()}}};
  });
  return made;
}

}  // namespace photopeak
