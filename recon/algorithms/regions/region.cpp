#include "recon/algorithms/regions/region.hpp"

#include <algorithm>
#include <cmath>

namespace photopeak {

void Region::add(int x, int y, int z, float share) {
  constexpr float rounding = 1e-6F;
  if (share < rounding) return;
  if (share > 1 - rounding) share = 1;
  if (!runs.empty()) {
    Run& run = runs.back();
    if (run.z == z && run.y == y && run.x + run.length == x && run.share == share) {
      ++run.length;
      return;
    }
  }
  runs.push_back({x, y, z, 1, share});
}

double Region::voxels() const {
  double sum = 0;
  for (const Run& run : runs) sum += static_cast<double>(run.share) * run.length;
  return sum;
}

void Region::compare_with_whole(const Grid& grid, double whole_ml) {
  measured_share = whole_ml > 0 ? std::min(voxels() * grid.voxel_ml() / whole_ml, 1.0) : 0;
}

void Regions::keep_to_slices(std::vector<bool> measured) {
  measured_slices = std::move(measured);
  for (Region& region : members) {
    const double before = region.voxels();
    std::erase_if(region.runs, [&](const Region::Run& run) { return !is_measured(run.z); });
    region.measured_share *= before > 0 ? region.voxels() / before : 0;
  }
}

Region whole_region(const Grid& grid, std::string name) {
  Region region{.name = std::move(name)};
  for (int z = 0; z < grid.size[2]; ++z) {
    for (int y = 0; y < grid.size[1]; ++y) region.runs.push_back({0, y, z, grid.size[0]});
  }
  return region;
}

Region part_above(const Region& region, const Grid& grid, std::span<const float> values, double level) {
  Region part{.name = region.name, .measured_share = region.measured_share};
  for (const Region::Run& run : region.runs) {
    for (int x = run.x; x < run.x + run.length; ++x) {
      if (values[grid.index(x, run.y, run.z)] >= level) part.add(x, run.y, run.z, run.share);
    }
  }
  return part;
}

}  // namespace photopeak
