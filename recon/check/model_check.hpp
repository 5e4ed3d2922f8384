#pragma once

#include "recon/check/trial.hpp"
#include "recon/core/sequences.hpp"

namespace photopeak {

/// A plan that is being tested against the counts, and its trial reconstruction. A correction changes both,
/// and adds a finding.
struct ModelCheck {
  const Study& study;
  const Trials& trials;
  Plan& plan;
  Trial trial;

  /// Marks the views of one head.
  [[nodiscard]] std::vector<bool> views_of(int head) const {
    return mapped(trials.views(), [&](const View& view) { return view.head == head; });
  }
};

// Each of these returns whether it changed the plan.

/// Scales a head that is so weak that it would pass for any other fault.
bool mend_very_weak_heads(ModelCheck& check);
/// Leaves out frames that hold far fewer or more counts than their neighbours, and scales a weak head.
bool mend_sensitivities(ModelCheck& check);
/// Moves the axis of rotation to where the counts have it.
bool mend_axis(ModelCheck& check);
/// Leaves out the patches of a head that count too little in every view, as under a dead photomultiplier.
bool mend_dead_patches(ModelCheck& check);

/// Gives the plan its figure for the fit, and says where the fit is bad.
void judge_fit(ModelCheck& check);

}  // namespace photopeak
