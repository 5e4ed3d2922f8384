#pragma once

#include <array>
#include <functional>
#include <span>
#include <stop_token>
#include <vector>

#include "recon/camera/camera.hpp"
#include "recon/camera/halos.hpp"

namespace photopeak {

inline constexpr std::array<double, 8> table_distances_mm{20, 55, 100, 150, 220, 320, 450, 620};

/// Counts for each emitted photon, by where they fall.
struct Spread {
  float core = 0;
  std::array<Rings, table_distances_mm.size()> rings{};

  void add(const Spread& other, double factor);
};

/// What a head does with photons of one energy, before the blur in energy and whatever the windows.
struct EnergyResponse {
  double kev = 0;
  /// First the photons that left all their energy, then those that left `deposit_kev(1)`, `deposit_kev(2)`...
  std::vector<Spread> spreads;
};

using ResponseTable = std::vector<EnergyResponse>;

/// The steps are even in the root of the energy, as the blur is. Each is about a third of the blur's FWHM.
inline constexpr double root_kev_step = 0.2;
constexpr double deposit_kev(std::size_t step) {
  const double root = root_kev_step * static_cast<double>(step);
  return root * root;
}

/// A table of zeros at the lines, on either side of the K edges, and at enough energies between them.
ResponseTable empty_table(std::span<const double> lines_kev);

/// Simulates the head into an empty table. The result does not depend on the number of threads.
void fill_table(ResponseTable& table, const Camera& camera, const std::function<void(double share)>& progress,
                const std::stop_token& stop);

}  // namespace photopeak
