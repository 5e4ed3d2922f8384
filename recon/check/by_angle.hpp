#pragma once

#include <span>
#include <vector>

#include "recon/check/trial.hpp"

namespace photopeak {

/// How one view differs from its model, in some respect.
struct ViewResidual {
  std::size_t view = 0;
  double value = 0;
  double noise = 0;  ///< The standard deviation that the counts give it.
};

/// The logarithm of measured over modelled counts, for each view that has any.
std::vector<ViewResidual> read_gains(const Trial& trial);
/// The same with the hottest bins held down. A fault of the camera shows in both kinds of gain, whereas one
/// hot source that the model draws badly shows only in the first.
std::vector<ViewResidual> read_levelled_gains(const Trial& trial);

/// How many coarse columns each view's picture lies beyond its model's.
std::vector<ViewResidual> read_lateral_shifts(const Trial& trial);
/// The same for rows.
std::vector<ViewResidual> read_axial_shifts(const Trial& trial);

/// Marks the views whose residuals are parted from most of their head's by abrupt jumps from one angle to the
/// next. Two heads are not compared, since they reach neighbouring angles at different times.
std::vector<bool> find_outliers(const Trials& trials, const Trial& trial,
                                std::span<const ViewResidual> residuals, double least_jump);

struct Offset {
  double value = 0;
  double deviation = HUGE_VAL;
};

/// How much the residuals of the `members` exceed the others', or 0 if all are members. Whatever else is
/// wrong with the model, such as its attenuation, changes smoothly with the angle. So the offset is told by
/// the steps where members meet others, and is the less certain the more the residuals wander elsewhere.
Offset estimate_offset(const Trials& trials, const Trial& trial, std::span<const ViewResidual> residuals,
                       const std::vector<bool>& members);

}  // namespace photopeak
