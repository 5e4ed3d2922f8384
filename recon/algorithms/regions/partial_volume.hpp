#pragma once

#include <optional>
#include <vector>

namespace photopeak {

/// The sum of a region's voxels, were nothing blurred into or out of it.
struct CorrectedTotal {
  double total = 0;
  double deviation = 0;  ///< From counting alone.
};

/// One for each region; none for a region that misses the grid.
using CorrectedTotals = std::vector<std::optional<CorrectedTotal>>;

}  // namespace photopeak
