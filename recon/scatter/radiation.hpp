#pragma once

#include <cstdint>
#include <vector>

#include "recon/camera/detection.hpp"
#include "recon/prepare/windows.hpp"

namespace photopeak::scatter {

/// Which of a window's counts are wanted.
struct Wanted {
  enum class Part : std::uint8_t {
    all,
    all_but_primaries,  ///< What the projector leaves out.
    own_halos,          ///< What the projector and an estimate from the side windows both leave out.
  };

  int window = 0;
  Part part = Part::all;
};

/// What the patient emits, and how the camera counts it.
struct Radiation {
  std::vector<PhotonLine> emissions;
  std::vector<EnergyWindow> windows;
  CameraResponse camera;
  Response blur;  ///< Of the response's core.

  [[nodiscard]] std::vector<Wanted> all_windows() const;
  /// A window's own lines are those whose energy it holds. The projector models their core.
  [[nodiscard]] bool is_own(int window, double kev) const { return holds(windows[window], kev); }
  /// That core's counts for each decay in air.
  [[nodiscard]] double primaries_per_decay(int window) const;
  /// All the counts for each decay 100 mm before a detector of this size, which is how sensitivity is
  /// measured; or only those of the window's own lines.
  [[nodiscard]] double counts_per_decay(int window, double width_mm, double height_mm, bool own_only) const;
};

}  // namespace photopeak::scatter
