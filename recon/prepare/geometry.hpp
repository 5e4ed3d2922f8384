#pragma once

#include <variant>
#include <vector>

#include "recon/core/scan.hpp"
#include "recon/physics/problem.hpp"

namespace photopeak {

/// Where the detector is in the patient's coordinates for one view. Angles and shifts are as in `View`.
struct Pose {
  Vec3 centre_mm{};  ///< The point on the axis of rotation that is level with the middle row.
  double angle_deg = 0;
  double radius_mm = 0;
  double lateral_shift_mm = 0;
  double axial_shift_mm = 0;
  double scale = 1;  ///< Counts in this view for each unit of the image; 0 if it failed to record.
  int bed = 0;

  static Pose of(const Scan& scan, const View& view);

  bool operator==(const Pose&) const = default;
};

/// As in `SpectModel`.
struct Collimation {
  Response response;
  Optics optics;
};

/// A gamma camera on its orbit. It says nothing of the image's voxels.
struct CameraGeometry {
  Collimation collimator;
  Detector detector;
  std::vector<Pose> poses;  ///< Bed after bed.

  [[nodiscard]] bool has_parallel_holes() const { return collimator.optics.is_parallel(); }
};

/// How the counts arise from the patient: through a camera, or by weights that the user has worked out.
using Geometry = std::variant<CameraGeometry, TableModel, MatrixModel>;

/// What the photons cross on their way out, on the image's grid.
struct Medium {
  std::vector<float> mu_per_cm;  ///< [z][y][x]; empty for no attenuation.
};

/// A voxel for each pixel, over the square that the detector spans as it turns about `centre_mm`.
Grid grid_matching(const Detector& detector, const Vec3& centre_mm = {});

/// Where each pose sees `grid`, which need not be centred on that pose's axis.
std::vector<ViewGeometry> place_views(const CameraGeometry& camera, const Grid& grid);

SpectModel make_model(const CameraGeometry& camera, const Grid& grid, Medium medium);

/// A user's weights hold their own grid and attenuation, and so are their own model.
SystemModel make_model(const Geometry& geometry, const Grid& grid, Medium medium);

}  // namespace photopeak
