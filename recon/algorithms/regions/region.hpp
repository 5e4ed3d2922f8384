#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "recon/core/image.hpp"
#include "recon/core/outline.hpp"

namespace photopeak {

/// A part of a grid. A voxel that the region's surface cuts belongs to it in proportion.
struct Region {
  /// Neighbours along x, from (x, y, z) on, of each of which the region holds the same share.
  struct Run {
    int x = 0;
    int y = 0;
    int z = 0;
    int length = 0;
    float share = 1;
  };

  std::string name;
  std::vector<Run> runs;  ///< In the order of the voxels; empty if the region misses the grid.
  /// The share of its volume that the runs hold. The rest lies outside the grid, or in unmeasured slices.
  double measured_share = 1;

  /// Voxels must come in order. One with no share is passed over.
  void add(int x, int y, int z, float share);
  /// The sum of the shares.
  [[nodiscard]] double voxels() const;
  /// Sets `measured_share` from the volume that it has on and off the grid.
  void compare_with_whole(const Grid& grid, double whole_ml);
};

/// Regions on one grid. They may overlap.
struct Regions {
  Grid grid;
  std::vector<Region> members;
  std::vector<bool> measured_slices;  ///< Empty if all are.

  /// Cuts away what lies in the other slices, whose zeros say nothing of the activity there.
  void keep_to_slices(std::vector<bool> measured);
  [[nodiscard]] bool is_measured(int z) const { return measured_slices.empty() || measured_slices[z]; }
};

struct Sphere {
  Vec3 centre_mm{};
  double diameter_mm = 0;
};

inline constexpr std::size_t most_labels = 4096;

Region whole_region(const Grid& grid, std::string name);
Region sphere_region(const Grid& grid, const Sphere& sphere, std::string name);

/// One region for each value but 0 of `labels`, which may lie on any grid, in ascending order. Throws an
/// `Error` unless the values are whole numbers.
Regions label_regions(const Grid& grid, const Image& labels);

/// Each contour stands for a slab that reaches half-way to the next slice. Throws an `Error` unless an
/// outline's contours are parallel.
Regions outline_regions(const Grid& grid, std::span<const Outline> outlines);

/// The part of `region` where `values`, which are [z][y][x] on `grid`, are at least `level`.
Region part_above(const Region& region, const Grid& grid, std::span<const float> values, double level);

/// As `label_regions`, but by the label's value, and empty if `labels` holds only zeros.
std::map<float, Region> regions_by_label(const Grid& grid, const Image& labels);

}  // namespace photopeak
