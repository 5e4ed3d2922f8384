#pragma once

#include <array>
#include <cstdint>

namespace photopeak {

/// How a photon reached the crystal. Where several apply, the last of them is taken.
enum class Route : std::uint8_t { geometric, penetration, cover_scatter, backscatter, collimator_scatter };
inline constexpr int route_count = 5;

/// A simulated photon that left energy in the crystal. The holes are far smaller than the distance to a
/// source, so one simulation serves every distance. A count stands for all its turns by 60 degrees and their
/// mirror images.
struct Count {
  double weight = 0;                  ///< For each photon that the source emits.
  double deposit_kev = 0;             ///< Before the blur in energy.
  std::array<double, 2> slope{};      ///< dx / dz and dy / dz of the photon as it was emitted.
  std::array<double, 2> offset_mm{};  ///< From where it met the face to the centroid of its deposits.
  Route route = Route::geometric;
  Route collimator_route = Route::geometric;  ///< Whatever happened behind the collimator.
  /// Whether it flew straight down one hole, perhaps through its edges, and was counted where it arrived.
  bool in_core = false;

  /// From the point of the face that is nearest to the source.
  [[nodiscard]] std::array<double, 2> place_mm(double distance_mm) const {
    return {distance_mm * slope[0] + offset_mm[0], distance_mm * slope[1] + offset_mm[1]};
  }
};

}  // namespace photopeak
