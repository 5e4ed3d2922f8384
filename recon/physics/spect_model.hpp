#pragma once

#include <vector>

#include "recon/core/detector.hpp"
#include "recon/core/grid.hpp"
#include "recon/core/optics.hpp"
#include "recon/core/response.hpp"

namespace photopeak {

/// Where one view sees the grid. Pixel centres are at whole numbers, counted from 0. Whatever the collimator,
/// the column and the row are those straight opposite, where parallel holes would picture the point.
struct ViewGeometry {
  double angle_deg = 0;
  double radius_mm = 0;
  double axis_column = 0;      ///< The column onto which the axis of rotation projects.
  double first_slice_row = 0;  ///< The row that is level with slice 0; it may lie off the detector.
  double scale = 1;            ///< Counts in this view for each unit of the image.
  int bed = 0;

  bool operator==(const ViewGeometry&) const = default;
};

/// A gamma camera and an image's grid. With a scale of 1, a voxel's value is the counts that one view would
/// record from it without attenuation. Where that depends on its place, the place is `reference_mm` in front
/// of the collimator.
struct SpectModel {
  Detector detector;
  /// Axis-aligned, with voxels that are square in x and y. Only those in the cylinder about its middle that
  /// spans its longer side take part.
  Grid grid;
  std::vector<ViewGeometry> views;
  Response response;  ///< Of converging holes as if they were parallel; for pinholes, the detector's own.
  std::vector<float> mu_per_cm;  ///< [z][y][x] on `grid`; empty for no attenuation.
  Optics optics;

  /// Whether it has parallel holes and a square grid, with voxels as large as the pixels.
  [[nodiscard]] bool has_voxels_like_pixels() const;
  /// Whether the voxels at (x, y) lie inside the cylinder.
  [[nodiscard]] bool holds(int x, int y) const;
  /// Throws an `Error` unless the model is as described above.
  void validate() const;

  bool operator==(const SpectModel&) const = default;
};

}  // namespace photopeak
