#include "gui/model/figures.hpp"

#include <fmt/core.h>

#include <cmath>

namespace photopeak::gui {

std::string figure(double value, int digits) {
  return std::abs(value) < std::pow(10, digits - 1) ? fmt::format("{:.{}g}", value, digits)
                                                    : fmt::format("{:.0f}", value);
}

ShownUnits::ShownUnits(std::string_view stored) : name(stored) {
  if (!stored.starts_with("Bq/mL")) return;
  name = fmt::format("k{}", stored);
  factor = 1e-3;
}

}  // namespace photopeak::gui
