#include "recon/physics/cross_sections.hpp"

#include <gtest/gtest.h>

#include <numbers>

#include "recon/prepare/nuclides.hpp"

namespace photopeak::test {
namespace {

TEST(CrossSections, AddUpToNistsCoefficients) {
  for (const Material material : {Material::water, Material::bone, Material::lead}) {
    for (const double kev : {30, 50, 80, 100, 150, 200, 300, 500, 1000}) {
      EXPECT_NEAR(cross_sections(material, kev).total_per_cm() / attenuation_per_cm(material, kev), 1, 0.013)
          << static_cast<int>(material) << " at " << kev << " keV";
    }
  }
  // NIST's mass coefficients at 150 keV, times the densities.
  EXPECT_NEAR(cross_sections(Material::sodium_iodide, 150).total_per_cm(), 0.6112 * 3.667, 0.02);
  EXPECT_NEAR(cross_sections(Material::aluminium, 150).total_per_cm(), 0.1378 * 2.699, 0.003);
  EXPECT_NEAR(cross_sections(Material::glass, 150).total_per_cm(), 0.1389 * 2.23, 0.003);
}

TEST(CrossSections, LeadsEdgeIsSharp) {
  EXPECT_NEAR(cross_sections(Material::lead, 87.95).total_per_cm() / 11.35, 1.91, 0.05);
  EXPECT_NEAR(cross_sections(Material::lead, 88.05).total_per_cm() / 11.35, 7.68, 0.08);
}

TEST(CrossSections, TheDifferentialOnesSumToThemOverTheSphere) {
  constexpr int steps = 4000;
  for (const Material material : {Material::water, Material::bone, Material::lead, Material::sodium_iodide}) {
    for (const double kev : {15.0, 70.8, 140.5, 364.5, 3000.0}) {
      double compton = 0;
      double rayleigh = 0;
      for (int i = 0; i < steps; ++i) {
        const double root = (i + 0.5) / steps;
        const double steradians = 16 * std::numbers::pi * root * root * root / steps;
        compton += steradians * compton_per_cm_sr(material, kev, root * root);
        rayleigh += steradians * rayleigh_per_cm_sr(material, kev, root * root);
      }
      EXPECT_NEAR(compton / cross_sections(material, kev).compton_per_cm, 1, 0.002) << kev;
      EXPECT_NEAR(rayleigh / cross_sections(material, kev).rayleigh_per_cm, 1, 0.002) << kev;
    }
  }
}

double yield_between(std::string_view nuclide, double lower_kev, double upper_kev) {
  double sum = 0;
  for (const PhotonLine& line : find_nuclide(nuclide)->emissions)
    sum += line.energy_kev > lower_kev && line.energy_kev < upper_kev ? line.yield : 0;
  return sum;
}

TEST(Emissions, HoldTheImagedLinesOfEveryNuclide) {
  for (const auto& nuclide : nuclides()) {
    EXPECT_EQ(nuclide->emissions.empty(), nuclide->bremsstrahlung) << nuclide->name;
    for (const PhotonLine& line : nuclide->lines) {
      EXPECT_GT(yield_between(nuclide->name, line.energy_kev - 3.5, line.energy_kev + 3.5), 0.9 * line.yield)
          << nuclide->name << " at " << line.energy_kev << " keV";
    }
  }
}

TEST(Emissions, HoldTheFaintHighLinesAndTheDaughters) {
  EXPECT_NEAR(yield_between("I-123", 400, 1100), 0.027, 0.002);
  EXPECT_NEAR(yield_between("Ho-166", 1370, 1390), 0.0093, 0.0002);
  // Tl-208 is 36% of Bi-212's decays, and Bi-212 is 10% more active than its parent.
  EXPECT_NEAR(yield_between("Pb-212", 2600, 2630), 0.396, 0.005);
}

}  // namespace
}  // namespace photopeak::test
