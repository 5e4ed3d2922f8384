#pragma once

#include "recon/core/image.hpp"

/// Operations on the shapes in a coarse image. Distances are in voxels, and a mask holds 0 or 1.
namespace photopeak {

enum class Within : bool { slice, volume };

/// The greatest value within so many steps along the axes.
Image dilated(Image image, int steps, Within within);
/// The least.
Image eroded(Image image, int steps, Within within);
/// By (1, 2, 1) / 4 along each axis, which is a sigma of 0.7.
Image smoothed(Image image);

/// A mask with all that it encloses in each slice.
Image without_holes(Image mask);
/// A mask without its parts that are smaller than this share of the largest.
Image without_islands(Image mask, double least_share);

}  // namespace photopeak
