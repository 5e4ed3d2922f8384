#pragma once

#include <cstdint>
#include <vector>

#include "recon/core/image.hpp"

namespace photopeak::scatter {

/// The patient as cells of so much water and so much cortical bone.
struct Body {
  int margin = 0;  ///< The slices added at each end, as copies of the last.
  int slices = 0;  ///< With those.
  /// As `Transport` and `Scoring` take them.
  std::vector<std::uint32_t> matter;
  std::vector<int> places;
  double most_water = 0;  ///< Of the most opaque cell.
  double most_bone = 0;

  /// [y][x]: the columns of cells that hold matter are numbered from 1, and all others are 0.
  std::vector<int> columns;
  int column_count = 1;
  std::vector<float> water;  ///< [column][z], without the margins.
  std::vector<float> bone;
};

/// Up to water's mu, a cell is water and air. Above it, bone takes the place of water.
Body make_body(const Image& mu_per_cm, double kev, int margin);

}  // namespace photopeak::scatter
