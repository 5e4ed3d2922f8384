#pragma once

#include <optional>
#include <string>

#include "recon/core/image.hpp"

namespace photopeak {

class Backend;

/// Where the left ventricle lies. The sizes are those of the middle of its wall, and by default an adult's.
struct Ventricle {
  Vec3 centre_mm{};              ///< Half-way from the base to the apex.
  Vec3 axis{0.6, -0.64, -0.48};  ///< The unit vector from the base to the apex.
  double radius_mm = 28;
  double length_mm = 75;

  /// How far the axis is turned from the front towards the patient's left.
  [[nodiscard]] double left_deg() const;
  /// How far it dips from the transaxial plane towards the feet.
  [[nodiscard]] double down_deg() const;

  bool operator==(const Ventricle&) const = default;
};

/// Finds the left ventricle in a perfusion image, whose gates are summed: anywhere, or round a point in its
/// cavity. There is none unless a shell of a heart's size has a wall over much of its surface.
std::optional<Ventricle> find_ventricle(Backend& backend, const Image& image,
                                        const std::optional<Vec3>& inside_mm = {});

/// The highest value in any frame of the ventricle's upper half, which no liver or bowel touches.
float wall_peak(const Image& image, const Ventricle& ventricle);

/// Such as "the apex points 41 degrees to the left of the front and 22 degrees down".
std::string describe(const Ventricle& ventricle);

}  // namespace photopeak
