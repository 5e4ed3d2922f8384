#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "recon/core/scan.hpp"
#include "recon/prepare/findings.hpp"
#include "recon/prepare/nuclides.hpp"

namespace photopeak {

/// A window whose counts, times `weight`, are part of a photopeak's scatter: the triple energy window method
/// (Ogawa et al. 1991), or its lower half alone.
struct SideWindow {
  int window = 0;
  double weight = 0;
};

/// A window that is reconstructed.
struct Photopeak {
  int window = 0;
  std::vector<PhotonLine> lines;  ///< The lines in it, with yields that sum to 1; empty when unknown.
  std::vector<SideWindow> sides;
  Response response;
  /// The counts [view][row][column] that a simulation adds to the projector's, over all beds and gates.
  std::shared_ptr<const std::vector<float>> simulated;

  /// The yield-weighted mean; 0 when unknown.
  [[nodiscard]] double energy_kev() const;
};

struct WindowChoice {
  std::string nuclide;               ///< Overrides the header's.
  std::vector<double> energies_kev;  ///< Empty for the nuclide's usual photopeaks.
  std::optional<int> number;         ///< From 1, for files that give no energies.
  bool main_peak_alone = false;      ///< Of the usual photopeaks, for a method that takes only one.
  /// Whether a further usual photopeak must have side windows if the main one has, and none if it has none.
  /// Where they are the only estimate of scatter, one attenuation model cannot serve both kinds.
  bool alike_in_side_windows = false;

  bool operator==(const WindowChoice&) const = default;
};

struct WindowRoles {
  std::shared_ptr<const Nuclide> nuclide;  ///< Null when it, or its half-life, is unknown.
  std::vector<Photopeak> peaks;
};

/// Finds the nuclide, its photopeaks and their scatter windows. `totals` are each window's counts.
WindowRoles assign_windows(const Scan& scan, std::span<const double> totals, const WindowChoice& choice,
                           Findings& findings);

/// Whether the energy is in the window, and further than `inset` of the width from either end.
bool holds(const EnergyWindow& window, double kev, double inset = 0);

/// Such as "187.2-228.8 keV".
std::string describe(const EnergyWindow& window);

}  // namespace photopeak
