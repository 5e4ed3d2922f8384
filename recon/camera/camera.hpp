#pragma once

#include <cstdint>
#include <optional>

namespace photopeak {

inline constexpr double fwhm_per_sigma = 2.354820045;  // sqrt(8 ln 2)

enum class CameraModel : std::uint8_t {
  full,       ///< Photons are followed through the collimator, the crystal and the glass behind it.
  geometric,  ///< Opaque septa, and a crystal that absorbs whole whatever interacts in it.
};

/// A head with hexagonal parallel holes in lead, and a crystal of sodium iodide.
struct Camera {
  double hole_mm = 0;  ///< Across its flats.
  double length_mm = 0;
  std::optional<double> septa_mm;  ///< Without it the septa are opaque, and take up no room.
  double crystal_mm = 9.5;
  double intrinsic_fwhm_mm = 4;
  double energy_fwhm_percent = 9.5;  ///< At 140.5 keV. In keV it grows as the root of the energy.

  bool operator==(const Camera&) const = default;
};

}  // namespace photopeak
