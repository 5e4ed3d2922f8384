#include "recon/scatter/further_peak.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "recon/algorithms/regression.hpp"
#include "recon/physics/problem.hpp"

namespace photopeak::scatter {

// Least squares splits net counts into a sharp part, like the primaries, and a smooth one, like the scatter.
// The first photopeak's net counts, split in the same way, show how much of the smooth part is only the
// image's own lack of sharpness.
double fit_scatter_scale(const PeakParts& first, const PeakParts& further) {
  constexpr double most_change = 0.3;
  const double mean_scatter = std::reduce(further.scatter.begin(), further.scatter.end(), 0.0) /
                              static_cast<double>(further.scatter.size());
  if (!(mean_scatter > 0)) return 1;
  Regression<2> own;
  Regression<2> of_first;
  double first_counts = 0;
  for (std::size_t i = 0; i < first.counts.size(); ++i) {
    if (first.counts[i] == not_measured || !(first.primaries[i] > 0)) continue;
    const Regression<2>::Terms terms{further.primaries[i], further.scatter[i]};
    const double noise = std::sqrt(terms[0] + terms[1] + mean_scatter / 10);
    own.add(terms, further.counts[i] - further.scatter[i], noise);
    of_first.add(terms, (first.counts[i] - first.scatter[i]) * terms[0] / first.primaries[i], noise);
    first_counts += first.counts[i];
  }
  const auto [sharp, smooth] = own.solve({1e6, most_change}).weights;
  const auto [first_sharp, first_smooth] = of_first.solve({1e6, most_change}).weights;
  if (!(first_sharp > 0)) return 1;
  // Noise in the image passes for contrast that the further photopeak lacks, so few counts change little.
  constexpr double enough_counts = 3e5;
  const double trust = first_counts / (first_counts + enough_counts);
  return 1 + trust * std::clamp(smooth - first_smooth * sharp / first_sharp, -most_change, most_change);
}

}  // namespace photopeak::scatter
