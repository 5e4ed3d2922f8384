#pragma once

#include <span>

#include "recon/prepare/plan.hpp"

namespace photopeak {

/// Gives the plan its layout. The written grid is the user's, or else one that suits the magnification and
/// holds what the views see. The modelled grid goes on beyond it as far as the object does, since counts that
/// it could not explain would pile up at its rim. `rows` and `reach_mm` are as for `choose_grids`.
void choose_layout(const Study& study, const GridChoice& choice, std::span<const RowCounts> rows,
                   double reach_mm, PlanFor purpose, Plan& plan);

}  // namespace photopeak
