#pragma once

#include <cmath>

#include "recon/physics/host_device.hpp"

namespace photopeak {

inline constexpr float electron_mass_kev = 510.999F;

/// Compton's formula, E' = E / (1 + (E / m) (1 - cos theta)).
PHOTOPEAK_FORMULA float after_compton_kev(float kev, float cosine) {
  return kev / (1 + kev * (1 / electron_mass_kev) * (1 - cosine));
}

/// A unit vector.
struct Direction {
  float x = 0;
  float y = 0;
  float z = 1;

  /// Turned by the polar angle whose cosine is given, towards an azimuth about itself. The two axes across it
  /// are those of Duff et al. (2017), which need no branch.
  [[nodiscard]] PHOTOPEAK_FORMULA Direction turned(float cosine, float azimuth_cosine,
                                                   float azimuth_sine) const {
    const float sine = std::sqrt(greater(1 - cosine * cosine, 0.0F));
    const float u = sine * azimuth_cosine;
    const float v = sine * azimuth_sine;
    const float sign = z < 0 ? -1.0F : 1.0F;
    const float a = -1 / (sign + z);
    const float b = x * y * a;
    return {cosine * x + u * (1 + sign * x * x * a) + v * b,
            cosine * y + u * sign * b + v * (sign + y * y * a), cosine * z - u * sign * x - v * y};
  }
};

}  // namespace photopeak
