#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "recon/physics/photon.hpp"
#include "recon/scatter/quick_math.hpp"

/// A photon's way through the body, written once for every device. The pointers are to device arrays.
namespace photopeak::scatter {

/// Every collision is scored towards so many directions around the axis. Views lie between them.
inline constexpr int directions = 32;
/// The steps of sin(theta / 2) in the tables of scores, which resolve the forward peak of Rayleigh scatter.
inline constexpr int angles = 128;
/// The equally likely outcomes of a collision, and of a decay.
inline constexpr int deflections = 256;
inline constexpr int line_draws = 1024;
/// A cell holds its water and its bone in 16 bits each. This stands for a cell that is full.
inline constexpr float full_cell = 16384;

struct Photon {
  float x;  ///< In cells, from the body's corner.
  float y;
  float z;
  Direction direction;
  float weight;       ///< 0 once it has left the body, or has too little energy to be counted.
  int level;          ///< Of energy; see `EnergyLevels`.
  std::uint32_t key;  ///< Of its random numbers.
};

/// A photon that is about to scatter.
struct Collision {
  int cell;
  int level;
  float direction_x;
  float direction_y;
  float weight;  ///< 0 if there was no collision.
  float dither;  ///< Between 0 and 1, so that rounding its scores to whole numbers has no bias.
};

struct Flight {
  Photon photon;
  Collision collision;
};

struct Transport {
  // The body, [y][x][z].
  int width;
  int slices;
  float cells_per_mm;
  float slices_per_mm;
  const std::uint32_t* matter;
  /// How many photons start in each cell and those before it. A photon's history depends only on its cell and
  /// its number there, so a small change in the image makes a small change in the scatter.
  const int* births;
  std::uint32_t seed;

  // For each of the `line_draws`.
  const float* line_level;
  const float* line_weight;

  // For each level.
  int levels;
  float levels_per_wavelength;
  const float* free_path_mm;  ///< In the body's most opaque cell.
  const float* water_chance;  ///< mu of a cell full of water, over that cell's.
  const float* bone_chance;
  const float* survival;    ///< [level][water, bone]: the share of collisions that are not absorptions.
  const float* deflection;  ///< [level][deflections]: 1 - cos theta, negated for Rayleigh scatter.

  [[nodiscard]] PHOTOPEAK_FORMULA int cells() const { return width * width * slices; }
  [[nodiscard]] PHOTOPEAK_FORMULA int photons() const { return births[cells() - 1]; }
  [[nodiscard]] PHOTOPEAK_FORMULA int born_before(int cell) const { return cell > 0 ? births[cell - 1] : 0; }

  /// The cell in which a photon starts, by bisection.
  [[nodiscard]] PHOTOPEAK_FORMULA int birthplace(int photon) const {
    int low = 0;
    for (int high = cells() - 1; low < high;) {
      const int middle = (low + high) / 2;
      births[middle] > photon ? high = middle : low = middle + 1;
    }
    return low;
  }

  /// Photon `number` of a cell: anywhere in it, in any direction, from any line.
  [[nodiscard]] PHOTOPEAK_FORMULA Photon emit(int cell, int number) const {
    const std::uint32_t key = mixed(mixed(seed + cell) + number);
    const auto [across_x, across_y] = uniforms(key, 1);
    const auto [across_z, azimuth] = uniforms(key, 2);
    const auto [height, line] = uniforms(key, 3);
    const int column = quotient(cell, slices);
    const int y = quotient(column, width);
    const float up = 2 * height - 1;
    const float sideways = std::sqrt(1 - up * up);
    const OnCircle around = around_circle(azimuth);
    const int draw = static_cast<int>(line * line_draws);
    return {static_cast<float>(column - y * width) + across_x,
            static_cast<float>(y) + across_y,
            static_cast<float>(cell - column * slices) + across_z,
            {sideways * around.cosine, sideways * around.sine, up},
            line_weight[draw],
            static_cast<int>(line_level[draw] + uniforms(key, 4).first),
            mixed(key)};
  }

