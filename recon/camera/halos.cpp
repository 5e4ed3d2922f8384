#include "recon/camera/halos.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace photopeak {
namespace {

constexpr std::size_t halos = halo_sigmas_mm.size();
constexpr std::size_t radii = ring_radii_mm.size();
using Matrix = std::array<Halos, halos>;

/// The total on a real detector matters most. A circle of 262 mm has the area of 540 x 400 mm.
constexpr std::array<double, radii> importance{1, 1, 1, 1, 1, 1, 1, 1, 2, 16, 0.5, 0.1};

double dot(const Halos& a, const Halos& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// The inverse of the rows and columns that are bits of `subset`, and 0 elsewhere, by Gauss and Jordan. The
/// matrix is positive definite, so it needs no pivoting.
Matrix inverse_within(Matrix matrix, unsigned subset) {
  const auto has = [&](std::size_t i) { return (subset >> i & 1U) != 0; };
  Matrix inverse{};
  for (std::size_t i = 0; i < halos; ++i) inverse[i][i] = has(i) ? 1 : 0;
  for (std::size_t pivot = 0; pivot < halos; ++pivot) {
    if (!has(pivot)) continue;
    const double scale = 1 / matrix[pivot][pivot];
    for (Matrix* side : {&matrix, &inverse}) {
      for (double& value : (*side)[pivot]) value *= scale;
    }
    for (std::size_t row = 0; row < halos; ++row) {
      if (row == pivot || !has(row)) continue;
      const double factor = matrix[row][pivot];
      for (Matrix* side : {&matrix, &inverse}) {
        for (std::size_t i = 0; i < halos; ++i) (*side)[row][i] -= factor * (*side)[pivot][i];
      }
    }
  }
  return inverse;
}

struct NormalEquations {
  std::array<Halos, radii> within{};  ///< Each halo's share inside each radius.
  std::vector<Matrix> inverses;       ///< For every choice of halos.

  NormalEquations() {
    Matrix products{};
    for (std::size_t ring = 0; ring < radii; ++ring) {
      for (std::size_t i = 0; i < halos; ++i)
        within[ring][i] = -std::expm1(-std::pow(ring_radii_mm[ring] / halo_sigmas_mm[i], 2) / 2);
      for (std::size_t i = 0; i < halos; ++i) {
        for (std::size_t j = 0; j < halos; ++j)
          products[i][j] += importance[ring] * within[ring][i] * within[ring][j];
      }
    }
    for (unsigned subset = 1; subset < 1U << halos; ++subset)
      inverses.push_back(inverse_within(products, subset));
  }
};

}  // namespace

Halos fit_halos(const Rings& rings) {
  static const NormalEquations equations;
  Halos right_side{};
  double counts_within = 0;
  for (std::size_t ring = 0; ring < radii; ++ring) {
    counts_within += rings[ring];
    for (std::size_t i = 0; i < halos; ++i)
      right_side[i] += importance[ring] * equations.within[ring][i] * counts_within;
  }
  // With so few unknowns, least squares can be tried on every subset of them. A solution lowers the sum of
  // squares by its product with the right side.
  Halos best{};
  if (counts_within == 0) return best;
  for (const Matrix& inverse : equations.inverses) {
    Halos fit{};
    for (std::size_t i = 0; i < halos; ++i) fit[i] = dot(inverse[i], right_side);
    if (std::ranges::min(fit) >= 0 && dot(fit, right_side) > dot(best, right_side)) best = fit;
  }
  return best;
}

}  // namespace photopeak
