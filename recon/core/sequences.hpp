#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

namespace photopeak {

/// `function` of each item, in order. It may be a pointer to a member.
auto mapped(const auto& items, auto function) {
  std::vector<std::decay_t<decltype(std::invoke(function, *std::begin(items)))>> results;
  results.reserve(std::size(items));
  for (const auto& item : items) results.push_back(std::invoke(function, item));
  return results;
}

/// Added in order, in double precision.
double sum_of(const auto& values) {
  return std::accumulate(std::begin(values), std::end(values), 0.0);
}

double average(const auto& values) {
  return sum_of(values) / static_cast<double>(std::size(values));
}

double sample_deviation(const auto& values) {
  const double mean = average(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / static_cast<double>(std::size(values) - 1));
}

/// The value that has this share of the others below it. `values` must not be empty, and `share` is under 1.
template <class T>
T quantile(std::vector<T> values, double share) {
  const auto nth = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, nth);
  return *nth;
}

}  // namespace photopeak
