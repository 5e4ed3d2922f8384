#pragma once

#include <stop_token>

#include "recon/backend/backend.hpp"
#include "recon/prepare/plan.hpp"

namespace photopeak {

/// The patient as the counts alone show them, on coarse voxels over the live slices.
struct Body {
  Image inside;    ///< 1 within the outline, and 0 outside it.
  Image contrast;  ///< From 0 in air to 1 in tissue however hot; lungs lie between.
};

/// From an uncorrected image of the first photopeak and of its scatter window, which all tissue lights up.
/// The plan's voxels must be like its pixels.
Body find_body(Backend& backend, const Study& study, const Plan& plan, const std::stop_token& stop);

/// Such as "340 mm wide and 240 mm deep, and holds 12.8 litres".
std::string describe(const Body& body);

}  // namespace photopeak
