#include "recon/algorithms/regions/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "recon/core/sequences.hpp"

namespace photopeak {
namespace {

std::span<const float> values_of(const Region::Run& run, const Grid& grid, std::span<const float> values) {
  return values.subspan(grid.index(run.x, run.y, run.z), run.length);
}

double total_of(const Region& region, const Grid& grid, std::span<const float> values) {
  double total = 0;
  for (const Region::Run& run : region.runs) total += run.share * sum_of(values_of(run, grid, values));
  return total;
}

/// The runs of the region's own voxels, joined where they touch.
Region core_of(const Region& region) {
  Region core;
  if (region.runs.empty()) return core;
  const float least_share = std::ranges::max(region.runs, {}, &Region::Run::share).share / 2;
  for (const Region::Run& run : region.runs) {
    if (run.share < least_share) continue;
    core.add(run.x, run.y, run.z, 1);
    core.runs.back().length += run.length - 1;
  }
  return core;
}

/// A sphere of 1 mL around voxel (0, 0, 0), so half of its indices are negative.
Region peak_sphere(Grid grid) {
  const double diameter_mm = std::cbrt(6000 / std::numbers::pi);
  std::array<int, 3> reach{};
  for (int axis = 0; axis < 3; ++axis) {
    const double voxels = std::ceil(diameter_mm / 2 / grid.spacing_mm[axis]);
    reach[axis] = static_cast<int>(std::min<double>(voxels, grid.size[axis] - 1));
    grid.size[axis] = 2 * reach[axis] + 1;
  }
  Region sphere = sphere_region(grid, {grid.centre_mm(), diameter_mm}, {});
  for (Region::Run& run : sphere.runs)
    run = {run.x - reach[0], run.y - reach[1], run.z - reach[2], run.length, run.share};
  return sphere;
}

/// Of the spheres around a run's voxels. Where one leaves what was measured, its mean is over what remains.
std::vector<float> sphere_means(const Region::Run& run, const Region& sphere, const Regions& regions,
                                std::span<const float> values) {
  const Grid& grid = regions.grid;
  std::vector<float> storage(std::size_t{2} * run.length);
  float* sums = storage.data();
  float* weights = sums + run.length;
  for (const Region::Run& taps : sphere.runs) {
    const int y = run.y + taps.y;
    const int z = run.z + taps.z;
    if (y < 0 || y >= grid.size[1] || z < 0 || z >= grid.size[2] || !regions.is_measured(z)) continue;
    const float* row = &values[grid.index(0, y, z)];
    const float share = taps.share;
    for (int x = run.x + taps.x; x < run.x + taps.x + taps.length; ++x) {
      const int begin = std::max(0, -x);
      const int end = std::min(run.length, grid.size[0] - x);
#pragma omp simd
      for (int i = begin; i < end; ++i) {
        sums[i] += share * row[x + i];
        weights[i] += share;
      }
    }
  }
  for (int i = 0; i < run.length; ++i) sums[i] /= weights[i];
  storage.resize(run.length);
  return storage;
}

}  // namespace

double mean_of(const Region& region, const Grid& grid, std::span<const float> values) {
  return region.runs.empty() ? 0 : total_of(region, grid, values) / region.voxels();
}

double maximum_of(const Region& region, const Grid& grid, std::span<const float> values) {
  if (region.runs.empty()) return 0;
  float maximum = -HUGE_VALF;
  for (const Region::Run& run : core_of(region).runs)
    maximum = std::max(maximum, std::ranges::max(values_of(run, grid, values)));
  return maximum;
}

std::vector<Contenders> contenders_in(const Regions& regions, std::span<const float> values) {
  const Region sphere = peak_sphere(regions.grid);
  std::vector<Contenders> all;
  for (const Region& region : regions.members) {
    Contenders& contenders = all.emplace_back();
    for (const Region::Run& run : core_of(region).runs) {
      std::ranges::copy(values_of(run, regions.grid, values), std::back_inserter(contenders.voxels));
      std::ranges::copy(sphere_means(run, sphere, regions, values), std::back_inserter(contenders.spheres));
    }
  }
  return all;
}

std::vector<RegionStatistics> measure(const Regions& regions, std::span<const float> values) {
  const Grid& grid = regions.grid;
  const Region sphere = peak_sphere(grid);
  std::vector<RegionStatistics> table;
  for (const Region& region : regions.members) {
    RegionStatistics& row = table.emplace_back();
    if (region.runs.empty()) continue;
    const double voxels = region.voxels();
    const double total = total_of(region, grid, values);
    row = {.volume_ml = voxels * grid.voxel_ml(),
           .mean = total / voxels,
           .maximum = maximum_of(region, grid, values),
           .peak = -HUGE_VAL,
           .total = total};
    for (const Region::Run& run : core_of(region).runs)
      row.peak = std::max<double>(row.peak, std::ranges::max(sphere_means(run, sphere, regions, values)));
  }
  return table;
}

}  // namespace photopeak
