#pragma once

#include <algorithm>
#include <cstdint>

namespace photopeak {

enum class Material : std::uint8_t { water, bone, lead, sodium_iodide, aluminium, glass };

/// The narrow-beam linear attenuation coefficient, from NIST's tables. Throws outside 20 to 1000 keV.
double attenuation_per_cm(Material material, double energy_kev);

/// CT numbers to mu at one photon energy. Below 0 HU tissue is water and air; above, water and cortical bone.
struct HounsfieldToMu {
  float water_per_cm = 0;
  float bone_slope = 0;  ///< Per cm and HU, above 0 HU.

  static HounsfieldToMu at(double energy_kev, double kvp);

  float operator()(float hounsfield) const {
    // Metal and its streaks would otherwise be read as impossibly dense bone.
    const float bounded = std::min(std::max(hounsfield, -1000.F), 3000.F);
    return water_per_cm * (1 + std::min(bounded, 0.F) * 1e-3F) + bone_slope * std::max(bounded, 0.F);
  }
};

/// Scatter that stays in the photopeak makes water attenuate like 0.12 /cm instead of 0.154 at 140 keV.
inline constexpr double broad_beam_factor = 0.78;

}  // namespace photopeak
