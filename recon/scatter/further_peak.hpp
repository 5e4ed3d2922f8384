#pragma once

#include <span>
#include <vector>

#include "recon/core/detector.hpp"

namespace photopeak::scatter {

/// A photopeak's bins.
struct PeakParts {
  std::span<const float> counts;
  std::span<float> scatter;
  std::vector<float> primaries;  ///< The first photopeak's image, projected with this one's attenuation.
};

/// Adjusts a further photopeak's `scatter` until its net counts agree with the first one's in contrast, and
/// over lengths of 100 mm and more. That is where the errors of an estimate lie; they would otherwise pass
/// for a difference in sensitivity or in activity. Returns the new total over the old.
double match_scatter(const Detector& detector, const PeakParts& first, const PeakParts& further);

}  // namespace photopeak::scatter
