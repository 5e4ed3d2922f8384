#include "recon/scatter/cpu/tasks.hpp"

#include <algorithm>

#include "recon/backend/host_backend.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "recon/scatter/cpu/tasks.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace photopeak::scatter::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// So many photons fly together. They fit the first-level cache.
constexpr int wave_size = 384;
constexpr int widest_vector = 16;

template <class T>
using Field = std::array<T, wave_size + widest_vector>;

/// Photons and their latest collisions, with each field in an array of its own.
struct alignas(64) Wave {
  Field<float> x, y, z, direction_x, direction_y, direction_z, weight;
  Field<int> level;
  Field<std::uint32_t> key;
  Field<int> hit_cell, hit_level;
  Field<float> hit_x, hit_y, hit_weight, hit_dither;

  [[nodiscard]] HWY_INLINE Photon photon(int i) const {
    return {x[i], y[i], z[i], {direction_x[i], direction_y[i], direction_z[i]}, weight[i], level[i], key[i]};
  }
  HWY_INLINE void set(int i, const Photon photon) {
    x[i] = photon.x, y[i] = photon.y, z[i] = photon.z;
    direction_x[i] = photon.direction.x, direction_y[i] = photon.direction.y;
    direction_z[i] = photon.direction.z;
    weight[i] = photon.weight, level[i] = photon.level, key[i] = photon.key;
  }
  HWY_INLINE void set(int i, const Collision collision) {
    hit_cell[i] = collision.cell, hit_level[i] = collision.level;
    hit_x[i] = collision.direction_x, hit_y[i] = collision.direction_y;
    hit_weight[i] = collision.weight, hit_dither[i] = collision.dither;
  }
};

/// Moves the entries whose weight is above 0 to the front of each field, and says how many they are.
template <class... Values>
HWY_INLINE int keep_weighted(int count, Field<float>& weights, Field<Values>&... fields) {
  const hn::ScalableTag<float> floats;
  std::size_t kept = 0;
  for (int i = 0; i < count; i += static_cast<int>(hn::Lanes(floats))) {
    const auto weight = hn::LoadU(floats, &weights[i]);
    const auto keep = hn::And(hn::Gt(weight, hn::Zero(floats)), hn::FirstN(floats, count - i));
    (hn::StoreU(hn::Compress(hn::LoadU(hn::ScalableTag<Values>(), &fields[i]),
                             hn::RebindMask(hn::ScalableTag<Values>(), keep)),
                hn::ScalableTag<Values>(), &fields[kept]),
     ...);
    hn::StoreU(hn::Compress(weight, keep), floats, &weights[kept]);
    kept += hn::CountTrue(floats, keep);
  }
  return static_cast<int>(kept);
}

void follow(const Transport& given, const Scoring& scoring, IndexRange photons, Piles& piles) {
  const Transport transport = given;  // A copy cannot alias the wave, so the loops vectorise.
  Wave wave{};
  int next = photons.begin;
  int cell = transport.birthplace(next);
  for (int flying = 0; flying > 0 || next < photons.end;) {
    // New photons take the places of those that have ended. Their cells and numbers wait in spare fields.
    const int filled = std::min(wave_size, flying + photons.end - next);
    for (int i = flying; i < filled; ++i, ++next) {
      while (transport.births[cell] <= next) ++cell;
      wave.hit_cell[i] = cell;
      wave.hit_level[i] = next - transport.born_before(cell);
    }
    for (int i = flying; i < filled; ++i) wave.set(i, transport.emit(wave.hit_cell[i], wave.hit_level[i]));
    for (int i = 0; i < filled; ++i) {
      const Flight flight = transport.fly(wave.photon(i));
      wave.set(i, flight.photon);
      wave.set(i, flight.collision);
    }
    flying = keep_weighted(filled, wave.weight, wave.x, wave.y, wave.z, wave.direction_x, wave.direction_y,
                           wave.direction_z, wave.level, wave.key);
    const int hits = keep_weighted(filled, wave.hit_weight, wave.hit_cell, wave.hit_level, wave.hit_x,
                                   wave.hit_y, wave.hit_dither);
    for (int i = 0; i < hits; ++i) {
      const int place = scoring.place[wave.hit_cell[i]];
      if (place < 0) continue;
      piles[static_cast<unsigned>(place) / 8 % piles.size()].push_back(
          {place, wave.hit_level[i], wave.hit_x[i], wave.hit_y[i], wave.hit_weight[i], wave.hit_dither[i]});
    }
  }
}

void score(const Scoring& given, std::span<const Collision> collisions) {
  const Scoring scoring = given;
  constexpr std::size_t ahead = 6;
  for (std::size_t i = 0; i < collisions.size(); ++i) {
    const Collision collision = collisions[i];
    const int* later = scoring.sums_of(collisions[std::min(i + ahead, collisions.size() - 1)].cell, 0);
    for (int line = 0; line < scoring.windows * directions; line += widest_vector)
      __builtin_prefetch(later + line, 1);
    std::array<int, directions> angle;
    PHOTOPEAK_VECTORISE
    for (int direction = 0; direction < directions; ++direction)
      angle[direction] = scoring.angle(collision, direction);
    for (int window = 0; window < scoring.windows; ++window) {
      if (collision.level >= scoring.counted_levels[window]) continue;
      const float* scores = scoring.scores_of(collision, window);
      int* sums = scoring.sums_of(collision.cell, window);
      PHOTOPEAK_VECTORISE
      for (int direction = 0; direction < directions; ++direction)
        sums[direction] += scoring.whole(collision, scores[angle[direction]]);
    }
  }
}

// A function of its own, since a lambda inside std::visit would not take this target's instruction set.
template <class Held>
HWY_NOINLINE void run_held(const Held& step, const Layout& layout, int plane) {
  run_plane(step, layout, plane);
}

/// A ray's geometry is worked out once for as many slices as the registers can hold.
HWY_NOINLINE void run_held(const SumRays& step, const Layout& layout, int plane) {
  if (layout.pitch % 48 == 0) return run_in_lanes<48>(step, layout, plane);
  if (layout.pitch % 32 == 0) return run_in_lanes<32>(step, layout, plane);
  run_plane(step, layout, plane);
}

void run(const Step& step, const Layout& layout, int plane) {
  std::visit([&](const auto& held) { run_held(held, layout, plane); }, step);
}

}  // namespace photopeak::scatter::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photopeak::scatter {

HWY_EXPORT(run);
HWY_EXPORT(follow);
HWY_EXPORT(score);

void run_plane_vectorised(const Step& step, const Layout& layout, int plane) {
  HWY_DYNAMIC_DISPATCH(run)(step, layout, plane);
}

void follow_photons(const Transport& transport, const Scoring& scoring, IndexRange photons, Piles& piles) {
  HWY_DYNAMIC_DISPATCH(follow)(transport, scoring, photons, piles);
}

void score_collisions(const Scoring& scoring, std::span<const Collision> collisions) {
  HWY_DYNAMIC_DISPATCH(score)(scoring, collisions);
}

}  // namespace photopeak::scatter
#endif
