#include "recon/physics/cross_sections.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "recon/core/data_table.hpp"
#include "recon/physics/photon.hpp"

namespace photopeak {
namespace {

constexpr std::string_view cross_sections_csv =
#include "data/cross_sections.csv.inc"
    ;

struct MaterialTable {
  std::vector<double> log_kev;
  std::vector<double> log_absorption;
  std::vector<double> log_compton;
  std::vector<double> log_rayleigh;
  std::vector<double> compton_factor;
  std::vector<double> rayleigh_factor;
};

/// The rows are in the order of `Material`.
const MaterialTable& table_of(Material material) {
  static const std::vector<MaterialTable> tables = [] {
    std::vector<MaterialTable> all;
    for (const DataRow& row : read_data_table(cross_sections_csv)) {
      const auto logarithms = [&](std::string_view column) {
        std::vector<double> values = row.numbers(column);
        for (double& value : values) value = std::log(value);
        return values;
      };
      all.push_back({logarithms("kev"), logarithms("absorption"), logarithms("compton"),
                     logarithms("rayleigh"), row.numbers("compton_factor"), row.numbers("rayleigh_factor")});
    }
    return all;
  }();
  return tables[static_cast<std::size_t>(material)];
}

double between(const std::vector<double>& values, std::size_t below, double share) {
  return values[below] + share * (values[below + 1] - values[below]);
}

/// Binding depends only on the momentum transfer, x = sin(theta / 2) / wavelength.
double at_momentum_transfer(const std::vector<double>& factor, double kev, double half_angle_sine) {
  constexpr double kev_angstrom = 12.39842;
  const double place = 16 * std::log(1 + 4 / kev_angstrom * kev * half_angle_sine);
  const std::size_t below = std::min(static_cast<std::size_t>(place), factor.size() - 2);
  return between(factor, below, std::min(place - static_cast<double>(below), 1.0));
}

}  // namespace

CrossSections cross_sections(Material material, double kev) {
  const MaterialTable& table = table_of(material);
  // Between entries each follows a power of the energy.
  const double log_kev = std::log(std::clamp(kev, least_photon_kev, most_photon_kev));
  const auto above = std::lower_bound(table.log_kev.begin() + 1, table.log_kev.end() - 1, log_kev);
  const std::size_t below = above - table.log_kev.begin() - 1;
  const double share = (log_kev - table.log_kev[below]) / (*above - table.log_kev[below]);
  return {.absorption_per_cm = std::exp(between(table.log_absorption, below, share)),
          .compton_per_cm = std::exp(between(table.log_compton, below, share)),
          .rayleigh_per_cm = std::exp(between(table.log_rayleigh, below, share))};
}

double compton_per_cm_sr(Material material, double kev, double half_angle_sine) {
  const double cosine = 1 - 2 * half_angle_sine * half_angle_sine;
  const double kept = after_compton_kev(static_cast<float>(kev), static_cast<float>(cosine)) / kev;
  return kept * (kept * kept + 1 - kept * (1 - cosine * cosine)) / 2 *
         at_momentum_transfer(table_of(material).compton_factor, kev, half_angle_sine);
}

double rayleigh_per_cm_sr(Material material, double kev, double half_angle_sine) {
  const double cosine = 1 - 2 * half_angle_sine * half_angle_sine;
  return (1 + cosine * cosine) / 2 *
         at_momentum_transfer(table_of(material).rayleigh_factor, kev, half_angle_sine);
}

}  // namespace photopeak
