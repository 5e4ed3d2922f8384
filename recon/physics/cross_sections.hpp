#pragma once

#include "recon/physics/materials.hpp"

namespace photopeak {

/// The photon energies that the cross-sections cover.
inline constexpr double least_photon_kev = 15;
inline constexpr double most_photon_kev = 3000;

/// The chance of each interaction in a centimetre, at the material's usual density.
struct CrossSections {
  double absorption_per_cm = 0;  ///< Photoelectric, and pair production.
  double compton_per_cm = 0;
  double rayleigh_per_cm = 0;

  [[nodiscard]] double total_per_cm() const { return absorption_per_cm + compton_per_cm + rayleigh_per_cm; }
};

CrossSections cross_sections(Material material, double kev);

// The chance in a centimetre of scattering into a steradian at angle theta, given sin(theta / 2). Over the
// sphere they sum to the cross-sections above.

/// Klein and Nishina's formula, times the incoherent scattering function of the bound electrons.
double compton_per_cm_sr(Material material, double kev, double half_angle_sine);
/// Thomson's formula, times the square of the atoms' form factor.
double rayleigh_per_cm_sr(Material material, double kev, double half_angle_sine);

}  // namespace photopeak
