#include "recon/prepare/sensitivity_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "recon/core/sequences.hpp"
#include "recon/prepare/dead_time.hpp"

namespace photopeak {
namespace {

double mean_rate_cps(const SensitivitySample& sample) {
  return average(sample.rates_cps);
}

/// The samples' logarithms once this dead time is allowed for, and their weighted mean.
struct Corrected {
  std::vector<double> logarithms;
  std::vector<double> weights;
  double total_weight = 0;
  double mean = 0;
  double chi_square = 0;

  Corrected(std::span<const SensitivitySample> samples, double dead_time_us) {
    for (const SensitivitySample& sample : samples) {
      double true_cps = 0;
      for (const double rate : sample.rates_cps)
        true_cps += rate / live_share(rate, dead_time_us).value_or(1 / std::numbers::e);
      const double gain = true_cps / sum_of(sample.rates_cps);
      logarithms.push_back(std::log(sample.cps_per_mbq * gain));
      weights.push_back(std::pow(sample.relative_deviation, -2));
      total_weight += weights.back();
    }
    mean = std::inner_product(weights.begin(), weights.end(), logarithms.begin(), 0.0) / total_weight;
    for (std::size_t i = 0; i < weights.size(); ++i)
      chi_square += weights[i] * std::pow(logarithms[i] - mean, 2);
  }
};

/// Beyond it, the highest rate could not have been recorded.
double longest_dead_time_us(std::span<const SensitivitySample> samples) {
  double highest_cps = 0;
  for (const SensitivitySample& sample : samples)
    highest_cps = std::max(highest_cps, std::ranges::max(sample.rates_cps));
  return 1e6 / std::numbers::e / highest_cps;
}

}  // namespace

SensitivitySample sample_of(const Study& study, const Plan& plan, const Measurement& measurement,
                            double cps_per_mbq) {
  SensitivitySample sample{cps_per_mbq};
  std::vector<BedSums> beds;
  for (const Scan& scan : study.scans) {
    std::ranges::copy(count_rates_cps(scan, beds.emplace_back(sum_windows(scan)), plan.nuclide.get()),
                      std::back_inserter(sample.rates_cps));
  }
  double counts = 0;
  double scatter = 0;
  for (std::size_t bin = 0; bin < measurement.counts.size(); ++bin) {
    if (measurement.counts[bin] == not_measured) continue;
    counts += measurement.counts[bin];
    scatter += measurement.additive.empty() ? 0 : measurement.additive[bin];
  }
  // The side windows' counts are weighted by about 1.
  sample.relative_deviation =
      std::sqrt(find_counts_per_photon(beds) * (counts + scatter)) / std::max(counts - scatter, counts / 10);
  return sample;
}

bool can_show_dead_time(std::span<const SensitivitySample> samples) {
  const auto [lowest, highest] = std::ranges::minmax_element(samples, {}, mean_rate_cps);
  return mean_rate_cps(*highest) >= 1.5 * mean_rate_cps(*lowest);
}

SensitivityFit fit_sensitivity(std::span<const SensitivitySample> samples, bool with_dead_time) {
  const double longest_us = with_dead_time ? longest_dead_time_us(samples) : 0;
  double low = 0;
  double high = longest_us;
  while (high - low > 1e-7 * longest_us) {
    const double third = (high - low) / 3;
    const bool rises =
        Corrected(samples, low + third).chi_square < Corrected(samples, high - third).chi_square;
    rises ? high -= third : low += third;
  }
  const Corrected best(samples, low);
  SensitivityFit fit{.cps_per_mbq = std::exp(best.mean), .dead_time_us = low};
  for (const double logarithm : best.logarithms)
    fit.worst_residual = std::max(fit.worst_residual, std::abs(std::expm1(logarithm - best.mean)));

  const auto freedom = static_cast<double>(samples.size()) - (with_dead_time ? 2 : 1);
  const double spread = freedom > 0 ? std::max(best.chi_square / freedom, 1.0) : 1;
  double variance = spread / best.total_weight;
  if (with_dead_time) {
    const double step_us = 1e-4 * longest_us;
    const Corrected shorter(samples, low - step_us);
    const double mean_slope = (best.mean - shorter.mean) / step_us;
    double information = 0;
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const double slope = (best.logarithms[i] - shorter.logarithms[i]) / step_us;
      information += best.weights[i] * std::pow(slope - mean_slope, 2);
    }
    fit.dead_time_sd_us = std::sqrt(spread / information);
    variance += std::pow(mean_slope * fit.dead_time_sd_us, 2);
  }
  fit.cps_per_mbq_sd = fit.cps_per_mbq * std::sqrt(variance);
  return fit;
}

}  // namespace photopeak
