#include "recon/core/message.hpp"

#include <array>

namespace photopeak {

std::string keyword(Option option) {
  // In the order of `Option`.
  // clang-format off
  constexpr std::array keywords{
      "accept_ct", "beta", "calibration", "camera_model", "centre", "collimator", "ct", "ct_shift",
      "dead_time", "defaults_for", "detector_distance", "device", "dose", "filter", "focal_length", "gates",
      "grid", "guide", "head_row", "hours_after_injection", "iterations", "keep_iterations", "motion", "mu",
      "nuclide", "partial_volume", "pinhole_diameter", "psf", "psf_stack", "radius", "scatter",
      "sensitivity", "subsets", "uncertainty", "view_seconds", "voxel", "weight", "window", "window_number"};
  // clang-format on
  static_assert(keywords.size() == static_cast<std::size_t>(Option::window_number) + 1);
  return keywords[static_cast<std::size_t>(option)];
}

std::string Message::spell(std::string (*name)(Option)) const {
  std::string text;
  for (const Part& part : parts) {
    const auto* option = std::get_if<Option>(&part);
    text += option != nullptr ? name(*option) : std::get<std::string>(part);
  }
  return text;
}

}  // namespace photopeak
