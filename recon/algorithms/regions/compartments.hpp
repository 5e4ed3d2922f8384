#pragma once

#include <vector>

#include "recon/algorithms/regions/region.hpp"
#include "recon/backend/backend.hpp"

namespace photopeak {

/// An image taken apart at the edges of its regions, into pieces that are smooth within and sharp between.
struct Compartments {
  /// Each has a sum of 1, and a grid of its own that is a box of the regions' grid. First come the regions,
  /// each without the smaller ones that it overlaps, and then a shell of background round each.
  std::vector<Image> pieces;
  /// [region][piece]: how much of the piece lies in the region.
  std::vector<std::vector<double>> shares;
  /// The part of the image that the pieces take the place of.
  Image replaced;
  /// What a blur as wide as the camera's would take from the steps at the regions' edges.
  Image sharpness;
};

/// `image` is one frame on the regions' grid, and `fwhm_mm` the camera's resolution.
Compartments divide_at_edges(Backend& backend, const Regions& regions, const Image& image, double fwhm_mm);

}  // namespace photopeak
