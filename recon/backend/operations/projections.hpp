#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "recon/backend/layout.hpp"
#include "recon/physics/random.hpp"

/// Operations on projections, in which a negative count marks a bin that was not measured.
namespace photopeak::op {

/// A generator for each bin, the same whatever the back end's padding.
struct BinRandom {
  Random random;
  int rows;
  int pitch;

  [[nodiscard]] PHOTOPEAK_FORMULA Random at(std::size_t i) const {
    return random.branch(i / pitch * rows + i % pitch);
  }
};

/// Tosses a coin for each count. Poisson counts so split are two independent scans of half the time.
struct Split {
  float* heads;
  float* tails;
  const float* counts;
  BinRandom random;

  PHOTOPEAK_FORMULA void operator()(std::size_t i) const {
    const float count = counts[i];
    heads[i] = count > 0 ? static_cast<float>(random.at(i).heads(static_cast<int>(count))) : count;
    tails[i] = count > 0 ? count - heads[i] : count;
  }
};

/// out <- weight Poisson(counts) + carried, where `carried` may be null.
struct Redraw {
  float* out;
  const float* counts;
  BinRandom random;
  float weight = 1;
  const float* carried = nullptr;

  PHOTOPEAK_FORMULA void operator()(std::size_t i) const {
    const float count = counts[i];
    const float drawn = count > 0 ? weight * static_cast<float>(random.at(i).poisson(count)) : count;
    out[i] = drawn + (carried != nullptr ? carried[i] : 0.0F);
  }
};

/// Convolves each view with 2 `radius` + 1 taps, taking what lies off the detector as 0.
struct Convolve {
  enum class Across : bool { columns, rows };
  /// Across rows, so many zeros must lie before and after the taps.
  static constexpr int margin = 16;

  float* out;
  const float* in;
  const float* taps;
  int radius;
  Across across;

  template <int lanes>
  PHOTOPEAK_FORMULA void run(const Layout& layout, int view, int column, int row) const {
    const std::size_t first = layout.index(view, column, row);
    std::array<float, lanes> sums{};
    if (across == Across::columns) {
      for (int t = std::max(-radius, -column); t <= std::min(radius, layout.width - 1 - column); ++t) {
        const float* line = in + first + std::ptrdiff_t{t} * layout.pitch;
        const float tap = taps[radius - t];
        PHOTOPEAK_VECTORISE
        for (int i = 0; i < lanes; ++i) sums[i] += tap * line[i];
      }
    } else {
      static_assert(lanes <= margin);
      for (int z = std::max(row - radius, 0); z < std::min(row + lanes + radius, layout.depth); ++z) {
        const float value = in[first - row + z];
        const float* shares = taps + radius + row - z;
        PHOTOPEAK_VECTORISE
        for (int i = 0; i < lanes; ++i) sums[i] += shares[i] * value;
      }
    }
    for (int i = 0; i < lanes; ++i) out[first + i] = row + i < layout.depth ? sums[i] : 0.0F;
  }
};

/// out <- its view's weight x (counts - additive), where `additive` may be null. A gap in a row is bridged by
/// a straight line, and a gap at its end is 0.
struct WeighNetCounts {
  float* out;
  const float* counts;
  const float* additive;
  const float* view_weights;

  template <int lanes>
  PHOTOPEAK_FORMULA void run(const Layout& layout, int view, int column, int row) const {
    for (int z = row; z < std::min(row + lanes, layout.depth); ++z) {
      int before = column;
      int after = column;
      while (before >= 0 && counts[layout.index(view, before, z)] < 0) --before;
      while (before >= 0 && after < layout.width && counts[layout.index(view, after, z)] < 0) ++after;
      float value = 0;
      if (before >= 0 && after < layout.width) {
        value = net(layout.index(view, before, z));
        if (after > before)
          value += (net(layout.index(view, after, z)) - value) * (column - before) / (after - before);
      }
      out[layout.index(view, column, z)] = view_weights[view] * value;
    }
  }

  [[nodiscard]] PHOTOPEAK_FORMULA float net(std::size_t i) const {
    return counts[i] - (additive != nullptr ? additive[i] : 0.0F);
  }
};

}  // namespace photopeak::op
