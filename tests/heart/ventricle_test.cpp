#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include <cmath>
#include "recon/core/sequences.hpp"
#include "recon/core/vec3.hpp"
#include "recon/cpu/backend.hpp"
#include "recon/heart/reorient.hpp"
#include "tests/heart/drawn_heart.hpp"

namespace photopeak::test {
namespace {

std::optional<Ventricle> find(const Image& image, const std::optional<Vec3>& inside_mm = {}) {
  return find_ventricle(*cpu::make_backend(1), image, inside_mm);
}

/// PHOTOPEAK_HEARTS=200 tries so many.
int hearts() {
  const char* asked = std::getenv("PHOTOPEAK_HEARTS");
  return asked != nullptr ? std::stoi(asked) : 4;
}

TEST(Ventricle, ItsAxisIsFoundDespiteDefectsAndHotterOrgans) {
  std::vector<double> errors_deg;
  for (int seed = 1; seed <= hearts(); ++seed) {
    const auto [image, truth] = draw_heart(seed);
    const Ventricle found = find(image).value_or(Ventricle{.axis = {0, 0, 1}});
    errors_deg.push_back(degrees_between(found.axis, truth.axis));
    EXPECT_LT(errors_deg.back(), 6) << "seed " << seed << ", radius " << truth.radius_mm;
    EXPECT_LT(distance_mm(found.centre_mm, truth.centre_mm), 12) << "seed " << seed;
    EXPECT_NEAR(found.radius_mm, truth.radius_mm, 4) << "seed " << seed;
  }
  fmt::print("degrees off: median {:.1f}, 95th percentile {:.1f}, most {:.1f}\n", quantile(errors_deg, 0.5),
             quantile(errors_deg, 0.95), std::ranges::max(errors_deg));
}

TEST(Ventricle, NoneIsFoundInALiverAndBowelAloneOrInAnEmptyImage) {
  for (int seed = 1; seed <= hearts() / 2; ++seed) EXPECT_FALSE(find(draw_heart(seed, false).image)) << seed;
  EXPECT_FALSE(find(Image::zeros(Grid::centred({20, 20, 20}, {5, 5, 5}))));
  EXPECT_FALSE(find(Image::zeros(Grid::centred({20, 20, 1}, {1, 1, 1}))));
}

TEST(Ventricle, TheSharpEdgeOfAColdRodIsNoWall) {
  Image image = Image::zeros(Grid::centred({50, 50, 50}, {3, 3, 3}));
  for (int i = 0; i < std::ssize(image.values); ++i)
    image.values[i] = std::hypot(i % 50 - 25, std::div(i, 50).quot % 50 - 25) > 6 ? 1 : 0;
  EXPECT_FALSE(find(image));
}

TEST(Ventricle, AHeartOnTheRightIsFoundAndAPointInItChoosesIt) {
  auto [image, truth] = draw_heart(2);
  image.grid.axes[0][0] = -1;
  for (Vec3* mirrored : {&image.grid.origin_mm, &truth.axis, &truth.centre_mm}) (*mirrored)[0] *= -1;
  EXPECT_LT(degrees_between(find(image).value().axis, truth.axis), 6);
  EXPECT_LT(degrees_between(find(image, moved(truth.centre_mm, 8, {1, 1, 1})).value().axis, truth.axis), 6);
  EXPECT_FALSE(find(image, moved(truth.centre_mm, 110, {1, 0, 0})));
}

TEST(Reorientation, ShortAxisSlicesAreSeenFromTheApex) {
  // An apex that points straight forwards has the lateral wall on the patient's left.
  const auto [lateral, inferior, basal] = short_axes({0, -2, 0});
  EXPECT_EQ(lateral, (Vec3{1, 0, 0}));
  EXPECT_EQ(inferior, (Vec3{0, 0, -1}));
  EXPECT_EQ(basal, (Vec3{0, 1, 0}));
  EXPECT_EQ(axes_across({0, 0, 1}), Grid().axes);
}

}  // namespace
}  // namespace photopeak::test
