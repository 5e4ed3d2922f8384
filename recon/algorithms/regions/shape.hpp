#pragma once

#include <cstdint>

#include "recon/algorithms/regions/region.hpp"

namespace photopeak {

/// A region as it is drawn: an ellipsoid along the patient's axes, or a part of one that an image picks.
struct Shape {
  enum class Kind : std::uint8_t {
    ellipsoid,
    threshold,  ///< What reaches a share of the ellipsoid's maximum.
    grown,      ///< What reaches a share of the peak uphill of the centre, and is joined to that peak.
  };

  std::string name;
  Vec3 centre_mm{};
  Vec3 diameters_mm{};
  Kind kind = Kind::ellipsoid;
  double share = 0.4;

  [[nodiscard]] bool is_picked() const { return kind != Kind::ellipsoid; }
  bool operator==(const Shape&) const = default;
};

/// All of a shape's ellipsoid.
Region ellipsoid_region(const Grid& grid, const Shape& shape);

/// What a shape picks from its ellipsoid. `values` are [z][y][x] on the grid.
Region picked_part(const Region& ellipsoid, const Shape& shape, const Grid& grid,
                   std::span<const float> values);

}  // namespace photopeak
