#include "recon/scatter/further_peak.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "recon/algorithms/regression.hpp"
#include "recon/core/parallel.hpp"
#include "recon/core/sequences.hpp"
#include "recon/physics/problem.hpp"
#include "recon/physics/scatter.hpp"
#include "recon/prepare/smoothing.hpp"

namespace photopeak::scatter {
namespace {

/// Least squares splits net counts into a sharp part, like the primaries, and a smooth one, like the scatter.
/// The `expected` net counts, split in the same way, show how much of the smooth part is only the image's own
/// lack of sharpness. The rest is the share by which the scatter is too low.
double share_missing(const PeakParts& further, std::span<const float> expected,
                     std::span<const std::uint8_t> usable) {
  constexpr double most_change = 0.3;
  const double least_variance = average(further.scatter) / 10;
  Regression<2> own;
  Regression<2> of_first;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (usable[i] == 0) continue;
    const Regression<2>::Terms terms{further.primaries[i], further.scatter[i]};
    const double noise = std::sqrt(terms[0] + terms[1] + least_variance);
    own.add(terms, further.counts[i] - further.scatter[i], noise);
    of_first.add(terms, expected[i], noise);
  }
  const auto [sharp, smooth] = own.solve({1e6, most_change}).weights;
  const auto [first_sharp, first_smooth] = of_first.solve({1e6, most_change}).weights;
  return first_sharp > 0 ? std::clamp(smooth - first_smooth * sharp / first_sharp, -most_change, most_change)
                         : 0;
}

}  // namespace

double match_scatter(const Detector& detector, const PeakParts& first, const PeakParts& further) {
  const double before = sum_of(further.scatter);
  if (!(before > 0)) return 1;
  // The first photopeak's net counts, had they the further one's attenuation.
  std::vector<float> expected(first.counts.size());
  std::vector<std::uint8_t> usable(expected.size());
  double first_counts = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (first.counts[i] == not_measured || !(first.primaries[i] > 0)) continue;
    usable[i] = 1;
    expected[i] = (first.counts[i] - first.scatter[i]) * (further.primaries[i] / first.primaries[i]);
    first_counts += first.counts[i];
  }
  // Noise would pass for a disagreement, so few counts change little.
  constexpr double enough_counts = 3e5;
  const auto trust = static_cast<float>(first_counts / (first_counts + enough_counts));
  const auto scale = static_cast<float>(1 + trust * share_missing(further, expected, usable));

  std::vector<float> excess(expected.size());
  for (std::size_t i = 0; i < excess.size(); ++i) {
    further.scatter[i] *= scale;
    excess[i] = usable[i] != 0 ? further.counts[i] - further.scatter[i] : 0;
  }
  if (!(sum_of(expected) > 0)) return scale;
  const auto sensitivity = static_cast<float>(sum_of(excess) / sum_of(expected));
  const std::size_t pixels = detector.pixels();
  parallel_for(excess.size() / pixels, [&](std::size_t view) {
    const std::size_t start = view * pixels;
    for (std::size_t i = start; i < start + pixels; ++i) excess[i] -= sensitivity * expected[i];
    ViewSmoother(detector, std::span(usable).subspan(start, pixels),
                 supplied_sigma_mm)(std::span(excess).subspan(start, pixels));
    for (std::size_t i = start; i < start + pixels; ++i)
      further.scatter[i] = std::max(further.scatter[i] + trust * excess[i], 0.F);
  });
  return sum_of(further.scatter) / before;
}

}  // namespace photopeak::scatter
