#pragma once

#include "recon/check/model_check.hpp"
#include "recon/check/movable_ct.hpp"

namespace photopeak {

/// Where the counts have the CT.
struct Placement {
  Vec3 shift_mm{};  ///< 0 across or along the axis unless the counts show otherwise.
  Trial trial;
  Vec3 deviation_mm{};  ///< What the noise, and the rest of the misfit, could have made of it.
};

enum class Search : std::uint8_t {
  nearby,    ///< For a shift that is beyond doubt.
  across,    ///< The same, for a CT that may lie anywhere across the axis.
  anywhere,  ///< For the likeliest shift, however large.
};

Placement find_placement(const ModelCheck& check, MovableCt& ct, Search search);

}  // namespace photopeak
