#pragma once

#include <array>
#include <cmath>
#include <variant>

#include "recon/backend/layout.hpp"
#include "recon/scatter/transport.hpp"

/// The steps before and after the transport. Each is run over a `Layout` as the operations in recon/backend
/// are: it is told its place, and takes `lanes` values along z from there.
namespace photopeak::scatter {

/// The camera's response is worked out at these distances from its face, and interpolated between them.
inline constexpr int depths = 3;
inline constexpr float nearest_mm = 40;
inline constexpr float between_depths_mm = 190;

template <std::size_t lanes>
PHOTOPEAK_FORMULA void add(std::array<float, lanes>& sums, const float* values, float weight) {
  PHOTOPEAK_VECTORISE
  for (std::size_t i = 0; i < lanes; ++i) sums[i] += weight * values[i];
}

/// The activity in the body's cells. Past the slices that the scan measures, it stays as in the last of them.
struct ExtendActivity {
  float* activity;
  const float* image;
  Layout image_layout;
  int margin;  ///< How many of the body's slices lie below the image.
  IndexRange measured_slices;

  template <int lanes>
  PHOTOPEAK_FORMULA void run(const Layout& layout, int y, int x, int first) const {
    for (int z = first; z < first + lanes; ++z) {
      const int slice = clamped(z - margin, measured_slices.begin, measured_slices.end - 1);
      activity[layout.index(y, x, z)] = image[image_layout.index(y, x, slice)];
    }
  }
};

/// Gives each cell its share of the photons, rounded at random.
struct AllotPhotons {
  int* photons;
  const float* activity;
  float photons_per_unit;
  std::uint32_t seed;

  template <int lanes>
  PHOTOPEAK_FORMULA void run(const Layout& layout, int y, int x, int first) const {
    const auto cell = static_cast<int>(layout.index(y, x, first));
    for (int i = cell; i < cell + lanes; ++i)
      photons[i] = static_cast<int>(greater(activity[i], 0.0F) * photons_per_unit + uniforms(seed, i).first);
  }
};

/// Moves one window's sums into [column of cells][direction][z], as counts, and clears them.
struct CollectScores {
  float* source;
  Scoring scoring;
  int window;
  float counts_per_sum;

  template <int lanes>
  PHOTOPEAK_FORMULA void run(const Layout& layout, int column, int direction, int first) const {
    for (int z = first; z < lesser(first + lanes, layout.depth); ++z) {
      int& sum = scoring.sums_of(column * layout.depth + z, window)[direction];
      source[layout.index(column, direction, z)] = counts_per_sum * static_cast<float>(sum);
      sum = 0;
    }
  }
};

/// A view of the cells. Its picture has their size, is centred on them, and holds only the nearby slices.
struct CellView {
  float sine;
  float cosine;
  float radius_mm;
  int first_slice;
  /// Where the picture's first column and slice lie on the detector, in its pixels.
  float first_column;
  float first_row;
  float scale;
  int direction;  ///< The scored direction before this view's.
  float onward;   ///< How far it is from that one to the next.
};

/// Sums a source along a view's rays, attenuated, by Joseph's method. Each sample is shared between the two
/// `depths` beside it.
struct SumRays {
  float* pictures;  ///< One for each depth.
  const CellView* views;
  float cell_mm;
  const int* columns;        ///< [y][x]: the number of a column of cells that holds matter, or 0.
  const float* mu_per_cell;  ///< [column][z]
  /// One of these is the source: scatter from `CollectScores`, or an image.
  const float* scattered;
  const float* image;
  Layout image_layout;

