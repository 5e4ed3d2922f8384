#pragma once

#include <span>
#include <vector>

#include "recon/prepare/quantify.hpp"

// The steps before and after the projection of an image by the model of a scan.
namespace photopeak {

/// An image of activity in `units`, as counts for each view on `grid`. Throws if none of it lies there.
Image to_counts(const Image& activity, const Units& units, const Grid& grid);

/// `counts` are one window's of the plan's only scan.
void clear_dead_pixels(const Scan& scan, const Plan& plan, std::span<float> counts);

/// For a scan that is to hold the counts of another object.
void forget_gates_and_truth(Scan& scan);

/// The study's one scan with `projections` of its first photopeak in place of its counts. The scan's stored
/// scatter is added, and dead pixels count nothing. The result holds the response and mu map that were used.
Scan with_projections(Study study, const Plan& plan, std::vector<float> projections);

}  // namespace photopeak
