#pragma once

#include <string>
#include <vector>

#include "app/job/in_memory.hpp"
#include "app/settings/setting.hpp"
#include "recon/algorithms/regions/region.hpp"
#include "recon/prepare/findings.hpp"

namespace photopeak {

struct RegionOptions {
  std::string file;
  GivenImage given_labels;
  std::vector<double> spheres;      ///< x, y, z and the diameter of each.
  std::vector<std::string> shapes;  ///< As `parse_shapes` reads them.

  [[nodiscard]] bool any() const { return !file.empty() || !spheres.empty() || !shapes.empty(); }
  /// Whether some are picked by the image's values.
  [[nodiscard]] bool needs_image() const;
  Settings settings();
  /// Throws a `UsageError` unless they make sense.
  void check() const;

  bool operator==(const RegionOptions&) const = default;
};

/// Where the image that is to be measured lies.
struct ImagePlace {
  Grid grid;
  bool placed = true;  ///< Whether the grid is in the patient's coordinates.
  std::string frame_of_reference;
};

/// The file's regions, the spheres, then each shape's whole ellipsoid. Throws if they are in another frame of
/// reference, or all miss the image.
Regions load_regions(const RegionOptions& options, const ImagePlace& place, Findings& findings);

/// Narrows the thresholds and grown regions among them to what the image's first frame picks.
void pick_regions(const RegionOptions& options, const Image& image, Regions& regions);

}  // namespace photopeak