  template <int lanes>
  PHOTOPEAK_FORMULA void run(const Layout& layout, int view, int ray, int first) const {
    using Values = std::array<float, lanes>;
    const CellView seen = views[view];
    const int width = layout.width;
    const std::size_t pitch = image_layout.pitch;
    const int z = seen.first_slice + first;
    const float middle = 0.5F * static_cast<float>(width - 1);
    const float offset = static_cast<float>(ray) - middle;
    const bool along_y = std::fabs(seen.cosine) > std::fabs(seen.sine);
    const float major = along_y ? seen.cosine : seen.sine;
    const float minor = along_y ? seen.sine : seen.cosine;
    const float over_major = 1 / major;
    const float length = std::fabs(over_major);

    std::array<Values, depths> sums{};
    Values transmitted;
    for (float& value : transmitted) value = length;
    for (int step = 0; step < width; ++step) {
      const int line = major > 0 ? width - 1 - step : step;
      const float along = static_cast<float>(line) - middle;
      const float across = (along * minor + (along_y ? -offset : offset)) * over_major;
      if (!(across > -middle - 1 && across < middle + 1)) continue;
      const int before = static_cast<int>(across + middle + 1) - 1;
      const float beyond = across + middle - static_cast<float>(before);

      Values source{};
      Values mu{};
      bool any = false;
      for (int side = 0; side < 2; ++side) {
        if (before + side < 0 || before + side >= width) continue;
        const int x = along_y ? before + side : line;
        const int y = along_y ? line : before + side;
        const int column = columns[y * width + x];
        if (column == 0 && image == nullptr) continue;
        any = true;
        const float share = side == 0 ? 1 - beyond : beyond;
        add(mu, mu_per_cell + column * pitch + z, share);
        if (image != nullptr) {
          add(source, image + image_layout.index(y, x, z), share);
        } else {
          const float* all = scattered + column * pitch * directions + z;
          add(source, all + seen.direction * pitch, share * (1 - seen.onward));
          add(source, all + (seen.direction + 1) % directions * pitch, share * seen.onward);
        }
      }
      if (!any) continue;

      const float distance_mm = seen.radius_mm - cell_mm * (along * major + across * minor);
      const float depth = clamped((distance_mm - nearest_mm) / between_depths_mm, 0.0F, depths - 1.0F);
      const float near = greater(1 - depth, 0.0F);
      const float far = greater(depth - 1, 0.0F);
      PHOTOPEAK_VECTORISE
      for (int i = 0; i < lanes; ++i) {
        const float through_half = quick_decay(0.5F * length * mu[i]);
        const float arrives = source[i] * transmitted[i] * through_half;
        sums[0][i] += near * arrives;
        sums[1][i] += (1 - near - far) * arrives;
        sums[2][i] += far * arrives;
        transmitted[i] *= through_half * through_half;
      }
    }
    for (int depth = 0; depth < depths; ++depth) {
      float* out = pictures + layout.index(depth * layout.planes + view, ray, first);
      for (int i = 0; i < lanes; ++i) out[i] = sums[depth][i];
    }
  }
};

/// out <- the weighted sum of some of the pictures.
struct MixPictures {
  struct Term {
    int picture;
    float weight;
  };

  float* out;
  const float* pictures;
  const Term* terms;
  int count;

  template <int lanes>
  PHOTOPEAK_FORMULA void run(const Layout& layout, int view, int ray, int first) const {
    const std::size_t at = layout.index(view, ray, first);
    std::array<float, lanes> sums{};
    for (const Term* term = terms; term != terms + count; ++term)
      add(sums, pictures + layout.index(term->picture * layout.planes, 0) + at, term->weight);
    for (int i = 0; i < lanes; ++i) out[at + i] = sums[i];
  }
};

/// Lays each view's picture on the detector, whose pixels have the cells' size.
struct PlaceOnDetector {
  float* counts;
  const float* picture;
  Layout picture_layout;
  const CellView* views;

  template <int lanes>
  PHOTOPEAK_FORMULA void run(const Layout& layout, int view, int column, int first) const {
    const CellView seen = views[view];
    const float u = static_cast<float>(column) - seen.first_column;
    const float ray = std::floor(u);
    const float shift = std::floor(-seen.first_row);
    const float up = -seen.first_row - shift;
    const auto at = [&](int x, int z) {
      const bool held = x >= 0 && x < picture_layout.width && z >= 0 && z < picture_layout.depth;
      return held ? picture[picture_layout.index(view, x, z)] : 0.0F;
    };
    for (int row = first; row < lesser(first + lanes, layout.depth); ++row) {
      const int x = static_cast<int>(ray);
      const int z = row + static_cast<int>(shift);
      const float left = at(x, z) + up * (at(x, z + 1) - at(x, z));
      const float right = at(x + 1, z) + up * (at(x + 1, z + 1) - at(x + 1, z));
      counts[layout.index(view, column, row)] = seen.scale * (left + (u - ray) * (right - left));
    }
  }
};

using Step = std::variant<ExtendActivity, AllotPhotons, CollectScores, SumRays, MixPictures, PlaceOnDetector>;

}  // namespace photopeak::scatter
