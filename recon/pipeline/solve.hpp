#pragma once

#include <memory>
#include <optional>
#include <stop_token>

#include "recon/pipeline/devices.hpp"
#include "recon/pipeline/regions.hpp"
#include "recon/pipeline/schedule.hpp"
#include "recon/pipeline/set_up.hpp"

namespace photopeak {

/// All that solving depends on, besides the study.
struct SolveOptions {
  MethodOptions method;
  Schedule schedule;
  std::shared_ptr<const Image> initial;  ///< From `initial_counts`; or null.
  std::optional<CtShift> dragged_ct;
  std::shared_ptr<const Regions> regions;
  bool partial_volume = false;
  /// For the regions and the deviation, which cannot be had from those of unfiltered images.
  std::optional<PostFilter> filter;
  DeviceOptions device;

  bool operator==(const SolveOptions&) const = default;
};

struct Solution {
  std::shared_ptr<const PlannedStudy> planned;  ///< What was solved.
  Image image;                                  ///< In counts, on the modelled grid.
  History history;  ///< Over several frames: the sums of likelihood and time, and the largest change.
  Findings findings;
  Schedule schedule;  ///< As it was run.
  std::string device;
  std::vector<HeldOutScore> held_out;
  std::optional<RegionTracker> regions;
  /// These are in counts, on the written grid.
  std::optional<Image> iterations;  ///< A frame for each.
  std::optional<Image> deviation;   ///< Of each voxel, after the post-filter.
};

/// Reconstructs each frame of the study. Automatic settings are chosen on the first.
Solution solve(const Device& device, SetUpStage& set_up, const std::shared_ptr<const PlannedStudy>& planned,
               const SolveOptions& options, const Observer& observer = {}, const std::stop_token& stop = {});

}  // namespace photopeak
