#include "recon/camera/detection.hpp"

#include <vector>

#include "recon/camera/efficiency.hpp"

namespace photopeak {

struct CameraResponse::Tables {
  Camera camera;
  std::vector<EnergyWindow> windows;
};

CameraResponse::CameraResponse(const Camera& camera, CameraModel /*model*/,
                               std::span<const EnergyWindow> windows, std::span<const double> /*lines_kev*/,
                               const ResponseHooks& /*hooks*/, const std::stop_token& /*stop*/)
    : tables_(std::make_shared<Tables>(Tables{camera, {windows.begin(), windows.end()}})) {}

Detection CameraResponse::at(double kev, int window, double /*distance_mm*/) const {
  const Camera& camera = tables_->camera;
  return {.core = hole_efficiency(camera) * crystal_efficiency(camera, kev) *
                  window_share(camera, tables_->windows.at(window), kev)};
}

}  // namespace photopeak
