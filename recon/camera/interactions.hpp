#pragma once

#include <cstdint>

#include "recon/core/vec3.hpp"
#include "recon/physics/cross_sections.hpp"
#include "recon/physics/photon.hpp"
#include "recon/physics/random.hpp"

namespace photopeak {

/// A photon in a camera's head, whose z points away from the patient.
struct Photon {
  Vec3 place_mm{};
  Direction direction;
  double kev = 0;
  double weight = 0;

  void fly(double mm) {
    place_mm = {place_mm[0] + mm * direction.x, place_mm[1] + mm * direction.y,
                place_mm[2] + mm * direction.z};
  }
};

enum class Interaction : std::uint8_t { compton, rayleigh, fluorescence, absorption };

/// What photons do in one material. It remembers the last energy's cross-sections, so each thread needs its
/// own.
class Interactions {
 public:
  explicit Interactions(Material material) : material_(material) {}

  [[nodiscard]] double attenuation_per_mm(double kev) { return at(kev).total_per_cm() / 10; }

  /// Draws what happens at a collision, and changes the photon's direction and energy to match.
  Interaction collide(Photon& photon, Random& random);

  /// The chance that a collision is of this kind, and sends a photon into a steradian at this angle.
  [[nodiscard]] double chance_per_sr(Interaction kind, double kev, double half_angle_sine);
  /// The energy that such a photon has.
  [[nodiscard]] double kev_after(Interaction kind, double kev, double half_angle_sine, Random& random) const;

 private:
  const CrossSections& at(double kev);
  [[nodiscard]] double fluorescence_per_cm(double kev);

  Material material_;
  double last_kev_ = 0;
  CrossSections last_;
};

}  // namespace photopeak
