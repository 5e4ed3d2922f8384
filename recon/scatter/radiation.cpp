#include "recon/scatter/radiation.hpp"

#include <cmath>

namespace photopeak::scatter {
namespace {

constexpr double sensitivity_distance_mm = 100;

}  // namespace

std::vector<Wanted> Radiation::all_windows() const {
  std::vector<Wanted> wanted(windows.size());
  for (int window = 0; window < std::ssize(wanted); ++window) wanted[window].window = window;
  return wanted;
}

double Radiation::primaries_per_decay(int window) const {
  double counts = 0;
  for (const auto [kev, yield] : emissions)
    counts += is_own(window, kev) ? yield * camera.at(kev, window, sensitivity_distance_mm).core : 0;
  return counts;
}

double Radiation::counts_per_decay(int window, double width_mm, double height_mm, bool own_only) const {
  double counts = 0;
  for (const auto [kev, yield] : emissions) {
    if (own_only && !is_own(window, kev)) continue;
    const Detection detection = camera.at(kev, window, sensitivity_distance_mm);
    counts += yield * detection.core;
    for (std::size_t halo = 0; halo < halo_sigmas_mm.size(); ++halo) {
      const auto within = [&](double mm) { return std::erf(mm / (std::sqrt(8.0) * halo_sigmas_mm[halo])); };
      counts += yield * detection.halos[halo] * within(width_mm) * within(height_mm);
    }
  }
  return counts;
}

}  // namespace photopeak::scatter
