#include "recon/algorithms/motion/course.hpp"

#include <algorithm>
#include <cmath>

#include "recon/algorithms/regression.hpp"
#include "recon/core/sequences.hpp"

namespace photopeak {
namespace {

/// The place when a stretch begins, then the drift over a whole scan; two coordinates of each.
using Terms = std::array<double, 4>;

/// How far patients move, as the width of a Gaussian prior on each term.
constexpr Terms usual_move_mm{15, 15, 15, 15};

/// Stops over which the patient lies still or drifts steadily.
struct Stretch {
  int first = 0;
  int end = 0;
  Terms terms{};
  double cost = HUGE_VAL;  ///< -2 ln of the evidence.
};

Terms basis_of(const Sighting& sighting, int first, int stops) {
  const double time = static_cast<double>(sighting.stop - first) / stops;
  const auto [x, y] = sighting.direction;
  return {x, y, time * x, time * y};
}

using ByStop = std::vector<std::vector<Sighting>>;

ByStop valid_by_stop(std::span<const Sighting> sightings) {
  ByStop stops(std::ranges::max(sightings, {}, &Sighting::stop).stop + 1);
  for (const Sighting& sighting : sightings) {
    if (sighting.valid) stops[sighting.stop].push_back(sighting);
  }
  return stops;
}

/// The most probable way to cut the scan into stretches, by dynamic programming over where each begins.
std::vector<Stretch> cut_into_stretches(const ByStop& stops, double noise_mm) {
  const auto count = static_cast<int>(stops.size());
  const double cost_of_a_move = 2 * std::log(count);
  constexpr double cost_of_a_drift = 2;
  std::vector<Stretch> last_of(count + 1);  // Of the best course up to each stop, with that course's cost.
  last_of[0].cost = 0;
  for (int first = 0; first < count; ++first) {
    Regression<4> regression;
    for (int end = first + 1; end <= count; ++end) {
      for (const Sighting& sighting : stops[end - 1])
        regression.add(basis_of(sighting, first, count), sighting.value_mm, noise_mm);
      for (const bool drifts : {false, true}) {
        const auto fit = regression.solve(usual_move_mm, drifts ? 4 : 2);
        const double cost = last_of[first].cost + cost_of_a_move + fit.cost + (drifts ? cost_of_a_drift : 0);
        if (cost < last_of[end].cost) last_of[end] = {first, end, fit.weights, cost};
      }
    }
  }
  std::vector<Stretch> course;
  for (int end = count; end > 0; end = last_of[end].first) course.push_back(last_of[end]);
  std::ranges::reverse(course);
  return course;
}

/// Where the scan began, if the patient kept to one course for a while; else where they first lay
/// still for as long; else their mean place.
Terms resting_place(const std::vector<Stretch>& course, const ByStop& stops, double noise_mm) {
  const auto count = static_cast<int>(stops.size());
  // A short arc shows little of the place along its rays, unless the patient really kept to the course.
  const bool restless = course.size() > 4;
  const int a_while = count / (restless ? 4 : 10);
  for (const Stretch& stretch : course) {
    const bool still = stretch.terms[2] == 0 && stretch.terms[3] == 0;
    if (stretch.end - stretch.first >= a_while && (still || stretch.first == 0)) return stretch.terms;
  }
  Regression<4> whole;
  for (const std::vector<Sighting>& stop : stops) {
    for (const Sighting& sighting : stop)
      whole.add(basis_of(sighting, 0, count), sighting.value_mm, noise_mm);
  }
  return whole.solve(usual_move_mm, 2).weights;
}

}  // namespace

double scatter_of(std::span<const Sighting> sightings) {
  const ByStop stops = valid_by_stop(sightings);
  std::vector<double> steps;
  for (std::size_t stop = 1; stop < stops.size(); ++stop) {
    // Heads come in the same order at every stop.
    for (std::size_t head = 0; head < std::min(stops[stop - 1].size(), stops[stop].size()); ++head)
      steps.push_back(std::abs(stops[stop][head].value_mm - stops[stop - 1][head].value_mm));
  }
  if (steps.empty()) return 0;
  constexpr double median_step = 0.954;  // Between two unit Gaussians.
  return quantile(steps, 0.5) / median_step;
}

std::vector<double> fit_course(std::span<const Sighting> sightings, double noise_mm) {
  const ByStop stops = valid_by_stop(sightings);
  const auto count = static_cast<int>(stops.size());
  const std::vector<Stretch> course = cut_into_stretches(stops, noise_mm);
  const Terms start = resting_place(course, stops, noise_mm);

  return mapped(sightings, [&](const Sighting& sighting) {
    const Stretch& stretch = *std::ranges::upper_bound(course, sighting.stop, {}, &Stretch::end);
    const Terms basis = basis_of(sighting, stretch.first, count);
    return basis[0] * (stretch.terms[0] - start[0]) + basis[1] * (stretch.terms[1] - start[1]) +
           basis[2] * stretch.terms[2] + basis[3] * stretch.terms[3];
  });
}

}  // namespace photopeak
