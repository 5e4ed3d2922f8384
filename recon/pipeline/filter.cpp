#include "recon/pipeline/filter.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "recon/imaging/filters.hpp"
#include "recon/physics/beams.hpp"
#include "recon/pipeline/schedule.hpp"
#include "recon/prepare/response_choice.hpp"

namespace photopeak {
namespace {

/// Undoing the collimator's blur restores frequencies up to a sharp limit, so edges ring and a maximum
/// overshoots. That limit goes inversely with the blur, so the Gaussian that damps the ringing is a fixed
/// share of the resolution at the axis. Coarse voxels ring by themselves, and need one and a half of their
/// width.
double fwhm_against_overshoot_mm(const Plan& plan) {
  constexpr double share_of_resolution = 0.7;
  return std::max(share_of_resolution * resolution_mm(plan), 1.5 * plan.layout.written.spacing_mm[0]);
}

}  // namespace

double resolution_mm(const Plan& plan) {
  double sigma_mm = 0;
  const Response& response = plan.peaks.front().response;
  const auto* gaussian = std::get_if<GaussianResponse>(&response);
  for (const ViewGeometry& view : plan.views()) {
    const double own_mm = gaussian != nullptr
                              ? resolution_sigma_mm(beams_of(plan.camera()->collimator.optics).front(),
                                                    *gaussian, view.radius_mm)
                              : blur_sigma_mm(response, view.radius_mm);
    sigma_mm += own_mm / static_cast<double>(plan.view_count());
  }
  return std::sqrt(8 * std::numbers::ln2) * sigma_mm;
}

std::optional<PostFilter> choose_filter(const Options& options, const Plan& plan) {
  if (const auto* given = std::get_if<PostFilter>(&options.filter)) return *given;
  // FBP has its window, and undoes no blur.
  const bool overshoot_matters = unit_for_defaults(options) == Unit::suv && options.method.iterates();
  if (!std::holds_alternative<Automatic>(options.filter) || !overshoot_matters) return std::nullopt;
  return GaussianFilter{to_two_digits(fwhm_against_overshoot_mm(plan))};
}

std::string describe(const std::optional<PostFilter>& filter) {
  if (!filter) return "none";
  if (const auto* gaussian = std::get_if<GaussianFilter>(&*filter))
    return fmt::format("gaussian:{}", gaussian->fwhm_mm);
  const auto [cutoff_per_cm, order] = std::get<ButterworthFilter>(*filter);
  return fmt::format("butterworth:{},{}", cutoff_per_cm, order);
}

std::vector<SliceRun> measured_runs(const std::vector<bool>& measured) {
  std::vector<SliceRun> runs;
  for (int z = 0; z < std::ssize(measured); ++z) {
    if (!measured[z]) continue;
    if (z == 0 || !measured[z - 1]) runs.push_back({.first = z});
    ++runs.back().count;
  }
  return runs;
}

void filter_live_slices(Backend& backend, const PostFilter& filter, const Plan& plan, Image& image) {
  for (const auto& [first, count] : measured_runs(plan.layout.live)) {
    Image slab{.grid = image.grid};
    slab.grid.size[2] = count;
    for (int frame = 0; frame < image.frames; ++frame) {
      float* values = &image.at(0, 0, first) + frame * image.grid.voxels();
      slab.values.assign(values, values + slab.grid.voxels());
      post_filter(backend, slab, filter);
      std::ranges::copy(slab.values, values);
    }
  }
}

}  // namespace photopeak
