#include "recon/prepare/ct_shift.hpp"

#include <fmt/core.h>

#include <cmath>
#include <vector>

#include "recon/core/vec3.hpp"
#include "recon/core/words.hpp"

namespace photopeak {
namespace {

void turn(Grid& grid, int axis, double degrees, const Vec3& centre_mm) {
  if (degrees == 0) return;
  const double sine = std::sin(degrees * degree);
  const double cosine = std::cos(degrees * degree);
  const auto turned = [&](Vec3 vector) {
    const double u = vector[(axis + 1) % 3];
    const double v = vector[(axis + 2) % 3];
    vector[(axis + 1) % 3] = cosine * u - sine * v;
    vector[(axis + 2) % 3] = sine * u + cosine * v;
    return vector;
  };
  grid.origin_mm = moved(centre_mm, 1, turned(moved(grid.origin_mm, -1, centre_mm)));
  for (Vec3& direction : grid.axes) direction = turned(direction);
}

}  // namespace

Grid CtShift::applied_to(Grid grid, const Vec3& centre_mm) const {
  grid.origin_mm = moved(grid.origin_mm, 1, mm);
  for (const int axis : {0, 1, 2}) turn(grid, axis, degrees[axis], centre_mm);
  return grid;
}

Grid CtShift::undone_from(Grid grid, const Vec3& centre_mm) const {
  for (const int axis : {2, 1, 0}) turn(grid, axis, -degrees[axis], centre_mm);
  grid.origin_mm = moved(grid.origin_mm, -1, mm);
  return grid;
}

std::string describe(const CtShift& shift) {
  constexpr std::array<std::array<std::string_view, 2>, 3> ways{
      {{"right", "left"}, {"front", "back"}, {"feet", "head"}}};
  std::vector<std::string> parts;
  for (int axis = 0; axis < 3; ++axis) {
    if (const double mm = shift.mm[axis]; mm != 0)
      parts.push_back(fmt::format("{:.1f} mm to the {}", std::abs(mm), ways[axis][mm > 0 ? 1 : 0]));
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (shift.degrees[axis] != 0)
      parts.push_back(fmt::format("{:g} degrees round {}", shift.degrees[axis], "xyz"[axis]));
  }
  if (parts.size() < 2) return join(parts, "");
  return join({parts.begin(), parts.end() - 1}, ", ") + " and " + parts.back();
}

}  // namespace photopeak
