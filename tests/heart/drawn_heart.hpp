#pragma once

#include "recon/heart/ventricle.hpp"

namespace photopeak::test {

struct DrawnHeart {
  Image image;
  Ventricle truth;
};

/// A blurred, noisy chest. The seed decides the ventricle's shape, size, place and direction, its defects,
/// the right ventricle, and a liver, a gall bladder and loops of bowel that are up to five times as hot.
DrawnHeart draw_heart(int seed, bool with_heart = true);

double degrees_between(const Vec3& a, const Vec3& b);

}  // namespace photopeak::test
