#include "recon/prepare/geometry.hpp"

#include <cmath>
#include <numbers>
#include <utility>

namespace photopeak {
namespace {

/// Removes rounding errors, so that a view which is level with the slices needs no interpolation.
double snapped(double value) {
  return std::abs(value - std::round(value)) < 1e-6 ? std::round(value) : value;
}

ViewGeometry place_view(const Pose& pose, const Detector& detector, const Grid& grid) {
  const double t = pose.angle_deg * std::numbers::pi / 180;
  // The table sags between beds, so the grid's axis may be a little off this bed's.
  const double dx = grid.centre_mm()[0] - pose.centre_mm[0];
  const double dy = grid.centre_mm()[1] - pose.centre_mm[1];
  const double lateral_mm = pose.lateral_shift_mm - dx * std::cos(t) + dy * std::sin(t);
  const double axial_mm = pose.axial_shift_mm + grid.origin_mm[2] - pose.centre_mm[2];
  return {.angle_deg = pose.angle_deg,
          .radius_mm = pose.radius_mm > 0 ? pose.radius_mm - snapped(dx * std::sin(t) + dy * std::cos(t)) : 0,
          .axis_column = (detector.columns - 1) / 2.0 + snapped(lateral_mm / detector.column_spacing_mm),
          .first_slice_row = snapped((detector.rows - 1) / 2.0 + axial_mm / detector.row_spacing_mm),
          .scale = pose.scale,
          .bed = pose.bed};
}

}  // namespace

Pose Pose::of(const Scan& scan, const View& view) {
  return {scan.centre_mm, view.angle_deg, view.radius_mm, view.lateral_shift_mm, view.axial_shift_mm};
}

Grid grid_matching(const Detector& detector, const Vec3& centre_mm) {
  const auto [columns, rows, column_mm, row_mm] = detector;
  return Grid::centred({columns, columns, rows}, {column_mm, column_mm, row_mm}, centre_mm);
}

std::vector<ViewGeometry> place_views(const CameraGeometry& camera, const Grid& grid) {
  std::vector<ViewGeometry> views;
  views.reserve(camera.poses.size());
  for (const Pose& pose : camera.poses) views.push_back(place_view(pose, camera.detector, grid));
  return views;
}

SpectModel make_model(const CameraGeometry& camera, const Grid& grid, Medium medium) {
  return {.detector = camera.detector,
          .grid = grid,
          .views = place_views(camera, grid),
          .response = camera.collimator.response,
          .mu_per_cm = std::move(medium.mu_per_cm),
          .optics = camera.collimator.optics};
}

SystemModel make_model(const Geometry& geometry, const Grid& grid, Medium medium) {
  if (const auto* tables = std::get_if<TableModel>(&geometry)) return *tables;
  if (const auto* matrix = std::get_if<MatrixModel>(&geometry)) return *matrix;
  return make_model(std::get<CameraGeometry>(geometry), grid, std::move(medium));
}

}  // namespace photopeak
