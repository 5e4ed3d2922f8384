#include "recon/prepare/attenuation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "recon/core/error.hpp"
#include "recon/physics/materials.hpp"
#include "recon/prepare/resample.hpp"

namespace photopeak {
namespace {

constexpr double usual_kvp = 120;
constexpr double widest_gap_mm = 15;
constexpr float densest_air = 0.03F;  // As a share of water: -970 HU.

std::vector<const Image*> sources_of(const Study& study) {
  std::vector<const Image*> sources;
  sources.reserve(study.mu_maps.size());
  for (const Image& map : study.mu_maps) sources.push_back(&map);
  if (!sources.empty()) return sources;
  for (const Ct& ct : study.cts) sources.push_back(&ct.hounsfield);
  return sources;
}

/// How far a slice is from the nearer end of an image; negative outside it.
double depth_mm(const Image& image, double z_mm) {
  const auto [low, high] = extent_mm(image.grid, 2);
  return std::min(z_mm - low, high - z_mm);
}

std::size_t best_source(const std::vector<const Image*>& sources, double z_mm) {
  return std::ranges::max_element(sources, {}, [&](const Image* image) { return depth_mm(*image, z_mm); }) -
         sources.begin();
}

void check_coverage(const std::vector<const Image*>& sources, const AxialLayout& layout,
                    std::string_view what, Findings& findings) {
  const Grid& grid = layout.written;
  for (const Image* source : sources) {
    for (const int axis : {0, 1}) {
      const auto [low, high] = extent_mm(source->grid, axis);
      const double middle = grid.centre_mm()[axis];
      if (middle < low || middle > high) {
        throw CoverageError(
            "the {} misses the scan: it spans {} = {:.0f} to {:.0f} mm and the axis is at {:.0f}", what,
            axis == 0 ? 'x' : 'y', low, high, middle);
      }
    }
  }
  int uncovered = 0;
  double widest_active_mm = 0;
  for (int z = 0; z < grid.size[2]; ++z) {
    const double z_mm = grid.origin_mm[2] + z * grid.spacing_mm[2];
    const double gap_mm = -depth_mm(*sources[best_source(sources, z_mm)], z_mm);
    if (!layout.live[z] || gap_mm <= 0) continue;
    ++uncovered;
    if (z_mm >= layout.active_z_mm[0] && z_mm <= layout.active_z_mm[1])
      widest_active_mm = std::max(widest_active_mm, gap_mm);
  }
  if (widest_active_mm > widest_gap_mm) {
    const auto [low, high] = extent_mm(sources.front()->grid, 2);
    throw CoverageError(
        "the {} misses live slices by {:.0f} mm: it spans z = {:.0f} to {:.0f} mm and the counts {:.0f} to "
        "{:.0f}; "
        "give another, or --ct none for no attenuation correction",
        what, widest_active_mm, low, high, layout.active_z_mm[0], layout.active_z_mm[1]);
  }
  if (uncovered > 0)
    findings.warn("Attenuation", "{} live slices lie past the ends of the {} and take its nearest values",
                  uncovered, what);
}

/// The number of slices in which tissue lies along 30 mm or more of the rim of the CT's round field of view.
int truncated_slices(const Image& ct) {
  constexpr int samples = 360;
  const auto [columns, rows, slices] = ct.grid.size;
  const double radius = std::max(0.0, std::min(columns, rows) / 2.0 - 2.5);
  const double step_mm = 2 * std::numbers::pi * radius * ct.grid.spacing_mm[0] / samples;
  std::vector<std::size_t> rim;
  for (int i = 0; i < samples; ++i) {
    const double t = 2 * std::numbers::pi * i / samples;
    rim.push_back(ct.grid.index(static_cast<int>(columns / 2.0 + radius * std::cos(t)),
                                static_cast<int>(rows / 2.0 + radius * std::sin(t)), 0));
  }
  int truncated = 0;
  for (int z = 0; z < slices; ++z) {
    const float* slice = &ct.values[ct.grid.index(0, 0, z)];
    if (std::ranges::count_if(rim, [&](std::size_t i) { return slice[i] > -300; }) * step_mm >= 30)
      ++truncated;
  }
  return truncated;
}

/// The conversion is linear in its two coefficients, so averaging them weights each line's map by its yield.
HounsfieldToMu conversion(const Ct& ct, const Plan& plan, const Photopeak& peak) {
  const double beam = plan.scatter == ScatterSource::none ? broad_beam_factor : 1;
  HounsfieldToMu mean;
  for (const PhotonLine& line : peak.lines) {
    const HounsfieldToMu one = HounsfieldToMu::at(line.energy_kev, ct.kvp.value_or(usual_kvp));
    mean.water_per_cm += static_cast<float>(beam * line.yield * one.water_per_cm);
    mean.bone_slope += static_cast<float>(beam * line.yield * one.bone_slope);
  }
  return mean;
}

Image mu_from_ct(const Ct& ct, const Plan& plan, const Photopeak& peak) {
  const HounsfieldToMu to_mu = conversion(ct, plan, peak);
  Image mu = resample(ct.hounsfield, plan.layout.modelled, {.extend_ends = true, .convert = to_mu});
  const float air = densest_air * to_mu.water_per_cm;
  for (float& value : mu.values) value = value < air ? 0 : value;
  return mu;
}

double water_per_cm(const Photopeak& peak) {
  double mean = 0;
  for (const PhotonLine& line : peak.lines)
    mean += line.yield * attenuation_per_cm(Material::water, line.energy_kev);
  return mean;
}

Image mu_from_map(const Image& map, const Plan& plan, const Photopeak& peak) {
  const Photopeak& first = plan.peaks.front();
  const float scale =
      peak.window == first.window ? 1 : static_cast<float>(water_per_cm(peak) / water_per_cm(first));
  Image mu = resample(map, plan.layout.modelled, {.extend_ends = true});
  for (float& value : mu.values) value = value > 0 ? value * scale : 0;
  return mu;
}

/// Counts the values that pass a test, in a form that vectorises.
template <class Test>
std::size_t count(const Image& image, Test test) {
  unsigned passed = 0;
  for (const float value : image.values) passed += test(value) ? 1 : 0;
  return passed;
}

}  // namespace

void check_mu_map(const Image& mu_per_cm) {
  if (mu_per_cm.frames != 1) throw Error("the mu map has {} frames, not one", mu_per_cm.frames);
  if (count(mu_per_cm, [](float mu) { return !(std::abs(mu) <= std::numeric_limits<float>::max()); }) > 0) {
    throw Error("the mu map holds values that are NaN or infinite");
  }
  const std::size_t matter = count(mu_per_cm, [](float mu) { return mu > 0.002F; });
  if (count(mu_per_cm, [](float mu) { return mu < -10; }) > 0) {
    throw Error("the mu map goes down to {:g}, so it is in HU, not 1/cm; give a CT with --ct",
                std::ranges::min(mu_per_cm.values));
  }
  if (count(mu_per_cm, [](float mu) { return mu > 2; }) > matter / 4) {
    throw Error("the mu map goes up to {:g}, so it is in HU or scaled; water is about 0.15 in 1/cm",
                std::ranges::max(mu_per_cm.values));
  }
  // Water is above 0.07 /cm at any energy that is imaged, and bone is below 0.05 /mm.
  if (count(mu_per_cm, [](float mu) { return mu > 0.05F; }) < (matter + 49) / 50) {
    throw Error("the mu map stays below 0.05, so it is in 1/mm; multiply it by 10 to give 1/cm");
  }
}

void check_ct(const Image& hounsfield) {
  if (count(hounsfield, [](float value) { return std::isnan(value); }) > 0)
    throw Error("the CT holds values that are NaN");
  if (count(hounsfield, [](float value) { return value < -500; }) == 0) {
    throw Error("the CT has no air (nothing below -500), so it is not in HU; give a map in 1/cm with --mu");
  }
}

bool plan_attenuation(const Study& study, const Plan& plan, Findings& findings) {
  const std::vector<const Image*> sources = sources_of(study);
  if (sources.empty()) {
    findings.warn("Attenuation", "not corrected: no CT or mu map is in use");
    return false;
  }
  if (!study.mu_maps.empty()) {
    const auto [x, y, z] = sources.front()->grid.size;
    findings.found("Attenuation", "a mu map of {} x {} x {} voxels", x, y, z);
    if (study.scans.front().windows.size() > 1 && !plan.peaks.front().lines.empty()) {
      findings.assumed("Attenuation", "the map is for {:.1f} keV{}", plan.peaks.front().energy_kev(),
                       plan.peaks.size() > 1 ? ", and scales to the other photopeaks as water does" : "");
    }
    check_coverage(sources, plan.layout, "mu map", findings);
    return true;
  }
  if (plan.peaks.front().lines.empty())
    throw Error("converting the CT needs the photon energy; give --window KEV or --nuclide");
  for (const Ct& ct : study.cts) {
    const auto [x, y, z] = ct.hounsfield.grid.size;
    findings.found("Attenuation", "CT of {} x {} x {} voxels{}; water is {:.4f} /cm", x, y, z,
                   ct.kvp ? fmt::format(" at {:g} kVp", *ct.kvp) : "",
                   conversion(ct, plan, plan.peaks.front()).water_per_cm);
    if (!ct.kvp) findings.assumed("Attenuation", "the CT was made at {:g} kVp", usual_kvp);
    if (const int truncated = truncated_slices(ct.hounsfield); truncated > 0) {
      findings.warn("Attenuation", "the CT's field of view truncates the body or arms in {} of {} slices",
                    truncated, z);
    }
  }
  if (plan.scatter == ScatterSource::none) {
    findings.assumed("Attenuation", "broad-beam values ({:g} of narrow-beam), since scatter is not estimated",
                     broad_beam_factor);
  }
  check_coverage(sources, plan.layout, "CT", findings);
  return true;
}

std::vector<float> make_mu(const Study& study, const Plan& plan, const Photopeak& peak) {
  const std::vector<const Image*> sources = sources_of(study);
  const Grid& grid = plan.layout.modelled;
  std::vector<float> mu;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    Image part = study.mu_maps.empty() ? mu_from_ct(study.cts[i], plan, peak)
                                       : mu_from_map(study.mu_maps[i], plan, peak);
    if (i == 0) {
      mu = std::move(part.values);
      continue;
    }
    for (int z = 0; z < grid.size[2]; ++z) {
      if (best_source(sources, grid.origin_mm[2] + z * grid.spacing_mm[2]) != i) continue;
      std::copy_n(&part.at(0, 0, z), grid.index(0, 0, 1), &mu[grid.index(0, 0, z)]);
    }
  }
  return mu;
}

}  // namespace photopeak
