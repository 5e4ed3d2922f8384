#pragma once

#include "recon/camera/camera.hpp"
#include "recon/core/vec3.hpp"
#include "recon/physics/photon.hpp"

namespace photopeak {

/// A straight flight inside a collimator.
struct Passage {
  double lead_mm = 0;
  double length_mm = 0;
  bool leaves = false;        ///< Whether it ends at the front or the back.
  bool changes_hole = false;  ///< Whether it crosses the middle of a septum.
};

/// The lead of a collimator without edges. Its face is at z = 0, and a hole is centred on the z axis with two
/// of its flats facing along x.
class Septa {
 public:
  explicit Septa(const Camera& camera);

  /// Two numbers from 0 to 1 choose a point of the face, within one period of the pattern.
  [[nodiscard]] Vec3 on_face(double across, double along) const;

  /// Follows a ray until it leaves, meets an opaque septum, or has passed through `most_lead_mm`.
  [[nodiscard]] Passage follow(const Vec3& from_mm, const Direction& direction, double most_lead_mm) const;

 private:
  double hole_mm_;
  double pitch_mm_;
  double length_mm_;
  bool opaque_;
};

}  // namespace photopeak
