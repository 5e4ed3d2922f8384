#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "recon/core/detector.hpp"
#include "recon/prepare/view_sums.hpp"

namespace photopeak {

/// The pixels of one head that are in the model.
struct LiveArea {
  std::vector<std::uint8_t> mask;  ///< [row][column]
  int first_row = 0;
  int last_row = 0;
  int first_column = 0;
  int last_column = 0;
  int dead_pixels = 0;

  /// An empty mask is all live. Throws if no pixel is.
  static LiveArea of(const Detector& detector, std::vector<std::uint8_t> mask);
};

/// Finds the rows and columns of each head that are dead, or only partly sensitive at the rim of the crystal.
/// They belong to the head, so every bed and window is evidence. `blur_sigma_mm` is the least blur that the
/// collimator gives a patient's outline, or 0 when there is no response model.
std::vector<LiveArea> find_live_areas(std::span<const Scan> scans, std::span<const BedSums> beds,
                                      double blur_sigma_mm);

}  // namespace photopeak