  /// One step of Woodcock tracking: the photon flies as if the whole body were as opaque as its most opaque
  /// cell, and where it lands, it collides with the chance that this cell's mu has of that one's. Absorption
  /// only lowers its weight.
  [[nodiscard]] PHOTOPEAK_FORMULA Flight fly(const Photon photon) const {
    const auto [path, fate] = uniforms(photon.key, 1);
    const auto [outcome, azimuth] = uniforms(photon.key, 2);
    const auto [rounding, dither] = uniforms(photon.key, 3);
    const Direction before = photon.direction;
    const int level = photon.level;

    const float mm = -quick_log(path) * free_path_mm[level];
    const float x = photon.x + mm * cells_per_mm * before.x;
    const float y = photon.y + mm * cells_per_mm * before.y;
    const float z = photon.z + mm * slices_per_mm * before.z;
    const float to_far_side =
        lesser(static_cast<float>(width) - greater(x, y), static_cast<float>(slices) - z);
    const bool inside = lesser(lesser(lesser(x, y), z), to_far_side) > 0;
    const int cell = (index(y, width) * width + index(x, width)) * slices + index(z, slices);

    const std::uint32_t held = matter[cell];
    const float in_water = water_chance[level] * static_cast<float>(static_cast<int>(held & 0xffffU));
    const float in_bone = bone_chance[level] * static_cast<float>(static_cast<int>(held >> 16U));
    const bool collides = fate * full_cell < in_water + in_bone;
    const float scattered = photon.weight * survival[2 * level + (fate * full_cell < in_water ? 0 : 1)];

    // Compton scatter adds 1 - cos theta to the wavelength. It is rounded to a level at random.
    const float drawn = deflection[level * deflections + static_cast<int>(outcome * deflections)];
    const int lower = level + static_cast<int>(greater(drawn, 0.0F) * levels_per_wavelength + rounding);
    const OnCircle around = around_circle(azimuth);
    const Direction after = before.turned(1 - std::fabs(drawn), around.cosine, around.sine);

    const float weight = collides ? (lower < levels ? scattered : 0.0F) : photon.weight;
    return {{x,
             y,
             z,
             {collides ? after.x : before.x, collides ? after.y : before.y, collides ? after.z : before.z},
             inside ? weight : 0.0F,
             collides ? lower : level,
             mixed(photon.key + 1)},
            {cell, level, before.x, before.y, (inside & collides) ? scattered : 0.0F, dither}};
  }

 private:
  PHOTOPEAK_FORMULA static int index(float position, int size) {
    return static_cast<int>(clamped(position, 0.0F, static_cast<float>(size - 1)));
  }
  /// Vector units cannot divide integers.
  PHOTOPEAK_FORMULA static int quotient(int value, int divisor) {
    return static_cast<int>((value + 0.5) * (1.0 / divisor));
  }
};

/// Forced detection: each collision adds, for every direction and window, the counts that it would be
/// expected to give if nothing lay between it and the camera. The sums are whole numbers, so their order does
/// not matter.
struct Scoring {
  int windows;
  float gain;                 ///< Of the whole numbers.
  const float* scores;        ///< [level][window][angles]
  const int* counted_levels;  ///< For each window: below so many levels, all its scores are 0.
  const float* towards_x;     ///< Of each direction.
  const float* towards_y;
  const int* place;  ///< For each of the body's cells, its number in `sums`; or -1 if no view needs it.
  int* sums;         ///< [place][window][direction]

  [[nodiscard]] PHOTOPEAK_FORMULA int angle(const Collision& collision, int direction) const {
    const float cosine =
        collision.direction_x * towards_x[direction] + collision.direction_y * towards_y[direction];
    const float half_angle_sine = std::sqrt(greater(0.5F - 0.5F * cosine, 0.0F));
    return lesser(static_cast<int>(half_angle_sine * angles), angles - 1);
  }

  [[nodiscard]] PHOTOPEAK_FORMULA const float* scores_of(const Collision& collision, int window) const {
    return scores + static_cast<std::size_t>(collision.level * windows + window) * angles;
  }

  [[nodiscard]] PHOTOPEAK_FORMULA int whole(const Collision& collision, float score) const {
    return static_cast<int>(gain * collision.weight * score + collision.dither);
  }

  [[nodiscard]] PHOTOPEAK_FORMULA int* sums_of(int at_place, int window) const {
    return sums + (static_cast<std::size_t>(at_place) * windows + window) * directions;
  }
};

}  // namespace photopeak::scatter
