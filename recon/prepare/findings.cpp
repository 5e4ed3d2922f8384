#include "recon/prepare/findings.hpp"

#include <array>

namespace photopeak {

std::string_view Finding::kind_name() const {
  return kind == Kind::found ? "found" : kind == Kind::assumed ? "assumed" : "warning";
}

std::string Finding::heading() const {
  // In the order of `Topic`.
  // clang-format off
  constexpr std::array names{
      "Algorithm", "Attenuation", "Axis", "Beds", "Camera", "Centre", "Collimator", "Count rate", "CT",
      "Damaged", "Detector", "Device", "File", "Filter", "Fit", "Gates", "Grid", "Guide", "Head end",
      "Heads", "Ignored", "Image", "Job", "Model", "Motion", "Nuclide", "Orbit", "Photopeaks", "Prior",
      "Recon", "Regions", "Scan", "Scatter", "Stopping", "Time", "Truncation", "Uncertainty", "Units",
      "Values", "Views", "Window"};
  // clang-format on
  static_assert(names.size() == static_cast<std::size_t>(Topic::window) + 1);
  return names[static_cast<std::size_t>(topic)] + (which.empty() ? "" : " " + which);
}

}  // namespace photopeak
