#include "recon/scatter/beams.hpp"

#include <algorithm>
#include <cmath>

#include "recon/core/sequences.hpp"
#include "recon/physics/cross_sections.hpp"
#include "recon/prepare/response_choice.hpp"

namespace photopeak::scatter {
namespace {

/// A beam's one mu gives the right counts through this much water, which most counts of a patient cross.
constexpr double typical_path_mm = 70;

double per_mm(Material material, double kev) {
  return cross_sections(material, kev).total_per_cm() / 10;
}

class Spreader {
 public:
  Spreader(const Radiation& radiation, double cell_mm) : radiation_(radiation) {
    for (int depth = 0; depth < depths; ++depth) {
      // Binning and interpolating blur by about a third of a cell's square.
      const double variance =
          std::pow(blur_sigma_mm(radiation.blur, distance_mm(depth)), 2) - cell_mm * cell_mm / 3;
      int width = 1;
      while (width < widths - 1 && variance > std::pow(sigma_mm(width), 2)) ++width;
      const double narrower = std::pow(sigma_mm(width - 1), 2);
      core_[depth][width] =
          std::clamp((variance - narrower) / (std::pow(sigma_mm(width), 2) - narrower), 0.0, 1.0);
      core_[depth][width - 1] = 1 - core_[depth][width];
    }
  }

  void add(PhotonLine photons, int window, bool with_core, Spread& spread) const {
    for (int depth = 0; depth < depths; ++depth) {
      const Detection detection = radiation_.camera.at(photons.energy_kev, window, distance_mm(depth));
      for (int width = 0; width < widths; ++width) {
        spread[depth][width] += photons.yield * ((with_core ? detection.core * core_[depth][width] : 0) +
                                                 (width > 0 ? detection.halos[width - 1] : 0));
      }
    }
  }

 private:
  static double distance_mm(int depth) { return nearest_mm + between_depths_mm * static_cast<double>(depth); }

  const Radiation& radiation_;
  Spread core_{};
};

/// `counted` gives each energy its weight in the mean. The yields become those that, with the beam's mu, come
/// through the typical path as they do with their own.
Beam attenuate_as_one(std::vector<PhotonLine>& photons, const auto& counted) {
  double all = 0;
  double through = 0;
  double bone = 0;
  for (PhotonLine& each : photons) {
    const double counts = each.yield * counted(each.energy_kev);
    const double share = std::exp(-per_mm(Material::water, each.energy_kev) * typical_path_mm);
    all += counts;
    through += counts * share;
    bone += counts * share * per_mm(Material::bone, each.energy_kev);
    each.yield *= share;
  }
  for (PhotonLine& each : photons) each.yield *= all / through;
  return {.water_per_mm = std::log(all / through) / typical_path_mm, .bone_per_mm = bone / through};
}

Beam scattered_beam(const Radiation& radiation, std::span<const Wanted> wanted, int scored,
                    const Interactions& interactions, const Spreader& spreader) {
  const int window = wanted[scored].window;
  std::vector<PhotonLine> photons = interactions.scattered;
  Beam beam = attenuate_as_one(photons, [&](double kev) { return efficiency(radiation, kev, window); });
  beam.scored = scored;
  beam.spreads.resize(wanted.size());
  for (const auto [kev, yield] : photons)
    spreader.add({kev, yield / interactions.counts_per_decay[scored]}, window, true, beam.spreads[scored]);
  return beam;
}

/// A line's spread in each wanted window.
void add_line(const Radiation& radiation, std::span<const Wanted> wanted, PhotonLine line,
              const Spreader& spreader, std::vector<Spread>& spreads) {
  spreads.resize(wanted.size());
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const auto [window, part] = wanted[i];
    const bool own = radiation.is_own(window, line.energy_kev);
    if (own || part != Wanted::Part::own_halos)
      spreader.add(line, window, !own || part == Wanted::Part::all, spreads[i]);
  }
}

}  // namespace

std::vector<Beam> make_beams(const Radiation& radiation, std::span<const Wanted> wanted,
                             const Interactions* interactions, double cell_mm) {
  const Spreader spreader(radiation, cell_mm);
  std::vector<Beam> beams;
  std::vector<double> totals(wanted.size());
  for (int i = 0; i < std::ssize(wanted); ++i) {
    for (const auto [kev, yield] : radiation.emissions)
      totals[i] += yield * efficiency(radiation, kev, wanted[i].window);
    if (interactions == nullptr || interactions->counts_per_decay[i] == 0) continue;
    totals[i] += interactions->counts_per_decay[i];
    beams.push_back(scattered_beam(radiation, wanted, i, *interactions, spreader));
  }

  // A line's share of what is wanted of each window, summed over the windows.
  const auto counted = [&](double kev) {
    std::vector<Spread> spreads;
    add_line(radiation, wanted, {kev, 1}, spreader, spreads);
    double shares = 0;
    for (std::size_t i = 0; i < wanted.size(); ++i)
      shares += totals[i] > 0 ? sum_of(spreads[i][1]) / totals[i] : 0;
    return shares;
  };
  std::vector<PhotonLine> lines = radiation.emissions;
  std::erase_if(lines, [&](const PhotonLine& line) { return line.yield * counted(line.energy_kev) < 2e-4; });
  std::ranges::sort(lines, {}, &PhotonLine::energy_kev);
  for (auto first = lines.begin(); first != lines.end();) {
    // Lines go together if the typical path lets them through within a tenth of each other.
    const double least_per_mm = per_mm(Material::water, first->energy_kev) - 0.1 / typical_path_mm;
    const auto end = std::find_if(first, lines.end(), [&](const PhotonLine& line) {
      return per_mm(Material::water, line.energy_kev) < least_per_mm;
    });
    std::vector<PhotonLine> together(first, end);
    Beam& beam = beams.emplace_back(attenuate_as_one(together, counted));
    for (const PhotonLine& line : together) add_line(radiation, wanted, line, spreader, beam.spreads);
    first = end;
  }
  return beams;
}

}  // namespace photopeak::scatter
