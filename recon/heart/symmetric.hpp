#pragma once

#include <algorithm>
#include <cmath>

#include "recon/core/vec3.hpp"

namespace photopeak::heart {

/// A symmetric 3 x 3 matrix.
struct Symmetric {
  std::array<Vec3, 3> rows{};

  /// In ascending order, by the trigonometric solution of the cubic.
  [[nodiscard]] Vec3 eigenvalues() const {
    const double mean = (rows[0][0] + rows[1][1] + rows[2][2]) / 3;
    const auto [a, b, c] = less(mean);
    const double spread = std::sqrt((dot(a, a) + dot(b, b) + dot(c, c)) / 6);
    if (!(spread > 0)) return {mean, mean, mean};
    const double cosine = std::clamp(dot(a, cross(b, c)) / (2 * spread * spread * spread), -1.0, 1.0);
    const double angle = std::acos(cosine) / 3;
    const double highest = mean + 2 * spread * std::cos(angle);
    const double lowest = mean + 2 * spread * std::cos(angle + 120 * degree);
    return {lowest, 3 * mean - lowest - highest, highest};
  }

  /// A unit vector, for an eigenvalue that is not repeated.
  [[nodiscard]] Vec3 eigenvector(double eigenvalue) const {
    const auto [a, b, c] = less(eigenvalue);
    const Vec3 longest = std::ranges::max({cross(a, b), cross(b, c), cross(c, a)}, {},
                                          [](const Vec3& normal) { return dot(normal, normal); });
    return dot(longest, longest) > 0 ? moved({}, 1 / std::sqrt(dot(longest, longest)), longest)
                                     : Vec3{1, 0, 0};
  }

 private:
  [[nodiscard]] std::array<Vec3, 3> less(double diagonal) const {
    std::array<Vec3, 3> result = rows;
    for (int i = 0; i < 3; ++i) result[i][i] -= diagonal;
    return result;
  }
};

}  // namespace photopeak::heart
