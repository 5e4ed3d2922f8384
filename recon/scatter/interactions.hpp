#pragma once

#include <span>
#include <vector>

#include "recon/scatter/body.hpp"
#include "recon/scatter/radiation.hpp"

namespace photopeak::scatter {

/// Photon energies in even steps of the wavelength m c^2 / E, to which Compton scatter adds 1 - cos theta
/// whatever the energy. They run from the highest line down to where no window counts.
struct EnergyLevels {
  double shortest = 0;
  double step = 0;
  int count = 0;

  [[nodiscard]] double kev(int level) const;
  [[nodiscard]] double level_of(double kev) const;
};

/// The tables of `Transport` and `Scoring`, which say what they hold. Scatter in bone has water's angles.
struct Interactions {
  EnergyLevels levels;
  std::vector<float> line_level, line_weight;
  std::vector<float> free_path_mm, water_chance, bone_chance, survival, deflection;
  /// In units of `counts_per_decay`, so that every window's sums are of one size.
  std::vector<float> scores;
  std::vector<int> counted_levels;

  /// The spectrum of the photons that leave collisions in a body of ordinary size, for each decay.
  std::vector<PhotonLine> scattered;
  /// For each window, what those would give without attenuation; 0 if they cannot reach it.
  std::vector<double> counts_per_decay;
};

/// The counts on an endless detector for each photon that is emitted in any direction.
double efficiency(const Radiation& radiation, double kev, int window);

Interactions tabulate_interactions(const Radiation& radiation, std::span<const Wanted> wanted,
                                   const Body& body);

}  // namespace photopeak::scatter
