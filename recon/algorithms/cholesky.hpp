#pragma once

#include <span>
#include <vector>

namespace photopeak {

/// The normal matrix H of a least-squares fit with any number of weights, as L L'.
class Cholesky {
 public:
  /// Row i holds H's elements up to the diagonal. H must be positive definite.
  explicit Cholesky(std::vector<std::vector<double>> lower_triangle);

  /// H^-1 right_side
  [[nodiscard]] std::vector<double> solve(std::span<const double> right_side) const;
  /// c' H^-1 c: the variance of this combination of the weights.
  [[nodiscard]] double variance_of(std::span<const double> combination) const;

 private:
  /// L^-1 values
  [[nodiscard]] std::vector<double> forward(std::span<const double> values) const;

  std::vector<std::vector<double>> lower_;
};

}  // namespace photopeak
