#include "recon/physics/spect_model.hpp"

#include <algorithm>
#include <cmath>

#include "recon/core/error.hpp"
#include "recon/physics/beams.hpp"
#include "recon/physics/support.hpp"

namespace photopeak {

namespace {

void check_width(const GaussianResponse& response, const SpectModel& model, const ViewGeometry& view) {
  constexpr double widest_pixels = 64;
  const Detector& detector = model.detector;
  const double sigma_mm = response.sigma_mm(view.radius_mm + cylinder_mm(model.grid));
  const double sigma_pixels = sigma_mm / std::min(detector.column_spacing_mm, detector.row_spacing_mm);
  if (!(sigma_pixels <= widest_pixels) || response.sigma0_mm < 0 || response.slope < 0) {
    throw Error(
        "the collimator response must not be negative, nor its sigma over {} pixels; it reaches {:.4g}",
        widest_pixels, sigma_pixels);
  }
}

void check_focus(const SpectModel& model) {
  if (model.optics.is_parallel()) return;
  if (std::holds_alternative<MeasuredResponse>(model.response))
    throw Error("a stack of measured responses serves only parallel holes");
  for (const Beam& beam : beams_of(model.optics)) {
    for (const ViewGeometry& view : model.views) {
      if (!(view.radius_mm > 0) || !(beam.is_pinhole() || beam.columns.scale(view.radius_mm) > 0))
        throw Error("the axis must lie in front of the collimator, and before the focus of its holes");
    }
  }
}

}  // namespace

bool SpectModel::has_voxels_like_pixels() const {
  const Vec3 voxel_mm{detector.column_spacing_mm, detector.column_spacing_mm, detector.row_spacing_mm};
  return optics.is_parallel() && grid.size[0] == grid.size[1] && grid.spacing_mm == voxel_mm;
}

bool SpectModel::holds(int x, int y) const {
  return in_cylinder(x, y, grid);
}

void SpectModel::validate() const {
  if (views.empty() || detector.columns < 1 || detector.rows < 1 || std::ranges::min(grid.size) < 1) {
    throw Error("the model has no views, pixels or voxels");
  }
  if (grid.spacing_mm[0] != grid.spacing_mm[1] || !(grid.voxel_ml() > 0)) {
    throw Error("the model's voxels must be square in x and y");
  }
  if (!mu_per_cm.empty() && mu_per_cm.size() != grid.voxels()) {
    throw Error("the mu map has {} voxels and the grid has {}", mu_per_cm.size(), grid.voxels());
  }
  check_focus(*this);
  constexpr double farthest_pixel = 1e5;
  for (std::size_t i = 0; i < views.size(); ++i) {
    const ViewGeometry& view = views[i];
    const bool sound = std::isfinite(view.angle_deg + view.radius_mm + view.scale) && view.scale >= 0 &&
                       std::abs(view.axis_column) + std::abs(view.first_slice_row) < farthest_pixel;
    if (!sound) throw Error("view {} has an impossible angle, radius, shift or scale", i);
    if (const auto* gaussian = std::get_if<GaussianResponse>(&response)) check_width(*gaussian, *this, view);
  }
}

}  // namespace photopeak
