#include <sstream>

#include "app/job/calibration_file.hpp"
#include "app/job/reconstruction.hpp"
#include "tests/app/program.hpp"
#include "tests/support/refusal.hpp"

namespace photopeak::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Jobs : public ProgramTest {
 protected:
  Job from_text(std::string_view text) {
    write_file(folder / "job.toml", text);
    Job job;
    read_job(folder / "job.toml", job);
    return job;
  }
};

TEST_F(Jobs, EverySettingSurvivesAFile) {
  Job job;
  for (const Setting& setting : settings_of(job)) {
    if (setting.name == "force") continue;
    if (setting.is_flag()) {
      setting.assign({"true"});
    } else if (setting.is_text()) {
      setting.assign(
          {setting.value.empty() ? std::string(setting.choices.back()) : "/a \"b\" \\ 'c'\n\u00e9"});
    } else {
      setting.assign({fmt::format("{}", setting.most)});
    }
  }
  EXPECT_TRUE(give_same_image(job, from_text(to_toml(job))));
  EXPECT_FALSE(give_same_image(job, {}));
}

TEST_F(Jobs, AFileIsReadAsPeopleTypeIt) {
  const Job job = from_text(
      "\xEF\xBB\xBF# Title\r\nIterations = '6'\r\n\r\nscatter_sigma = 8\r\nwindow = \"208, "
      "113\"\r\nalgorithm = 'OSEM'\r\nmu = 'maps/mu.nii'\r\nct = 'NONE'");
  EXPECT_EQ(job.method.iterations, 6);
  EXPECT_EQ(job.model.scatter_sigma_mm, 8);
  EXPECT_THAT(job.model.windows.energies_kev, ElementsAre(208, 113));
  EXPECT_EQ(job.method.algorithm, Algorithm::osem);
  EXPECT_EQ(job.mu, folder / "maps/mu.nii");
  EXPECT_EQ(job.ct, "none");
  EXPECT_EQ(from_text(read_file(source_folder() / "data/example-job.toml")).method.iterations, 8);
}

// Files in tests/app/released never change: every later release must read them whole.
TEST_F(Jobs, ThoseOfReleasesOpenWhole) {
  const std::filesystem::path released = source_folder() / "tests/app/released";
  for (const char* name : {"job-v1.toml", "job-v2.toml"}) {
    std::string text = read_file(released / name);
    const std::string again = to_toml(from_text(text));
    // Version 1 had only the side windows.
    if (text.starts_with("version = 1"))
      text.replace(text.find("scatter = \"auto\""), 16, "scatter = \"windows\"");
    std::istringstream lines(text.substr(text.find('\n') + 1));  // After the version.
    for (std::string line; std::getline(lines, line);) EXPECT_THAT(again, HasSubstr(line + '\n'));
  }

  const Calibration calibration = read_calibration(released / "calibration-v1.toml");
  EXPECT_EQ(calibration.cps_per_mbq, 153.9573564254235);
  EXPECT_EQ(calibration.nuclide + ", " + calibration.camera, "Tc-99m, simulation");
  EXPECT_EQ(calibration.window.ranges.at(0).upper_kev, 154.55);
  EXPECT_EQ(calibration.scatter, ScatterChoice::windows);
  EXPECT_EQ(calibration.camera_model, CameraModel::geometric);

  write_calibration(folder / "again.toml", read_calibration(released / "calibration-v2.toml"));
  const std::string again = read_file(folder / "again.toml");
  std::istringstream lines(read_file(released / "calibration-v2.toml"));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("version")) continue;
    EXPECT_THAT(again, HasSubstr(line + '\n'));
  }
}

