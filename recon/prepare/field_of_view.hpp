#pragma once

#include <algorithm>
#include <cmath>

#include "recon/prepare/plan.hpp"

/// How far from the axis the views see, and how far the object reaches.
namespace photopeak {

struct Span {
  double low_mm = HUGE_VAL;
  double high_mm = -HUGE_VAL;

  void include(double mm) { low_mm = std::min(low_mm, mm), high_mm = std::max(high_mm, mm); }
};

struct FieldOfView {
  double radius_mm = 0;  ///< The farthest that the ray of a live pixel passes from the axis.
  Span z;                ///< Where such rays pass the axis.

  // The same of the rays that hold nearly all counts.
  double counted_radius_mm = 0;
  Span counted_z;
  double steepest_slope = 0;  ///< Of those rays, along z.

  /// Whether the outermost rays still hold counts, so that the object is wider than the views.
  bool overflows = false;
  /// Where the counts would then end, going by how they fall off in the views that show it widest.
  double extrapolated_radius_mm = HUGE_VAL;
};

FieldOfView find_field_of_view(const Study& study, const Plan& plan);

/// How far from the axis the study's maps or CT show the body, between these heights; 0 without any.
double find_body_radius_mm(const Study& study, const Plan& plan, const Span& z);

/// How near to the axis any pinhole or focus comes. It is infinite for parallel holes.
double nearest_focus_mm(const CameraGeometry& camera);

/// Throws if the maps or the CT show the body at a pinhole or a focus.
void check_focus_is_in_air(const Study& study, const Plan& plan);

}  // namespace photopeak
