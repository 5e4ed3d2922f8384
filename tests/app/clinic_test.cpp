// Alignment, the outline and partial volume through the command, against Geant4's scans of known activity.
#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "io/image_file.hpp"
#include "tests/app/program.hpp"

namespace photopeak::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

class KnownBody : public ProgramTest {
 protected:
  json report_of(Arguments options) {
    options.insert(options.begin(), {"recon", data / "scan.h5", "--camera-model", "geometric", "-o",
                                     "image.nii", "--report", "report.json", "--force"});
    ok(options);
    return json::parse(read_file(folder / "report.json"));
  }

  /// The same with as little work as leaves the plan as it is.
  json quick_report_of(Arguments options) {
    options.insert(options.end(), {"--scatter", "windows", "--iterations", "1"});
    return report_of(options);
  }

  [[nodiscard]] json truth() const { return json::parse(read_file(data / "truth.json")); }
  [[nodiscard]] std::string sensitivity() const {
    return truth()["windows"][0]["sensitivity_cps_per_mbq"].dump();
  }

  void write_ct_off_by(const Vec3& off_mm) const {
    Image ct = io::read_image(data / "ct.nii.gz").image;
    for (int axis = 0; axis < 3; ++axis) ct.grid.origin_mm[axis] += off_mm[axis];
    io::write_image(folder / "ct.nii", ct);
  }

  fs::path data = source_folder() / "tests/app/geant4";
};

TEST_F(KnownBody, ACtThatIsOutOfPlaceIsPutBack) {
  for (const auto& [off_mm, options] :
       {std::pair{Vec3{-8, 10, 12}, Arguments{"--ct", "ct.nii"}},
        {Vec3{80, -200, 700}, Arguments{"--ct", "ct.nii", "--ct-shift", "auto"}}}) {
    write_ct_off_by(off_mm);
    const Vec3 found_mm = quick_report_of(options)["ct_shift"]["mm"];
    EXPECT_LT(std::hypot(found_mm[0] + off_mm[0], found_mm[1] + off_mm[1], found_mm[2] + off_mm[2]), 1.5);
  }
}

TEST_F(KnownBody, ASoundCtGivesTheImageOfOneThatIsToStay) {
  std::vector<std::vector<float>> images;
  for (Arguments options : {Arguments{"--ct-shift", "none"}, Arguments{}, Arguments{"--ct-shift", "auto"}}) {
    options.insert(options.end(), {"--ct", data / "ct.nii.gz"});
    quick_report_of(options);
    images.push_back(io::read_image(folder / "image.nii").image.values);
  }
  EXPECT_TRUE(images[1] == images[0] && images[2] == images[0]);
}

TEST_F(KnownBody, TheMapThatIsWrittenIsTheAlignedCts) {
  write_ct_off_by({0, 20, 0});
  ok({"convert", data / "scan.h5", "--ct", "ct.nii", "--part", "mu", "-o", "mu.nii"});
  const Image made = io::read_image(folder / "mu.nii").image;
  const Image known = io::read_image(data / "mu.nii.gz").image;
  ASSERT_EQ(made.grid.size, known.grid.size);
  double wrong = 0;
  double all = 0;
  for (std::size_t i = 0; i < known.values.size(); ++i)
    wrong += std::abs(made.values[i] - known.values[i]), all += known.values[i];
  EXPECT_LT(wrong / all, 0.02);
}

TEST_F(KnownBody, OptionsThatMakeNoSenseAreRefused) {
  const auto refuses = [&](Arguments options, const std::string& words, int status) {
    options.insert(options.begin(), {"recon", data / "scan.h5", "-o", "never.nii"});
    refused(options, {words}, status);
  };
  refuses({"--ct-shift", "1,2"}, "X,Y,Z", 2);
  refuses({"--ct-shift", "1,2,up"}, "'up' is not a number", 2);
  refuses({"--ct-shift", "auto"}, "no CT or mu map for --ct-shift", 1);
  refuses({"--mu", "outline:12"}, "in 1/cm", 2);
  refuses({"--mu", "outline", "--ct", data / "ct.nii.gz"}, "contradicts --ct", 2);
  refuses({"--partial-volume"}, "needs --regions", 2);
  refuses({"--partial-volume", "--sphere", "0,0,0,30", "--algorithm", "fbp"}, "iterative", 2);
  refuses({"--partial-volume", "--sphere", "0,0,0,30", "--collimator", "none"}, "response", 1);
}

TEST_F(KnownBody, SpheresAreCorrectedForPartialVolume) {
  Arguments options{"--ct", data / "ct.nii.gz", "--sensitivity", sensitivity(), "--partial-volume"};
  std::vector<json> spheres;
  for (const json known = truth(); const json& object : known["objects"]) {
    if (!object["name"].get<std::string>().starts_with("hot")) continue;
    const Vec3 at = object["centre_mm"];
    options.insert(options.end(), {"--sphere", fmt::format("{},{},{},{}", at[0], at[1], at[2],
                                                           2 * object["half_axes_mm"][0].get<double>())});
    spheres.push_back(object);
  }
  const json regions = report_of(options)["regions"];
  ASSERT_EQ(regions.size(), 3);
  for (std::size_t i = 0; i < spheres.size(); ++i) {
    const double share = regions[i]["corrected_mbq"].get<double>() / spheres[i]["mbq"].get<double>();
    RecordProperty(spheres[i]["name"], std::to_string(share));
    EXPECT_NEAR(share, 1, spheres[i]["volume_ml"] > 20 ? 0.05 : 0.12);
  }
  EXPECT_LT(regions[2]["total_mbq"].get<double>(), 0.9 * spheres[2]["mbq"].get<double>());
}

TEST_F(KnownBody, AnAbdomenNeedsNoCt) {
  data = outside_data("geant4/lu177-abdomen");
  SKIP_WITHOUT(data);
  for (const Arguments& method : {Arguments{"--iterations", "4"}, Arguments{"--algorithm", "fbp"}}) {
    const auto total_with = [&](Arguments options) {
      options.insert(options.end(), method.begin(), method.end());
      options.insert(options.end(),
                     {"--sensitivity", sensitivity(), "--scatter", "windows", "--window", "208"});
      return report_of(options)["total_mbq"].get<double>();
    };
    const double ratio = total_with({"--mu", "outline"}) / total_with({"--ct", data / "ct.nii.gz"});
    RecordProperty(method.back(), std::to_string(ratio));
    EXPECT_NEAR(ratio, 1, 0.08);
  }
}

}  // namespace
}  // namespace photopeak::test
