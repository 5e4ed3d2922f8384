#pragma once

#include <array>
#include <functional>
#include <span>
#include <stop_token>
#include <vector>

#include "recon/camera/camera.hpp"
#include "recon/camera/count.hpp"
#include "recon/core/scan.hpp"
#include "recon/prepare/nuclides.hpp"

namespace photopeak {

/// What a physicist measures with a point in air, before the middle of a head.
struct PointFigures {
  double cps_per_mbq = 0;
  double fwhm_mm = 0;  ///< Of the image summed along one side, as a line source gives it.
  std::array<double, route_count> shares{};  ///< By `Route`.
  std::array<double, route_count>
      collimator_shares{};  ///< The same, by what happened in the collimator alone.
};

/// The simulated counts of a nuclide's point source in one window.
class PointSource {
 public:
  struct Effort {
    int batches = 300;                           ///< Shared among the lines by their counts.
    std::function<void(double share)> progress;  ///< Called on the caller's thread.
  };

  /// Throws an `Error` if the window gets no counts.
  PointSource(const Camera& camera, std::span<const PhotonLine> emissions, const EnergyWindow& window,
              const Effort& effort, const std::stop_token& stop = {});

  [[nodiscard]] PointFigures figures(double distance_mm, const std::array<double, 2>& detector_mm) const;

  /// Its images at distances from 10 to 600 mm, in cps/MBq in each pixel.
  [[nodiscard]] MeasuredResponse stack() const;

 private:
  std::vector<Count>
      counts_;  ///< Their weights are in cps/MBq, and their offsets include the intrinsic blur.
};

}  // namespace photopeak
