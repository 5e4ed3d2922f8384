#pragma once

#include <optional>
#include <string>

#include "recon/backend/backend.hpp"
#include "recon/pipeline/options.hpp"

namespace photopeak {

/// The FWHM of the first photopeak's response at the axis, in the mean of the views.
double resolution_mm(const Plan& plan);

/// The post-filter with its default filled in.
std::optional<PostFilter> choose_filter(const Options& options, const Plan& plan);

/// As users type it, such as "gaussian:11" or "none".
std::string describe(const std::optional<PostFilter>& filter);

struct SliceRun {
  int first = 0;
  int count = 0;
};

std::vector<SliceRun> measured_runs(const std::vector<bool>& measured);

/// Filters an image on the written grid. Each run of live slices is filtered by itself, so that the zeros of
/// unmeasured slices neither darken it nor fill with its counts.
void filter_live_slices(Backend& backend, const PostFilter& filter, const Plan& plan, Image& image);

}  // namespace photopeak
