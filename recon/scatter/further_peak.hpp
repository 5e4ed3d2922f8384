#pragma once

#include <span>
#include <vector>

namespace photopeak::scatter {

/// A photopeak's bins.
struct PeakParts {
  std::span<const float> counts;
  std::span<const float> scatter;
  std::vector<float> primaries;  ///< The first photopeak's image, projected with this one's attenuation.
};

/// The factor on a further photopeak's scatter that leaves its primaries with the first one's contrast.
/// Without it, the small error of a large estimate would pass for a difference in sensitivity.
double fit_scatter_scale(const PeakParts& first, const PeakParts& further);

}  // namespace photopeak::scatter
