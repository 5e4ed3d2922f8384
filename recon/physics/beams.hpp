#pragma once

#include <vector>

#include "recon/core/detector.hpp"
#include "recon/core/grid.hpp"
#include "recon/core/optics.hpp"
#include "recon/core/response.hpp"

/// Every collimator is described in the frame of its head, in millimetres: along the columns and the rows
/// from the middle of its face, and by the *depth* in front of that face.
namespace photopeak {

/// A column or a row, counted from 0, in that frame.
inline double column_mm(const Detector& detector, double column) {
  return (column - (detector.columns - 1) / 2.0) * detector.column_spacing_mm;
}
inline double row_mm(const Detector& detector, double row) {
  return (row - (detector.rows - 1) / 2.0) * detector.row_spacing_mm;
}

/// How the rays converge along one axis of the detector. By default they are parallel.
struct Convergence {
  double focus_mm = 0;  ///< The place along that axis at which they meet.
  double scale_at_face = 1;
  double scale_per_mm = 0;

  /// For rays that meet at `depth_mm`, and are detected `behind_mm` behind the face.
  static Convergence towards(double focus_mm, double depth_mm, double behind_mm) {
    return {focus_mm, depth_mm / (depth_mm + behind_mm), -1 / (depth_mm + behind_mm)};
  }

  /// 1 / magnification. It is negative beyond the focus, which is why a pinhole's picture is inverted.
  [[nodiscard]] double scale(double depth_mm) const { return scale_at_face + scale_per_mm * depth_mm; }
  [[nodiscard]] double picture_mm(double place_mm, double depth_mm) const {
    return focus_mm + (place_mm - focus_mm) / scale(depth_mm);
  }
  /// Where the ray that is detected at `detected_mm` passes a depth, and how far it moves for each mm of
  /// that.
  [[nodiscard]] double source_mm(double detected_mm, double depth_mm) const {
    return focus_mm + (detected_mm - focus_mm) * scale(depth_mm);
  }
  [[nodiscard]] double slope(double detected_mm) const { return (detected_mm - focus_mm) * scale_per_mm; }
};

/// The rays of one pinhole, or of all the holes of another collimator.
///
/// With t the angle between a ray and the face's normal, converging holes pass M cos^2 t times as many
/// photons as parallel ones, where M is the magnification of an area (Moyer 1974, J Nucl Med 15:59). A
/// pinhole of diameter d passes d^2 cos a / (16 r^2) of those from a distance r and an angle a off its axis
/// (Mallard and Myers 1963, Phys Med Biol 8:165), which is in proportion to M cos^2 t cos a.
struct Beam {
  Convergence columns;
  Convergence rows;
  double gain = 1;  ///< Makes the sensitivity 1 at `reference_mm`, for all of a head's beams together.

  // Of a pinhole.
  double diameter_mm = 0;
  Vec3 axis{0, 0, 1};      ///< A unit vector: along the columns, the rows and the depth.
  double edge_cosine = 0;  ///< Of the greatest angle from the axis that it sees.

  [[nodiscard]] bool is_pinhole() const { return diameter_mm > 0; }
  /// Without the cosines.
  [[nodiscard]] double sensitivity(double depth_mm) const {
    return gain / (columns.scale(depth_mm) * rows.scale(depth_mm));
  }
  /// Towards a focus the magnification has no bound. A beam is followed until that is this many times what it
  /// is at the axis of rotation.
  static constexpr double most_magnified = 8;
  [[nodiscard]] bool reaches(double depth_mm, double radius_mm) const {
    return most_magnified * columns.scale(depth_mm) / columns.scale(radius_mm) >= 1;
  }
  /// Whether the ray that is detected at this place lies within a pinhole's opening.
  [[nodiscard]] bool passes(double lateral_mm, double axial_mm) const;
  /// The diameter of a pinhole's shadow on the detector. That of a tilted one is an ellipse, of this area.
  [[nodiscard]] double shadow_mm(double depth_mm) const;
};

/// The depth at which a voxel's value is the counts that a view records from it in air: on the middle ray of
/// a fan or cone, or on the axis of every pinhole. It is 100 mm, where makers state a camera's sensitivity,
/// or half way to a focus that is nearer than twice that.
double reference_mm(const Optics& optics);

/// The standard deviation, across the axis, of the picture of a point at this depth, as a length in the
/// object.
double resolution_sigma_mm(const Beam& beam, const GaussianResponse& response, double depth_mm);

/// Throws an `Error` if the optics lack what their kind needs.
std::vector<Beam> beams_of(const Optics& optics);

}  // namespace photopeak
