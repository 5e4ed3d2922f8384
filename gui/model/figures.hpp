#pragma once

#include <string>
#include <string_view>

namespace photopeak::gui {

/// With so many significant digits, and no exponent unless it is tiny: 1085, 12.5 or 0.0031.
std::string figure(double value, int digits = 4);

/// How an image's values are shown: Bq/mL as kBq/mL, and the rest as they are.
struct ShownUnits {
  explicit ShownUnits(std::string_view stored);

  /// Such as "1085 kBq/mL".
  [[nodiscard]] std::string text(double stored_value) const {
    return figure(factor * stored_value) + " " + name;
  }

  std::string name;
  double factor = 1;
};

}  // namespace photopeak::gui
