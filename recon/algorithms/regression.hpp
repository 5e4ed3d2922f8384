#pragma once

#include <array>
#include <cmath>

namespace photopeak {

/// Bayesian linear regression: each value is a weighted sum of `N` known terms plus Gaussian noise, and each
/// weight has a Gaussian prior about 0.
template <int N>
class Regression {
 public:
  using Terms = std::array<double, N>;

  struct Solution {
    Terms weights{};
    double cost = 0;            ///< -2 ln of the evidence.
    double last_deviation = 0;  ///< The standard deviation of the last weight.
  };

  void add(const Terms& terms, double value, double noise) {
    const double weight = 1 / (noise * noise);
    for (int i = 0; i < N; ++i) {
      for (int j = 0; j <= i; ++j) normal_[i][j] += weight * terms[i] * terms[j];
      projected_[i] += weight * terms[i] * value;
    }
    squares_ += weight * value * value;
  }

  /// With the first `count` terms, by Cholesky's method: cost = y'y - |L^-1 X'y|^2 + ln det(prior L L').
  [[nodiscard]] Solution solve(const Terms& prior_deviations, int count = N) const {
    std::array<Terms, N> lower = normal_;
    Solution fit{.cost = squares_};
    for (int i = 0; i < count; ++i) {
      lower[i][i] += 1 / (prior_deviations[i] * prior_deviations[i]);
      fit.weights[i] = projected_[i];
      for (int j = 0; j <= i; ++j) {
        for (int k = 0; k < j; ++k) lower[i][j] -= lower[i][k] * lower[j][k];
        lower[i][j] = j < i ? lower[i][j] / lower[j][j] : std::sqrt(lower[i][i]);
        if (j < i) fit.weights[i] -= lower[i][j] * fit.weights[j];
      }
      fit.weights[i] /= lower[i][i];
      fit.cost += 2 * std::log(prior_deviations[i] * lower[i][i]) - fit.weights[i] * fit.weights[i];
    }
    for (int i = count - 1; i >= 0; --i) {
      for (int k = i + 1; k < count; ++k) fit.weights[i] -= lower[k][i] * fit.weights[k];
      fit.weights[i] /= lower[i][i];
    }
    fit.last_deviation = 1 / lower[count - 1][count - 1];
    return fit;
  }

 private:
  std::array<Terms, N> normal_{};
  Terms projected_{};
  double squares_ = 0;
};

}  // namespace photopeak
