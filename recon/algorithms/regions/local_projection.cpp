#include "recon/algorithms/regions/local_projection.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "recon/algorithms/cholesky.hpp"
#include "recon/algorithms/regions/compartments.hpp"
#include "recon/core/parallel.hpp"
#include "recon/core/sequences.hpp"

namespace photopeak {
namespace {

/// The fit takes the rest of the image as exact, though it holds the counts' noise too. Over repeated scans
/// of spheres of 10 to 100 mL, that adds so much to the variance.
constexpr double with_noise_of_rest = 1.7;

/// The counts that one unit of a fitted weight gives, in the measured bins that it reaches.
struct Term {
  std::vector<std::uint32_t> bins;
  std::vector<float> counts;
  double prior_deviation = HUGE_VAL;  ///< Of the weight, about 0.

  Term(std::span<const float> projected, std::span<const float> measured) {
    float highest = 0;
    for (const float value : projected) highest = std::max(highest, std::abs(value));
    for (std::uint32_t bin = 0; bin < projected.size(); ++bin) {
      if (std::abs(projected[bin]) <= 1e-5F * highest || measured[bin] == not_measured) continue;
      bins.push_back(bin);
      counts.push_back(projected[bin]);
    }
  }

  [[nodiscard]] double dot(std::span<const float> values) const {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::size_t i = 0; i < bins.size(); ++i) sum += counts[i] * values[bins[i]];
    return sum;
  }
};

/// Not every projector is linear for values below 0.
std::vector<float> project_signed(const SolvedImage& solved, Image above) {
  Image below = above;
  for (float& value : above.values) value = std::max(value, 0.F);
  for (float& value : below.values) value = std::max(-value, 0.F);
  std::vector<float> projected = solved.project(above);
  std::ranges::transform(projected, solved.project(below), projected.begin(), std::minus());
  return projected;
}

struct Fit {
  Cholesky information;
  std::vector<double> weights;
};

/// Least squares of `unexplained`, in which each bin counts by its `precision`.
Fit fit_terms(std::span<const Term> terms, std::span<const float> unexplained,
              std::span<const float> precision) {
  std::vector<std::vector<double>> normal(terms.size());
  std::vector<double> projected(terms.size());
  parallel_for(terms.size(), [&](std::size_t i) {
    const Term& term = terms[i];
    std::vector<float> weighted(precision.size());
    for (std::size_t k = 0; k < term.bins.size(); ++k) {
      const std::uint32_t bin = term.bins[k];
      weighted[bin] = term.counts[k] * precision[bin];
      projected[i] += weighted[bin] * unexplained[bin];
    }
    for (std::size_t j = 0; j <= i; ++j) normal[i].push_back(terms[j].dot(weighted));
    // The margin over rounding keeps two pieces that the counts cannot tell apart from breaking the fit.
    normal[i][i] = (1 + 1e-6) * normal[i][i] + std::pow(term.prior_deviation, -2) + 1e-60;
  });
  Cholesky information(std::move(normal));
  std::vector<double> weights = information.solve(projected);
  return {std::move(information), std::move(weights)};
}

}  // namespace

CorrectedTotals correct_partial_volume(Backend& backend, const Regions& regions, const SolvedImage& solved) {
  const auto& [counts, additive] = solved.measurement;
  Compartments parts = divide_at_edges(backend, regions, solved.image, solved.fwhm_mm);
  std::vector<Term> terms;
  terms.reserve(parts.pieces.size() + 1);
  for (const Image& piece : parts.pieces) terms.emplace_back(solved.project(piece), counts);
  // A response's variance is known to about a third.
  terms.emplace_back(project_signed(solved, std::move(parts.sharpness)), counts).prior_deviation = 0.3;

  std::vector<float> reconstructed = solved.projected;
  std::ranges::transform(additive, reconstructed, reconstructed.begin(), std::plus());
  std::vector<float> rest = solved.project(parts.replaced);
  std::ranges::transform(reconstructed, rest, rest.begin(), std::minus());
  std::vector<float> unexplained(counts.size());
  std::ranges::transform(counts, rest, unexplained.begin(), std::minus());

  // A bin's variance is its mean. The reconstruction's has followed the noise, so a first fit gives another.
  const double mean = average(reconstructed);
  const auto fit_with = [&](std::vector<float> means) {
    for (std::size_t bin = 0; bin < means.size(); ++bin) {
      const double variance = std::max<double>({means[bin], reconstructed[bin] / 4, mean / 100, 1e-20});
      means[bin] = static_cast<float>(1 / (with_noise_of_rest * solved.dispersion * variance));
    }
    return fit_terms(terms, unexplained, means);
  };
  const std::vector<double> first = fit_with(reconstructed).weights;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    for (std::size_t k = 0; k < terms[i].bins.size(); ++k)
      rest[terms[i].bins[k]] += static_cast<float>(first[i]) * terms[i].counts[k];
  }
  const Fit fit = fit_with(std::move(rest));

  CorrectedTotals totals(regions.members.size());
  for (std::size_t i = 0; i < totals.size(); ++i) {
    std::vector<double>& shares = parts.shares[i];
    if (std::ranges::none_of(shares, [](double share) { return share > 0; })) continue;
    shares.resize(terms.size());
    totals[i] = {std::inner_product(shares.begin(), shares.end(), fit.weights.begin(), 0.0),
                 std::sqrt(fit.information.variance_of(shares))};
  }
  return totals;
}

}  // namespace photopeak
