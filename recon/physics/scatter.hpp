#pragma once

namespace photopeak {

/// The scatter under a photopeak is a trapezoid whose sides are the counts per keV in the windows next to it:
///
///     scatter = (lower / lower width + upper / upper width) x peak width / 2
///
/// This is one side window's weight. With no upper window the trapezoid is a triangle, which for equal widths
/// is the dual-window method's k = 0.5.
constexpr double side_window_weight(double peak_width_kev, double side_width_kev) {
  return peak_width_kev / (2 * side_width_kev);
}

}  // namespace photopeak
