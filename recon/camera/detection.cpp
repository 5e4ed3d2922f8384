#include "recon/camera/detection.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "recon/camera/efficiency.hpp"
#include "recon/camera/response_cache.hpp"

namespace photopeak {
namespace {

/// A value's place in an ascending list. Beyond either end, that end holds.
struct Bracket {
  std::size_t below = 0;
  std::size_t above = 0;
  double share = 0;  ///< Of the one above.

  Bracket(std::span<const double> values, double value)
      : above(std::lower_bound(values.begin(), values.end() - 1, value) - values.begin()) {
    if (above == 0) return;
    below = above - 1;
    share = std::min((value - values[below]) / (values[above] - values[below]), 1.0);
  }
};

/// Adds `part` to `sum`, with one factor for its core and another for its halos.
void add(Detection& sum, const Detection& part, double core_factor, double halo_factor) {
  sum.core += core_factor * part.core;
  for (std::size_t i = 0; i < sum.halos.size(); ++i) sum.halos[i] += halo_factor * part.halos[i];
}

/// Penetration grows exponentially with the energy. Mixing two halos with this share in place of `share` does
/// too.
double exponential_share(const Detection& below, const Detection& above, double share) {
  const auto total = [](const Detection& each) { return std::reduce(each.halos.begin(), each.halos.end()); };
  const double growth = total(below) > 0 ? total(above) / total(below) : 1;
  return growth > 1.001 ? (std::pow(growth, share) - 1) / (growth - 1) : share;
}

/// A spread whose rings have become halos.
class FittedSpread {
 public:
  explicit FittedSpread(const Spread& spread) {
    for (std::size_t i = 0; i < by_distance_.size(); ++i)
      by_distance_[i] = {spread.core, fit_halos(spread.rings[i])};
  }

  [[nodiscard]] Detection at(const Bracket& distance) const {
    Detection sum;
    add(sum, by_distance_[distance.below], 1, 1 - distance.share);
    add(sum, by_distance_[distance.above], 0, distance.share);
    return sum;
  }

 private:
  std::array<Detection, table_distances_mm.size()> by_distance_;
};

/// The photons of each energy that leave only a part of it, and are counted in the window.
std::vector<FittedSpread> partly_absorbed(const ResponseTable& table, const Camera& camera,
                                          const EnergyWindow& window) {
  std::vector<double> shares(table.back().spreads.size());
  for (std::size_t step = 1; step < shares.size(); ++step)
    shares[step] = window_share(camera, window, deposit_kev(step));
  std::vector<FittedSpread> fitted;
  fitted.reserve(table.size());
  for (const EnergyResponse& response : table) {
    Spread counted;
    for (std::size_t step = 1; step < response.spreads.size(); ++step) {
      if (shares[step] > 1e-6) counted.add(response.spreads[step], shares[step]);
    }
    fitted.emplace_back(counted);
  }
  return fitted;
}

}  // namespace

struct CameraResponse::Tables {
  Camera camera;
  std::vector<EnergyWindow> windows;
  // These are empty for the geometric model.
  std::vector<double> kev;
  std::vector<FittedSpread> whole;                 ///< [energy], whatever the window.
  std::vector<std::vector<FittedSpread>> partial;  ///< [window][energy]
};

CameraResponse::CameraResponse(const Camera& camera, CameraModel model, std::span<const EnergyWindow> windows,
                               std::span<const double> lines_kev, const ResponseHooks& hooks,
                               const std::stop_token& stop) {
  Tables tables{camera, {windows.begin(), windows.end()}};
  if (model == CameraModel::full) {
    const std::shared_ptr<const ResponseTable> table = response_table(camera, lines_kev, hooks, stop);
    for (const EnergyResponse& response : *table) {
      tables.kev.push_back(response.kev);
      tables.whole.emplace_back(response.spreads.front());
    }
    for (const EnergyWindow& window : windows)
      tables.partial.push_back(partly_absorbed(*table, camera, window));
  }
  tables_ = std::make_shared<Tables>(std::move(tables));
}

Detection CameraResponse::at(double kev, int window, double distance_mm) const {
  const auto& [camera, windows, energies_kev, whole, partial] = *tables_;
  const double peak_share = window_share(camera, windows.at(window), kev);
  if (whole.empty()) return {.core = hole_efficiency(camera) * crystal_efficiency(camera, kev) * peak_share};

  const Bracket energy(energies_kev, kev);
  const Bracket distance(table_distances_mm, distance_mm);
  const Detection whole_below = whole[energy.below].at(distance);
  const Detection whole_above = whole[energy.above].at(distance);
  const double halo_share = exponential_share(whole_below, whole_above, energy.share);
  Detection sum;
  add(sum, whole_below, peak_share * (1 - energy.share), peak_share * (1 - halo_share));
  add(sum, whole_above, peak_share * energy.share, peak_share * halo_share);
  add(sum, partial[window][energy.below].at(distance), 1 - energy.share, 1 - halo_share);
  add(sum, partial[window][energy.above].at(distance), energy.share, halo_share);
  return sum;
}

}  // namespace photopeak
