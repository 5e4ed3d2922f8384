#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "recon/scatter/interactions.hpp"
#include "recon/scatter/steps.hpp"

namespace photopeak::scatter {

/// Every response is a sum of Gaussians of a few widths: none, and those of the camera's halos.
inline constexpr int widths = halo_sigmas_mm.size() + 1;

constexpr double sigma_mm(int width) {
  return width > 0 ? halo_sigmas_mm[width - 1] : 0;
}

/// [depth][width]: the counts for each unit of a source.
using Spread = std::array<std::array<double, widths>, depths>;

/// Photons that leave the body with one mean attenuation: a window's scatter, or some neighbouring lines.
struct Beam {
  /// The wanted window whose scores are its source. Without one, its source is the decays.
  std::optional<int> scored;
  double water_per_mm = 0;
  double bone_per_mm = 0;
  std::vector<Spread> spreads;  ///< In each wanted window.
};

/// `interactions` is null if nothing scatters in the body. Cells of `cell_mm` give part of the blur.
std::vector<Beam> make_beams(const Radiation& radiation, std::span<const Wanted> wanted,
                             const Interactions* interactions, double cell_mm);

}  // namespace photopeak::scatter
