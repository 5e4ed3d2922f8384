#include "recon/camera/efficiency.hpp"

#include <cmath>
#include <numbers>

#include "recon/physics/cross_sections.hpp"

namespace photopeak {

double hole_efficiency(const Camera& camera) {
  // A hole counts as a circle of the hexagon's area, with diameter D. The overlap of its two ends, summed
  // over directions, is (D / 4 L)^2 (Anger 1964), less the cube of the cosine at their mean angle.
  const double open_fraction = std::pow(camera.hole_mm / (camera.hole_mm + camera.septa_mm.value_or(0)), 2);
  const double aspect_squared =
      2 * std::numbers::sqrt3 / std::numbers::pi * std::pow(camera.hole_mm / camera.length_mm, 2);
  return open_fraction * aspect_squared / 16 * std::pow(1 + aspect_squared / 4, -1.5);
}

double crystal_efficiency(const Camera& camera, double kev) {
  const CrossSections crystal = cross_sections(Material::sodium_iodide, kev);
  return -std::expm1(-(crystal.absorption_per_cm + crystal.compton_per_cm) * camera.crystal_mm / 10);
}

double window_share(const Camera& camera, const EnergyWindow& window, double kev) {
  const double sigma_kev = camera.energy_fwhm_percent / 100 * std::sqrt(140.5 * kev) / fwhm_per_sigma;
  const auto share_above = [&](double edge_kev) {
    return std::erfc((edge_kev - kev) / (std::numbers::sqrt2 * sigma_kev)) / 2;
  };
  double share = 0;
  for (const EnergyRange& range : window.ranges)
    share += share_above(range.lower_kev) - share_above(range.upper_kev);
  return share;
}

}  // namespace photopeak
