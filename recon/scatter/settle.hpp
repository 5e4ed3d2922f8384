#pragma once

#include <stop_token>
#include <vector>

#include "recon/prepare/windows.hpp"
#include "recon/scatter/model.hpp"

namespace photopeak::scatter {

/// A scan on the cells' detector. All arrays are [view][row][column].
struct BinnedScan {
  std::vector<std::vector<float>> counts;  ///< Of every window.
  std::vector<float> window_estimate;      ///< Of the first photopeak's scatter; or empty.
};

struct Settled {
  /// For each photopeak: what is simulated, and what its side windows supply.
  std::vector<std::vector<float>> additive;
  double supplied_counts = 0;  ///< The second of those, in the first photopeak's measured bins.
  Buffer<float> image;         ///< That the simulation came from, on the cells.
};

/// Scatter follows the image, and the image depends on the scatter. This finds the two together, by OSEM on
/// the cells with a simulation every few updates. With `Part::own_halos` the window estimate stays, and with
/// `all_but_primaries` the simulation takes its place.
Settled settle(Backend& backend, const Scene& scene, const Radiation& radiation,
               std::span<const Photopeak> peaks, Wanted::Part part, const BinnedScan& scan,
               std::uint32_t seed, const std::stop_token& stop);

/// Enough photons that another seed moves the mean of an organ by less than 0.5%.
int usual_photons(const Scene& scene);

}  // namespace photopeak::scatter
