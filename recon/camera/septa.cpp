#include "recon/camera/septa.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace photopeak {
namespace {

constexpr double sine_60 = std::numbers::sqrt3 / 2;
using ByFlats = std::array<double, 3>;

/// Along the normals of the three pairs of flats, which are 120 degrees apart.
ByFlats along_normals(double x, double y) {
  return {x, sine_60 * y - x / 2, -sine_60 * y - x / 2};
}

/// From the middle of the nearest hole. The holes are two rectangular lattices, half a period apart.
ByFlats from_nearest_hole(const Vec3& point_mm, double pitch_mm) {
  const double period_mm = 2 * sine_60 * pitch_mm;
  const double x = point_mm[0] - pitch_mm * std::floor(point_mm[0] / pitch_mm + 0.5);
  const double y = point_mm[1] - period_mm * std::floor(point_mm[1] / period_mm + 0.5);
  const double other_x = x - std::copysign(pitch_mm / 2, x);
  const double other_y = y - std::copysign(period_mm / 2, y);
  return x * x + y * y < other_x * other_x + other_y * other_y ? along_normals(x, y)
                                                               : along_normals(other_x, other_y);
}

}  // namespace

Septa::Septa(const Camera& camera)
    : hole_mm_(camera.hole_mm),
      pitch_mm_(camera.hole_mm + camera.septa_mm.value_or(0)),
      length_mm_(camera.length_mm),
      opaque_(!camera.septa_mm) {}

Vec3 Septa::on_face(double across, double along) const {
  return {across * pitch_mm_, along * sine_60 * pitch_mm_, 0};
}

Passage Septa::follow(const Vec3& from_mm, const Direction& direction, double most_lead_mm) const {
  // A hexagon is where three strips overlap, so the ray is in it from the last strip that it enters to the
  // first that it leaves. All lengths here are along the ray.
  constexpr double least_rate = 1e-7;
  const ByFlats place = from_nearest_hole(from_mm, pitch_mm_);
  const ByFlats rate = along_normals(direction.x, direction.y);
  ByFlats middle{};
  ByFlats half_hole{};
  ByFlats half_cell{};
  ByFlats pitch{};  // Signed.
  for (int k = 0; k < 3; ++k) {
    const double inverse = 1 / std::copysign(std::max(std::abs(rate[k]), least_rate), rate[k]);
    middle[k] = -place[k] * inverse;
    half_hole[k] = hole_mm_ / 2 * std::abs(inverse);
    half_cell[k] = pitch_mm_ / 2 * std::abs(inverse);
    pitch[k] = pitch_mm_ * inverse;
  }
  const double end = (direction.z > 0 ? length_mm_ - from_mm[2] : from_mm[2]) /
                     std::max<double>(std::abs(direction.z), least_rate);

  Passage passage;
  for (;;) {
    const double cell_in = passage.length_mm;
    double cell_out = end;
    double hole_in = cell_in;
    double hole_out = end;
    int flat = -1;
    for (int k = 0; k < 3; ++k) {
      flat = middle[k] + half_cell[k] < cell_out ? k : flat;
      cell_out = lesser(cell_out, middle[k] + half_cell[k]);
      hole_in = greater(hole_in, middle[k] - half_hole[k]);
      hole_out = lesser(hole_out, middle[k] + half_hole[k]);
    }
    const double air = greater(hole_out - hole_in, 0.0);
    const double lead = cell_out - cell_in - air;
    if (const double left = most_lead_mm - passage.lead_mm; lead > left) {
      passage.length_mm += left + (cell_in + left > hole_in ? air : 0);
      passage.lead_mm = most_lead_mm;
      return passage;
    }
    passage.lead_mm += lead;
    passage.length_mm = cell_out;
    passage.leaves = flat < 0;
    if (passage.leaves) return passage;
    passage.changes_hole = true;
    if (opaque_) return passage;
    // The next hole is one pitch along that flat's normal, which is half a pitch back along the other two.
    const double sense = std::copysign(1.0, pitch[flat]);
    for (int k = 0; k < 3; ++k) middle[k] += (k == flat ? sense : -sense / 2) * pitch[k];
  }
}

}  // namespace photopeak
