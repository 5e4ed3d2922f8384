#include "recon/camera/response_table.hpp"

#include <algorithm>
#include <cmath>

#include "recon/camera/head_transport.hpp"
#include "recon/core/cancel.hpp"
#include "recon/core/parallel.hpp"
#include "recon/physics/cross_sections.hpp"

namespace photopeak {
namespace {

/// Batches for a whole table, and the limits for one energy.
constexpr int batches_in_all = 640;
constexpr int fewest_batches = 4;
constexpr int most_batches = 32;

std::vector<double> table_energies(std::span<const double> lines_kev) {
  std::vector<double> energies{least_photon_kev};
  for (const double kev : lines_kev) energies.push_back(std::clamp(kev, least_photon_kev, most_photon_kev));
  const double highest_kev = std::ranges::max(energies);
  for (const double beside_edge_kev : {33.14, 33.2, 87.98, 88.03}) {
    if (beside_edge_kev < highest_kev) energies.push_back(beside_edge_kev);
  }
  // Penetration sets in, steeply, between 100 and 400 keV.
  const auto ratio = [](double kev) { return kev < 90 || kev > 400 ? 1.2 : 1.1; };
  for (double kev = 20; kev < highest_kev; kev *= ratio(kev)) {
    const auto is_near = [&](double other) { return std::abs(other / kev - 1) < 0.35 * (ratio(kev) - 1); };
    if (std::ranges::none_of(energies, is_near)) energies.push_back(kev);
  }
  std::ranges::sort(energies);
  energies.erase(std::unique(energies.begin(), energies.end()), energies.end());
  return energies;
}

void add_count(Spread& spread, const Count& count, double weight) {
  if (count.in_core) {
    spread.core += static_cast<float>(weight);
    return;
  }
  for (std::size_t i = 0; i < table_distances_mm.size(); ++i) {
    const auto [x, y] = count.place_mm(table_distances_mm[i]);
    const double square = x * x + y * y;
    const std::size_t ring =
        std::ranges::count_if(ring_radii_mm, [&](double mm) { return mm * mm < square; });
    if (ring < ring_radii_mm.size()) spread.rings[i][ring] += static_cast<float>(weight);
  }
}

void add_count(EnergyResponse& response, const Count& count, double weight) {
  if (count.deposit_kev > response.kev - 0.01) return add_count(response.spreads.front(), count, weight);
  // Shared between two steps, so that an X-ray keeps its energy.
  const double place = std::max(std::sqrt(count.deposit_kev) / root_kev_step, 1.0);
  const auto below = static_cast<std::size_t>(place);
  const double share = place - static_cast<double>(below);
  add_count(response.spreads[below], count, weight * (1 - share));
  add_count(response.spreads[below + 1], count, weight * share);
}

}  // namespace

void Spread::add(const Spread& other, double factor) {
  const auto scale = static_cast<float>(factor);
  core += scale * other.core;
  for (std::size_t i = 0; i < rings.size(); ++i) {
    for (std::size_t ring = 0; ring < rings[i].size(); ++ring) rings[i][ring] += scale * other.rings[i][ring];
  }
}

ResponseTable empty_table(std::span<const double> lines_kev) {
  ResponseTable table;
  for (const double kev : table_energies(lines_kev))
    table.push_back({kev, std::vector<Spread>(static_cast<std::size_t>(std::sqrt(kev) / root_kev_step) + 2)});
  return table;
}

void fill_table(ResponseTable& table, const Camera& camera, const std::function<void(double share)>& progress,
                const std::stop_token& stop) {
  // Every energy gets the same rays, so that the table is smoother than it is exact.
  const int batches =
      std::clamp(batches_in_all / static_cast<int>(table.size()), fewest_batches, most_batches);
  for (int batch = 0; batch < batches; ++batch) {
    if (progress) progress(1.0 * batch / batches);
    parallel_for(table.size(), [&](std::size_t i) {
      throw_if_cancelled(stop);
      for (const Count& count : simulate_head(camera, table[i].kev, batch))
        add_count(table[i], count, count.weight / batches);
    });
  }
  if (progress) progress(1);
}

}  // namespace photopeak
