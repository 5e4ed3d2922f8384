#include "recon/algorithms/regions/error_bars.hpp"

#include <algorithm>
#include <cmath>

#include "recon/core/sequences.hpp"

namespace photopeak {

SpreadOfHighest::SpreadOfHighest(std::vector<float> measured) : measured_(std::move(measured)) {
  if (measured_.empty()) return;
  const float top = std::ranges::max(measured_);
  const auto bottom = static_cast<float>(std::max(average(measured_), 0.0));
  constexpr int steps = 32;
  for (int i = 0; i < steps && bottom < top; ++i)
    levels_.push_back(std::lerp(bottom, top, static_cast<float>(i) / steps));
  levels_.push_back(top);
  highest_.resize(levels_.size());
}

void SpreadOfHighest::add(std::span<const float> resampled) {
  std::vector<float> highest(levels_.size(), -HUGE_VALF);
  for (std::size_t i = 0; i < measured_.size(); ++i) {
    if (resampled[i] <= highest.front()) continue;  // Most values contend at no level.
    for (std::size_t k = 0; k < levels_.size(); ++k) {
      const float levelling = measured_[i] > levels_[k] ? levels_[k] / measured_[i] : 1;
      highest[k] = std::max(highest[k], levelling * resampled[i]);
    }
  }
  for (std::size_t k = 0; k < levels_.size(); ++k) highest_[k].push_back(highest[k]);
}

double SpreadOfHighest::deviation() const {
  if (levels_.empty()) return 0;
  const auto mismatch = [&](const std::vector<double>& highest) {
    return std::abs(average(highest) - levels_.back());
  };
  return sample_deviation(*std::ranges::min_element(highest_, {}, mismatch));
}

ErrorBars::ErrorBars(Regions regions, std::span<const float> image) : regions_(std::move(regions)) {
  for (Contenders& contenders : contenders_in(regions_, image))
    samples_.push_back(
        {SpreadOfHighest(std::move(contenders.voxels)), SpreadOfHighest(std::move(contenders.spheres))});
}

void ErrorBars::add(std::span<const float> resampled) {
  const std::vector<Contenders> contenders = contenders_in(regions_, resampled);
  for (std::size_t i = 0; i < samples_.size(); ++i) {
    samples_[i].maximum.add(contenders[i].voxels);
    samples_[i].peak.add(contenders[i].spheres);
    samples_[i].means.push_back(mean_of(regions_.members[i], regions_.grid, resampled));
  }
}

std::vector<RegionStatistics> ErrorBars::deviations() const {
  std::vector<RegionStatistics> all;
  for (std::size_t i = 0; i < samples_.size() && samples_[i].means.size() > 1; ++i) {
    const double mean = sample_deviation(samples_[i].means);
    all.push_back({.mean = mean,
                   .maximum = samples_[i].maximum.deviation(),
                   .peak = samples_[i].peak.deviation(),
                   .total = mean * regions_.members[i].voxels()});
  }
  return all;
}

}  // namespace photopeak