TEST_F(Jobs, ABadFileIsRefusedByLine) {
  EXPECT_REFUSED(from_text("subsets = 2\niteratons = 4"), "job.toml: line 2: 'iteratons' is not a setting");
  EXPECT_REFUSED(from_text("iterations = 2.5"), "whole number");
  EXPECT_REFUSED(from_text("iterations = 0"), "between 1 and");
  EXPECT_REFUSED(from_text("iterations = [1, 2]"), "one value");
  EXPECT_REFUSED(from_text("scatter-sigma = nan"), "not a number");
  EXPECT_REFUSED(from_text("scatter-sigma = 1\nscatter_sigma = 2"), "twice");
  EXPECT_REFUSED(from_text(""), "empty");
  EXPECT_REFUSED(from_text("device = cpu"), "line 1");
  EXPECT_REFUSED(from_text("version = 3\nnew = 1"), "later release");
}

TEST_F(Jobs, TheCommandLineSurvivesAShell) {
  Job job{.psf = {1.5, 0.02}, .method = {.iterations = 3}, .outputs = {"a b.nii"}, .force = true};
  job.scans = {"it's $(touch x) `a` *.h5", "-dash"};
  const Exit echoed = Process({"/bin/sh", "-c", "printf '%s\\n' " + command_line(job)}, folder.path()).wait();
  EXPECT_EQ(echoed.out,
            "photopeak\nrecon\nit's $(touch x) `a` "
            "*.h5\n./-dash\n--psf\n1.5,0.02\n--iterations\n3\n--output\na b.nii\n--force\n");
}

TEST_F(Jobs, AChangeKeepsTheStagesBeforeIt) {
  simulate("scan.h5");
  Job job{.method = {.iterations = 2}};
  job.scans = {folder / "scan.h5"};
  Reconstruction reconstruction(job);
  Devices devices;
  int iterations = 0;
  Image last;
  const auto watch = [&](const Progress& progress) {
    ++iterations;
    last = progress.image();
  };
  reconstruction.solve(devices, {watch});
  EXPECT_EQ(last.values, reconstruction.result().image.values);
  Reconstruction before = reconstruction;
  std::filesystem::remove(folder / "scan.h5");

  job.units.decay_to = DecayTo::injection;
  reconstruction.change(job);
  reconstruction.solve(devices, {watch});
  EXPECT_EQ(iterations, 2);
  job.method.iterations = 3;
  reconstruction.change(job);
  reconstruction.solve(devices, {watch});
  EXPECT_EQ(iterations, 5);
  EXPECT_EQ(&reconstruction.planned().problem, &before.planned().problem);
  job.collimator = "none";
  reconstruction.change(job);
  EXPECT_NE(&reconstruction.planned().problem, &before.planned().problem);
  job.mu = "none";
  reconstruction.change(job);
  EXPECT_REFUSED(reconstruction.planned(), "scan.h5");
}

TEST(CalibrationTimes, AreRelativeToTheScan) {
  const Acquisition noon{.hours_after_injection = 3, .start_clock_s = 1'577'880'000};  // 2020-01-01, 12:00.
  EXPECT_EQ(seconds_before_scan("scan", noon), 0);
  EXPECT_EQ(seconds_before_scan("injection", noon), 3 * 3600);
  EXPECT_EQ(seconds_before_scan("-1.5h", noon), 5400);
  EXPECT_EQ(seconds_before_scan("9:30", noon), 9000);
  EXPECT_EQ(seconds_before_scan("12:00:30", noon), -30);
  EXPECT_EQ(seconds_before_scan("2019-12-31T12:00", noon), 86400);
  EXPECT_EQ(seconds_before_scan("2019-12-31 11:59:59", noon), 86401);
  for (const char* ambiguous : {"01/02/2020 09:00", "2h", "2020-01-01", "9:30 pm", "2020-02-31T09:00"})
    EXPECT_REFUSED(seconds_before_scan(ambiguous, noon), "YYYY");
  EXPECT_REFUSED(seconds_before_scan("9:30", {}), "time of day");
}

TEST_F(Jobs, TheManualIsCurrent) {
  EXPECT_TRUE(ok({"--manual"}).out == read_file(source_folder() / "docs/commands.md"))
      << "Run: build/bin/photopeak --manual > docs/commands.md";
  EXPECT_THAT(ok({"recon", "--help"}).out, HasSubstr("--scatter-sigma MM"));
}

}  // namespace
}  // namespace photopeak::test
