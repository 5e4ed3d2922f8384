#include <gmock/gmock.h>

#include "recon/prepare/collimators.hpp"
#include "tests/prepare/scans.hpp"

namespace photopeak::test {
namespace {

using testing::ElementsAre;

Study study_of(const std::string& nuclide, std::vector<EnergyWindow> windows,
               const std::vector<float>& levels) {
  Study study{.scans = {flat_scan(std::move(windows), levels)}};
  study.scans[0].acquisition.nuclide = nuclide;
  return study;
}

std::vector<int> peaks_of(const Study& study, const PlanOptions& options = {},
                          PlanFor purpose = PlanFor::reconstruction) {
  std::vector<int> windows;
  for (const Photopeak& peak : make_plan(study, options, purpose).peaks) windows.push_back(peak.window);
  return windows;
}

TEST(UsualPeaks, AreThoseThatTheScanHasWithTheMainOneFirst) {
  EXPECT_THAT(peaks_of(study_of("In-111", {window(154, 188), window(221, 270)}, {9, 8})), ElementsAre(1, 0));
  EXPECT_THAT(peaks_of(study_of("Tl-201", {window(150, 184), window(60, 80), window(78, 86)}, {2, 9, 1})),
              ElementsAre(1, 0));
  EXPECT_THAT(peaks_of(study_of("Ga-67", {window(270, 330), window(166, 203), window(84, 102)}, {2, 5, 9})),
              ElementsAre(2, 1, 0));
  EXPECT_THAT(peaks_of(study_of("Ga-67", {window(270, 330), window(166, 203)}, {2, 5})), ElementsAre(1, 0));
  EXPECT_THAT(peaks_of(study_of("Lu-177", {window(102, 124), window(187, 229)}, {9, 8})), ElementsAre(1));
}

TEST(UsualPeaks, NeverCountAPhotonTwiceOrTakeAWindowOfScatter) {
  const EnergyWindow both{"", {{154, 188}, {221, 270}}};
  EXPECT_THAT(peaks_of(study_of("In-111", {window(154, 188), both}, {4, 8})), ElementsAre(1));
  EXPECT_THAT(peaks_of(study_of("In-111", {window(154, 188), window(221, 270)}, {0, 8})), ElementsAre(1));
  EXPECT_THAT(peaks_of(study_of("In-111", {window(154, 188), window(221, 270), window(137, 154)}, {4, 8, 4})),
              ElementsAre(1));
}

TEST(UsualPeaks, GiveWayToWhateverServesOneWindow) {
  const Study study = study_of("In-111", {window(154, 188), window(221, 270)}, {9, 8});
  EXPECT_THAT(peaks_of(study, {.windows = {.energies_kev = {171}}}), ElementsAre(0));
  EXPECT_THAT(peaks_of(study, {.windows = {.number = 2}}), ElementsAre(1));
  EXPECT_THAT(peaks_of(study, {}, PlanFor::projection), ElementsAre(1));
  const Study one_side =
      study_of("In-111", {window(154, 188), window(221, 270), window(137, 154)}, {9, 8, 1});
  EXPECT_THAT(peaks_of(one_side), ElementsAre(1, 0));
  EXPECT_THAT(peaks_of(one_side, {.scatter = ScatterChoice::windows}), ElementsAre(1));
  Study stored = study;
  stored.scans[0].scatter.assign(stored.scans[0].bins(), 1);
  EXPECT_THAT(peaks_of(stored), ElementsAre(1));
}

TEST(Collimators, GiveTheHeadOnlyWhereTheResponseComesFromTheirSizes) {
  Study study = study_of("Tc-99m", {window(126, 154)}, {5});
  EXPECT_FALSE(make_plan(study, {}).head);
  EXPECT_EQ(make_plan(study, {.collimator = "ge-megp"}).head, (Camera{3, 58, 1.05}));
  EXPECT_EQ(make_plan(study, {.collimator = "2,40,3.5,0.3"}).head, (Camera{2, 40, 0.3, 9.5, 3.5}));
  EXPECT_EQ(make_plan(study, {.collimator = "2,40"}).head, (Camera{2, 40}));
  EXPECT_REFUSED(parse_collimator("2,40,4,0", {}), "SEPTA");

  Acquisition& header = study.scans[0].acquisition;
  header.collimator_sizes = {
      .hole_mm = 1.267, .length_mm = 25.6, .energy_fwhm_percent = 8, .crystal_mm = 15.9};
  EXPECT_EQ(make_plan(study, {}).head, (Camera{1.267, 25.6, {}, 15.9, 4, 8}));
  EXPECT_FALSE(make_plan(study, {.response = GaussianResponse{1, 0.02}}).head);
  header.manufacturer = "SIEMENS NM";
  EXPECT_EQ(make_plan(study, {}).head.value_or(Camera{}).septa_mm, 0.16);
}

}  // namespace
}  // namespace photopeak::test
