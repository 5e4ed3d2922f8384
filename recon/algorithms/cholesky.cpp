#include "recon/algorithms/cholesky.hpp"

#include <cmath>
#include <numeric>

namespace photopeak {

Cholesky::Cholesky(std::vector<std::vector<double>> lower_triangle) : lower_(std::move(lower_triangle)) {
  for (std::size_t i = 0; i < lower_.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      for (std::size_t k = 0; k < j; ++k) lower_[i][j] -= lower_[i][k] * lower_[j][k];
      lower_[i][j] = j < i ? lower_[i][j] / lower_[j][j] : std::sqrt(lower_[i][i]);
    }
  }
}

std::vector<double> Cholesky::forward(std::span<const double> values) const {
  std::vector<double> result(values.begin(), values.end());
  for (std::size_t i = 0; i < lower_.size(); ++i) {
    for (std::size_t k = 0; k < i; ++k) result[i] -= lower_[i][k] * result[k];
    result[i] /= lower_[i][i];
  }
  return result;
}

std::vector<double> Cholesky::solve(std::span<const double> right_side) const {
  std::vector<double> result = forward(right_side);
  for (std::size_t i = lower_.size(); i-- > 0;) {
    for (std::size_t k = i + 1; k < lower_.size(); ++k) result[i] -= lower_[k][i] * result[k];
    result[i] /= lower_[i][i];
  }
  return result;
}

double Cholesky::variance_of(std::span<const double> combination) const {
  const std::vector<double> whitened = forward(combination);
  return std::inner_product(whitened.begin(), whitened.end(), whitened.begin(), 0.0);
}

}  // namespace photopeak
