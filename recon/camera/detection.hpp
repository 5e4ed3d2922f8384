#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <stop_token>

#include "recon/camera/camera.hpp"
#include "recon/core/scan.hpp"

namespace photopeak {

/// Counts outside the response's core are a sum of round Gaussians of these widths.
inline constexpr std::array<double, 5> halo_sigmas_mm{10, 24, 56, 130, 300};

/// The counts in one window for each photon that a point in air emits, on a detector without edges.
struct Detection {
  double core = 0;  ///< Spread as the collimator's Gaussian response is. It does not depend on the distance.
  std::array<double, halo_sigmas_mm.size()> halos{};
};

/// What a caller may lend to a computation of the camera's response. None of it changes the result.
struct ResponseHooks {
  std::filesystem::path cache_folder;          ///< Empty for no cache on disk.
  std::function<void(double share)> progress;  ///< Called on the caller's thread, if nothing is cached.
};

/// How a camera counts photons of any energy in each of a scan's windows.
class CameraResponse {
 public:
  /// `lines_kev` are the nuclide's lines, at which it is most exact. It covers energies up to the highest.
  CameraResponse(const Camera& camera, CameraModel model, std::span<const EnergyWindow> windows,
                 std::span<const double> lines_kev, const ResponseHooks& hooks = {},
                 const std::stop_token& stop = {});

  /// For a point at `distance_mm` from the collimator's face. It takes microseconds.
  [[nodiscard]] Detection at(double kev, int window, double distance_mm) const;

 private:
  struct Tables;
  std::shared_ptr<const Tables> tables_;
};

}  // namespace photopeak
