#include "recon/scatter/body.hpp"

#include <algorithm>
#include <cmath>

#include "recon/physics/materials.hpp"
#include "recon/scatter/transport.hpp"

namespace photopeak::scatter {

Body make_body(const Image& mu_per_cm, double kev, int margin) {
  constexpr double densest_bone = 2;  // Only metal is denser, and it would shorten every photon's steps.
  const double water_per_cm = attenuation_per_cm(Material::water, kev);
  const double bone_per_cm = attenuation_per_cm(Material::bone, kev);
  const auto [width, height, slices] = mu_per_cm.grid.size;
  Body body{.margin = margin,
            .slices = slices + 2 * margin,
            .water = std::vector<float>(slices),
            .bone = std::vector<float>(slices)};
  const auto whole = [](double share) { return static_cast<std::uint32_t>(std::lround(share * full_cell)); };

  float most_per_cm = 0;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const std::size_t first = body.matter.size();
      body.matter.resize(first + body.slices);
      body.places.resize(first + body.slices, -1);
      bool filled = false;
      for (int z = 0; z < slices && !filled; ++z) filled = mu_per_cm.at(x, y, z) > 0;
      body.columns.push_back(filled ? body.column_count++ : 0);
      for (int z = 0; z < slices && filled; ++z) {
        const float mu = mu_per_cm.at(x, y, z);
        const double bone = std::clamp((mu - water_per_cm) / (bone_per_cm - water_per_cm), 0.0, densest_bone);
        const double water = bone > 0 ? std::max(1 - bone, 0.0) : mu / water_per_cm;
        if (mu > most_per_cm) most_per_cm = mu, body.most_water = water, body.most_bone = bone;
        body.matter[first + margin + z] = whole(water) | whole(bone) << 16U;
        body.places[first + margin + z] = static_cast<int>(body.water.size());
        body.water.push_back(static_cast<float>(water));
        body.bone.push_back(static_cast<float>(bone));
      }
      std::uint32_t* column = &body.matter[first];
      std::fill_n(column, margin, column[margin]);
      std::fill_n(column + margin + slices, margin, column[margin + slices - 1]);
    }
  }
  return body;
}

}  // namespace photopeak::scatter
