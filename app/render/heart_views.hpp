#pragma once

#include <string>

#include "app/render/colour.hpp"
#include "app/render/plane.hpp"
#include "recon/heart/ventricle.hpp"

namespace photopeak::render {

/// Shown by the joint convention of the AHA, the ACC and the SNM (1992).
enum class HeartView { short_axis, vertical_long_axis, horizontal_long_axis };
inline constexpr std::array all_heart_views{HeartView::short_axis, HeartView::vertical_long_axis,
                                            HeartView::horizontal_long_axis};

/// The name of a view, and the parts of the ventricle at each edge of the screen.
struct HeartLabels {
  std::string_view name, left, right, top, bottom;
  std::string_view order;  ///< In which its slices are shown.
};
HeartLabels labels_of(HeartView view);

/// A square of `pixels` that frames the ventricle. `offset_mm` is from its centre, in the order of the
/// slices.
PlaneGeometry heart_plane(const Ventricle& ventricle, HeartView view, int pixels, double offset_mm = 0);

/// A row of slices for each view, with the wall's peak at the top of the scale. Gates are averaged.
Picture heart_picture(Backend& backend, const Image& image, const Ventricle& ventricle,
                      const std::string& units);

}  // namespace photopeak::render
