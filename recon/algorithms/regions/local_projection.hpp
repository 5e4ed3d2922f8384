#pragma once

#include <functional>
#include <vector>

#include "recon/algorithms/regions/partial_volume.hpp"
#include "recon/algorithms/regions/region.hpp"
#include "recon/physics/problem.hpp"

namespace photopeak {

class Backend;

/// The work grows with the square of their number.
inline constexpr std::size_t most_corrected_regions = 128;

/// A reconstruction, and what it was made from.
struct SolvedImage {
  Image image;  ///< On the regions' grid.
  Measurement measurement;
  std::vector<float> projected;  ///< Of all that was reconstructed, which may reach beyond `image`.
  /// The projections of any box of that grid.
  std::function<std::vector<float>(const Image&)> project;
  double fwhm_mm = 0;     ///< The camera's resolution.
  double dispersion = 1;  ///< The counts' variance over their mean.
};

/// Fits the activity of each region, and of the tissue round it, to the counts, while the reconstruction
/// stands for the rest of the body: the local projection method (Southekal et al. 2012). The sharpness of the
/// edges is fitted too, so a response that is somewhat too wide or too narrow does no harm.
CorrectedTotals correct_partial_volume(Backend& backend, const Regions& regions, const SolvedImage& solved);

}  // namespace photopeak
