#include "recon/camera/interactions.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

namespace photopeak {
namespace {

/// The X-rays that follow a photoelectric absorption, from xraylib. Those of lighter atoms and of outer
/// shells travel too little to matter.
struct Fluorescence {
  double edge_kev;
  double chance;  ///< The K shell's share of the absorptions, times its fluorescence yield.
  std::array<double, 4> kev;
  std::array<double, 4> cumulative_shares;
};
constexpr Fluorescence lead_x_rays{
    88.0045, 0.788 * 0.963, {74.97, 72.80, 84.79, 87.35}, {0.49, 0.782, 0.951, 1}};
constexpr Fluorescence iodine_x_rays{
    33.169, 0.832 * 0.882, {28.61, 28.32, 32.28, 33.04}, {0.529, 0.815, 0.968, 1}};

const Fluorescence* fluorescence_of(Material material) {
  if (material == Material::lead) return &lead_x_rays;
  return material == Material::sodium_iodide ? &iodine_x_rays : nullptr;
}

/// Cumulative distributions of the scattering angle at many energies. Their steps are even in the root of
/// sin(theta / 2), which resolves the forward peak.
class AngleTable {
 public:
  AngleTable(Material material, double (*per_cm_sr)(Material, double, double)) : rows_(energies) {
    for (int row = 0; row < energies; ++row) {
      const double kev = least_photon_kev * std::exp(row * log_step);
      for (int i = 0; i < steps; ++i) {
        const double root = (i + 0.5) / steps;
        rows_[row][i + 1] = rows_[row][i] + root * root * root * per_cm_sr(material, kev, root * root);
      }
    }
  }

  [[nodiscard]] double draw_half_angle_sine(double kev, Random& random) const {
    const auto nearby = static_cast<int>(std::log(kev / least_photon_kev) / log_step + random.uniform());
    const Row& row = rows_[std::clamp(nearby, 0, energies - 1)];
    const double target = random.uniform() * row.back();
    const auto* above = std::lower_bound(row.begin() + 1, row.end() - 1, target);
    const double root =
        (static_cast<double>(above - row.begin()) - (*above - target) / (*above - above[-1])) / steps;
    return root * root;
  }

 private:
  static constexpr int steps = 128;
  static constexpr int energies = 55;
  static constexpr double log_step = 0.1;
  using Row = std::array<double, steps + 1>;

  std::vector<Row> rows_;
};

double draw_half_angle_sine(Material material, Interaction kind, double kev, Random& random) {
  if (kind == Interaction::fluorescence) return std::sqrt(random.uniform());
  static const std::vector<std::array<AngleTable, 2>> tables = [] {
    std::vector<std::array<AngleTable, 2>> all;
    for (int i = 0; i <= static_cast<int>(Material::glass); ++i) {
      const auto each = static_cast<Material>(i);
      all.push_back({AngleTable(each, compton_per_cm_sr), AngleTable(each, rayleigh_per_cm_sr)});
    }
    return all;
  }();
  return tables[static_cast<std::size_t>(material)][kind == Interaction::compton ? 0 : 1]
      .draw_half_angle_sine(kev, random);
}

}  // namespace

const CrossSections& Interactions::at(double kev) {
  if (kev != last_kev_) last_ = cross_sections(material_, kev);
  last_kev_ = kev;
  return last_;
}

double Interactions::fluorescence_per_cm(double kev) {
  const Fluorescence* x_rays = fluorescence_of(material_);
  return x_rays != nullptr && kev > x_rays->edge_kev ? x_rays->chance * at(kev).absorption_per_cm : 0;
}

double Interactions::chance_per_sr(Interaction kind, double kev, double half_angle_sine) {
  const double per_cm_sr = kind == Interaction::compton ? compton_per_cm_sr(material_, kev, half_angle_sine)
                           : kind == Interaction::rayleigh
                               ? rayleigh_per_cm_sr(material_, kev, half_angle_sine)
                               : fluorescence_per_cm(kev) / (4 * std::numbers::pi);
  return per_cm_sr / at(kev).total_per_cm();
}

double Interactions::kev_after(Interaction kind, double kev, double half_angle_sine, Random& random) const {
  if (kind == Interaction::rayleigh) return kev;
  if (kind == Interaction::compton) {
    return after_compton_kev(static_cast<float>(kev),
                             static_cast<float>(1 - 2 * half_angle_sine * half_angle_sine));
  }
  const Fluorescence& x_rays = *fluorescence_of(material_);
  const auto* line = std::ranges::lower_bound(x_rays.cumulative_shares, random.uniform());
  return x_rays.kev[line - x_rays.cumulative_shares.begin()];
}

Interaction Interactions::collide(Photon& photon, Random& random) {
  const CrossSections& chances = at(photon.kev);
  const double drawn = random.uniform() * chances.total_per_cm();
  const double scattering = chances.compton_per_cm + chances.rayleigh_per_cm;
  if (drawn >= scattering + fluorescence_per_cm(photon.kev)) {
    photon.kev = 0;
    return Interaction::absorption;
  }
  const Interaction kind = drawn < chances.compton_per_cm ? Interaction::compton
                           : drawn < scattering           ? Interaction::rayleigh
                                                          : Interaction::fluorescence;
  const double sine = draw_half_angle_sine(material_, kind, photon.kev, random);
  const auto azimuth = static_cast<float>(2 * std::numbers::pi * random.uniform());
  photon.direction =
      photon.direction.turned(static_cast<float>(1 - 2 * sine * sine), std::cos(azimuth), std::sin(azimuth));
  photon.kev = kev_after(kind, photon.kev, sine, random);
  return kind;
}

}  // namespace photopeak
