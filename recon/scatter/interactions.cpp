#include "recon/scatter/interactions.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "recon/core/parallel.hpp"
#include "recon/core/sequences.hpp"
#include "recon/physics/cross_sections.hpp"
#include "recon/scatter/steps.hpp"

namespace photopeak::scatter {
namespace {

using Curve = std::vector<double>;  ///< A value for each level.

EnergyLevels choose_levels(const Radiation& radiation, std::span<const Wanted> wanted) {
  const double highest_kev = std::ranges::max(radiation.emissions, {}, &PhotonLine::energy_kev).energy_kev;
  double lowest_kev = highest_kev;
  for (const Wanted& each : wanted) {
    for (const EnergyRange& range : radiation.windows[each.window].ranges)
      lowest_kev = std::min(lowest_kev, range.lower_kev);
  }
  // No camera's blur in energy lifts a photon from further below.
  lowest_kev = std::max(0.7 * lowest_kev, least_photon_kev);
  const double shortest = electron_mass_kev / highest_kev;
  const double range = electron_mass_kev / lowest_kev - shortest;
  // A step of 0.02 is 0.8 keV at 140 keV, a seventh of that blur.
  constexpr double most_levels = 320;
  const double step = std::max(0.02, range / most_levels);
  return {shortest, step, static_cast<int>(range / step) + 1};
}

double half_angle_sine(double angle) {
  return (angle + 0.5) / angles;
}

/// 1 - cos theta.
double bend(double angle) {
  return 2 * half_angle_sine(angle) * half_angle_sine(angle);
}

/// The share of the sphere that a step of the angle covers.
double share_of_sphere(int angle) {
  return 2 * half_angle_sine(angle) / angles;
}

/// The chance that a photon which scatters in water does so in one way, and into each step of the angle.
std::array<double, angles> chances(double kev, double (*per_cm_sr)(Material, double, double), double total) {
  std::array<double, angles> all{};
  for (int angle = 0; angle < angles; ++angle)
    all[angle] = share_of_sphere(angle) * per_cm_sr(Material::water, kev, half_angle_sine(angle));
  const double sum = sum_of(all);
  for (double& chance : all) chance *= total / sum;
  return all;
}

double interpolate(const Curve& curve, double level) {
  const auto below = static_cast<std::size_t>(level);
  const auto at = [&](std::size_t i) { return i < curve.size() ? curve[i] : 0; };
  return std::lerp(at(below), at(below + 1), level - static_cast<double>(below));
}

void tabulate_level(int level, const Body& body, std::span<const Curve> efficiencies, Interactions& tables) {
  const double kev = tables.levels.kev(level);
  const CrossSections water = cross_sections(Material::water, kev);
  const CrossSections bone = cross_sections(Material::bone, kev);
  const double most_per_cm = body.most_water * water.total_per_cm() + body.most_bone * bone.total_per_cm();
  tables.free_path_mm[level] = static_cast<float>(10 / most_per_cm);
  tables.water_chance[level] = static_cast<float>(water.total_per_cm() / most_per_cm);
  tables.bone_chance[level] = static_cast<float>(bone.total_per_cm() / most_per_cm);
  for (std::size_t i = std::size_t{2} * level; const CrossSections& each : {water, bone})
    tables.survival[i++] = static_cast<float>(1 - each.absorption_per_cm / each.total_per_cm());

  const double rayleigh_share = water.rayleigh_per_cm / (water.rayleigh_per_cm + water.compton_per_cm);
  std::array rayleigh = chances(kev, rayleigh_per_cm_sr, rayleigh_share);
  const std::array compton = chances(kev, compton_per_cm_sr, 1 - rayleigh_share);

  // The quantiles of Rayleigh's angles, followed by Compton's.
  double passed = 0;
  for (int i = 0, outcome = 0; i < 2 * angles; ++i) {
    const double chance = deflections * (i < angles ? rayleigh[i] : compton[i - angles]);
    for (; outcome < deflections && outcome + 0.5 < passed + chance; ++outcome) {
      const double angle = i % angles - 0.5 + (outcome + 0.5 - passed) / chance;
      tables.deflection[level * deflections + outcome] =
          static_cast<float>((i < angles ? -1 : 1) * bend(angle));
    }
    passed += chance;
  }

  // Rayleigh's forward peak is narrower than the gap between two directions, and so would be scored seldom
  // and hugely. It is levelled over half of that gap.
  constexpr int levelled = static_cast<int>(angles * std::numbers::pi / (2 * directions));
  const double forward = std::accumulate(rayleigh.begin(), rayleigh.begin() + levelled, 0.0);
  for (int angle = 0; angle < levelled; ++angle)
    rayleigh[angle] = forward * (2 * angle + 1) / (levelled * levelled);

  float* score = &tables.scores[level * efficiencies.size() * angles];
  for (const Curve& counted : efficiencies) {
    for (int angle = 0; angle < angles; ++angle) {
      const double after_compton = interpolate(counted, level + bend(angle) / tables.levels.step);
      *score++ = static_cast<float>((rayleigh[angle] * counted[level] + compton[angle] * after_compton) /
                                    share_of_sphere(angle));
    }
  }
}

/// How many photons leave a collision at each level, for one that collides at `first`. It only apportions
/// effort and picks mean energies, so a typical chance of colliding again serves.
Curve slow_down(const Interactions& tables, int first) {
  constexpr double collides_again = 0.6;
  constexpr int stride = 4;
  const int levels = tables.levels.count;
  Curve colliding(levels + 1);
  Curve leaving(levels);
  colliding[first] = 1;
  for (int level = first; level < levels; ++level) {
    const double each = colliding[level] * tables.survival[std::size_t{2} * level] * stride / deflections;
    for (int outcome = stride / 2; outcome < deflections; outcome += stride) {
      const double lengthened = std::max(tables.deflection[level * deflections + outcome], 0.F);
      const auto after = static_cast<int>(level + std::lround(lengthened / tables.levels.step));
      if (after >= levels) break;
      leaving[after] += each;
      colliding[std::max(after, level + 1)] += collides_again * each;
    }
  }
  return leaving;
}

/// Draws each line as often as it matters to the window that needs it most, and weights it to match.
void tabulate_lines(const Radiation& radiation, std::span<const Curve> efficiencies, Interactions& tables) {
  const EnergyLevels& levels = tables.levels;
  std::vector<PhotonLine> lines = radiation.emissions;
  std::erase_if(lines,
                [&](const PhotonLine& line) { return levels.level_of(line.energy_kev) > levels.count - 1; });
  for (int level = 0; level < levels.count; ++level) tables.scattered.push_back({levels.kev(level), 0});
  tables.counts_per_decay.resize(efficiencies.size());
  std::vector<std::vector<double>> counts;  // [line][window]
  for (const auto [kev, yield] : lines) {
    const Curve leaving = slow_down(tables, static_cast<int>(levels.level_of(kev)));
    for (int level = 0; level < levels.count; ++level)
      tables.scattered[level].yield += yield * leaving[level];
    std::vector<double>& of_line = counts.emplace_back();
    for (const Curve& counted : efficiencies) {
      of_line.push_back(yield * std::inner_product(leaving.begin(), leaving.end(), counted.begin(), 0.0));
      tables.counts_per_decay[of_line.size() - 1] += of_line.back();
    }
  }

  std::vector<double> needs;
  for (const std::vector<double>& of_line : counts) {
    double& need = needs.emplace_back(1e-9);
    for (std::size_t window = 0; window < of_line.size(); ++window)
      need = of_line[window] > 0 ? std::max(need, of_line[window] / tables.counts_per_decay[window]) : need;
  }
  double need_left = sum_of(needs);
  for (std::size_t line = 0; line < lines.size(); ++line) {
    // Every line has one draw, and they share the rest.
    const auto spare = static_cast<double>(line_draws - tables.line_level.size() - (lines.size() - line));
    const auto draws = 1 + static_cast<std::size_t>(std::lround(spare * needs[line] / need_left));
    need_left = std::accumulate(needs.begin() + static_cast<std::ptrdiff_t>(line) + 1, needs.end(), 0.0);
    tables.line_level.insert(tables.line_level.end(), draws,
                             static_cast<float>(levels.level_of(lines[line].energy_kev)));
    tables.line_weight.insert(
        tables.line_weight.end(), draws,
        static_cast<float>(lines[line].yield * line_draws / static_cast<double>(draws)));
  }
}

}  // namespace

double EnergyLevels::kev(int level) const {
  return electron_mass_kev / (shortest + level * step);
}

double EnergyLevels::level_of(double kev) const {
  return std::max((electron_mass_kev / kev - shortest) / step, 0.0);
}

double efficiency(const Radiation& radiation, double kev, int window) {
  const Detection detection = radiation.camera.at(kev, window, nearest_mm + between_depths_mm);
  return std::accumulate(detection.halos.begin(), detection.halos.end(), detection.core);
}

Interactions tabulate_interactions(const Radiation& radiation, std::span<const Wanted> wanted,
                                   const Body& body) {
  Interactions tables{.levels = choose_levels(radiation, wanted)};
  std::vector<Curve> efficiencies;
  for (const Wanted& each : wanted) {
    Curve& counted = efficiencies.emplace_back();
    for (int level = 0; level < tables.levels.count; ++level)
      counted.push_back(efficiency(radiation, tables.levels.kev(level), each.window));
    const double least = 1e-3 * std::ranges::max(counted);
    while (!counted.empty() && counted.back() <= least) counted.pop_back();
    tables.counted_levels.push_back(static_cast<int>(counted.size()));
  }
  tables.levels.count = std::max(std::ranges::max(tables.counted_levels), 1);
  const std::size_t levels = tables.levels.count;
  for (Curve& counted : efficiencies) counted.resize(levels);
  for (std::vector<float>* table : {&tables.free_path_mm, &tables.water_chance, &tables.bone_chance})
    table->resize(levels);
  tables.survival.resize(2 * levels);
  tables.deflection.resize(levels * deflections, 2);
  tables.scores.resize(levels * wanted.size() * angles);
  parallel_for(levels, [&](int level) { tabulate_level(level, body, efficiencies, tables); });
  tabulate_lines(radiation, efficiencies, tables);

  // A window that next to nothing reaches would only magnify rounding errors.
  const double least = 1e-6 * std::ranges::max(tables.counts_per_decay);
  for (double& counts : tables.counts_per_decay) counts = counts > least ? counts : 0;
  for (std::size_t i = 0; i < tables.scores.size(); ++i) {
    const double counts = tables.counts_per_decay[i / angles % wanted.size()];
    tables.scores[i] = counts > 0 ? static_cast<float>(tables.scores[i] / counts) : 0;
  }
  return tables;
}

}  // namespace photopeak::scatter
