#include "app/job/devices.hpp"

#include <filesystem>

#include "gpu/backend.hpp"
#include "recon/pipeline/scatter.hpp"

namespace photopeak {

Devices machine_devices(Devices::Lifetime lifetime, int gpu_ordinal) {
  const auto open_gpu = [gpu_ordinal] {
    return gpu::device_count() == 0 ? Gpu{.fault = gpu::unavailable_reason()}
                                    : Gpu{.backend = gpu::make_backend(gpu_ordinal)};
  };
  return Devices(open_gpu, lifetime);
}

void warm_up(Devices& devices, const Job& job) {
  // The default run on the standard study, or on a larger one if its files are larger.
  constexpr double standard_voxel_views = 1.4e9;
  constexpr double standard_bytes = 32e6;
  double bytes = 0;
  bool may_have_ct = is_named(job.ct) || is_named(job.mu);
  for (const std::string& path : job.scans) {
    std::error_code not_a_file;
    const auto size = std::filesystem::file_size(path, not_a_file);
    if (!not_a_file) bytes += static_cast<double>(size);
    may_have_ct |= not_a_file && job.ct != "none";
  }
  const bool simulates = may_have_ct && (job.scatter == "auto" || job.scatter == "simulated");
  devices.warm_up(job.device, standard_voxel_views * std::max(1.0, bytes / standard_bytes) +
                                  (simulates ? simulation_voxel_views : 0));
}

int count_gpus(const Job& job) {
  return job.device.may_use_gpu() ? gpu::device_count() : 0;
}

}  // namespace photopeak
