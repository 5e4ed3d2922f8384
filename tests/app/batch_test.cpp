#include <csignal>
#include <map>

#include "tests/app/program.hpp"

namespace photopeak::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class Batch : public ProgramTest {
 protected:
  void copies(int count) {
    simulate("in/a.h5");
    for (int i = 1; i < count; ++i)
      fs::copy(folder / "in/a.h5", folder / "in" / (static_cast<char>('a' + i) + std::string(".h5")));
  }

  [[nodiscard]] std::map<std::string, fs::file_time_type> finished_images() const {
    std::map<std::string, fs::file_time_type> times;
    for (const std::string& name : files("out")) {
      if (name.ends_with(".nii.gz") && fs::exists(folder / "out" / (name.substr(0, 1) + ".json")))
        times[name] = fs::last_write_time(folder / "out" / name);
    }
    return times;
  }
};

TEST_F(Batch, SurvivesABadStudyAndKeepsTextAsText) {
  simulate("in/one/scan.h5");
  simulate("in/two/scan.h5", 2);
  simulate("in/=1+2,\"x\".h5");
  write_file(folder / "in/cut.h5", read_file(folder / "in/one/scan.h5").substr(0, 20'000));
  write_file(folder / "in/README", "Three scans.");
  const Exit exit = run({"batch", "in", "-o", "out", "--iterations", "2", "--device", "cpu"});
  EXPECT_EQ(exit.status, 1);
  EXPECT_THAT(exit.err, AllOf(HasSubstr("cut.h5"), HasSubstr("3 done"), HasSubstr("1 failed")));
  EXPECT_THAT(read_file(folder / "out/summary.csv"),
              AllOf(testing::StartsWith("study,status,"), HasSubstr("\n\"'=1+2,\"\"x\"\"\",\"done\","),
                    HasSubstr("\n\"cut\",\"failed\","), HasSubstr("\n\"two_scan\",\"done\",")));
  ok({"recon", "in/two/scan.h5", "-o", "two.nii", "--iterations", "2", "--device", "cpu"});
  ok({"compare", "two.nii", "out/two_scan.nii.gz", "--tolerance", "0"});
  EXPECT_THAT(run({"batch", "in", "-o", "out", "--iterations", "2"}).err, HasSubstr("3 kept"));
}

TEST_F(Batch, ResumesAfterAKillWithoutRedoingOrTrustingPartialWork) {
  copies(12);
  const Arguments command{"batch", "in",        "-o", "out",      "--iterations",
                          "30",    "--threads", "1",  "--device", "cpu"};
  const Exit killed = start(command).signal_when(
      SIGKILL, [&] { return fs::exists(folder / "out") && finished_images().size() >= 2; });
  ASSERT_EQ(killed.status, 128 + SIGKILL);
  auto before = finished_images();
  ASSERT_LT(before.size(), 12);
  fs::resize_file(folder / "out" / before.begin()->first, 100);
  before.erase(before.begin());

  ok(command);
  const auto after = finished_images();
  EXPECT_EQ(after.size(), 12);
  EXPECT_THAT(after, testing::IsSupersetOf(before));
  for (const auto& [name, time] : after)
    EXPECT_TRUE(read_file(folder / "out" / name) == read_file(folder / "out/l.nii.gz")) << name;
  EXPECT_THAT(files("out/.photopeak-batch"), testing::Not(testing::Contains(testing::EndsWith(".work"))));
}

TEST_F(Batch, CtrlCLeavesASummaryOfWhatIsPending) {
  copies(3);
  const Exit exit = start({"batch", "in", "-o", "out", "--iterations", "1000000"}).signal_when(SIGINT, [&] {
    return fs::exists(folder / "out/.photopeak-batch/a.work");
  });
  EXPECT_EQ(exit.status, 130);
  EXPECT_THAT(files("out"), ElementsAre(".photopeak-batch", "summary.csv"));
  EXPECT_THAT(read_file(folder / "out/summary.csv"), HasSubstr("\"c\",\"pending\""));
}

TEST_F(Batch, OtherSettingsOrInputsNeedForce) {
  copies(2);
  fs::create_directory(folder / "out");
  write_file(folder / "out/b.nii.gz", "mine");
  refused({"batch", "in", "-o", "out"}, {"b.nii.gz", "--force"});
  EXPECT_EQ(read_file(folder / "out/b.nii.gz"), "mine");
  EXPECT_THAT(ok({"batch", "in", "-o", "out", "--force"}).err,
              AllOf(HasSubstr("1 done"), HasSubstr("1 kept")));
  simulate("in/a.h5", 2);
  refused({"batch", "in", "-o", "out"}, {"a.json", "--force"});
  EXPECT_THAT(run({"batch", "in", "-o", "out", "--subsets", "2"}).err, HasSubstr("2 failed"));
  EXPECT_THAT(ok({"batch", "in", "-o", "out", "--subsets", "2", "--force"}).err, HasSubstr("2 done"));
}

TEST_F(Batch, KeepsTheRowsOfEarlierBatches) {
  simulate("first/a.h5");
  simulate("first/1,\"b\".h5");
  simulate("second/a.h5", 2);
  simulate("second/c.h5");
  ok({"batch", "first", "-o", "out"});
  const std::string first = read_file(folder / "out/summary.csv");
  for (int turn = 0; turn < 2; ++turn) {
    EXPECT_EQ(run({"batch", "second", "-o", "out"}).status, 1);
    const std::string both = read_file(folder / "out/summary.csv");
    EXPECT_THAT(both, AllOf(testing::StartsWith(first), HasSubstr(R"("a","failed","second/a.h5")"),
                            HasSubstr(R"("c","done")")));
    EXPECT_EQ(std::ranges::count(both, '\n'), 5);
  }
  ok({"batch", "second", "-o", "out", "--force"});
  EXPECT_EQ(std::ranges::count(read_file(folder / "out/summary.csv"), '\n'), 4);
}

TEST_F(Batch, KeepsTheRowsOfAnOlderSummaryAndSparesAnotherFile) {
  copies(1);
  fs::create_directory(folder / "out");
  write_file(folder / "out/summary.csv", "patient,dose\n");
  refused({"batch", "in", "-o", "out"}, {"summary.csv", "--force"});
  write_file(folder / "out/summary.csv",
             "\xef\xbb\xbfstudy,status,input,nuclide,window_kev,units,total,device,seconds,message\r\n"
             "a,failed,in/a.h5,,,,,,,cut\r\nz,done,z.h5,,,counts,5,cpu,1,\"one,\ntwo\"\r\n");
  ok({"batch", "in", "-o", "out"});
  EXPECT_THAT(
      read_file(folder / "out/summary.csv"),
      HasSubstr("hours_after_injection\nz,done,z.h5,,,counts,5,cpu,1,\"one,\ntwo\",,,\n\"a\",\"done\""));
}

TEST_F(Batch, NeverKeepsWhatAnotherVersionMade) {
  copies(1);
  ok({"batch", "in", "-o", "out"});
  const fs::path record = folder / "out/.photopeak-batch/a.toml";
  const auto change_record = [&](const std::string& from, const std::string& to) {
    std::string text = read_file(record);
    write_file(record, text.replace(text.find(from), from.size(), to));
  };
  change_record("program = \"", "program = \"other ");
  EXPECT_THAT(ok({"batch", "in", "-o", "out"}).err, HasSubstr("1 done"));

  // 0.1.0 names no program, and its fingerprints cannot show that the inputs and settings are the same.
  change_record("program = ", "# ");
  change_record("fingerprint = \"", "fingerprint = \"0");
  refused({"batch", "in", "-o", "out"}, {"another version", "--force"});
  EXPECT_THAT(ok({"batch", "in", "-o", "out", "--force"}).err, HasSubstr("1 done"));
}

TEST_F(Batch, ShardsShareTheStudies) {
  copies(5);
  ok({"batch", "in", "-o", "out", "--shard", "2/3", "--format", "h5"});
  EXPECT_THAT(files("out"),
              ElementsAre(".photopeak-batch", "b.h5", "b.json", "e.h5", "e.json", "summary-2-of-3.csv"));
  const auto slurm_task = [&](const std::string& id, const std::string& last) {
    return Process({"/usr/bin/env", "SLURM_ARRAY_TASK_ID=" + id, "SLURM_ARRAY_TASK_MIN=10",
                    "SLURM_ARRAY_TASK_MAX=" + last, "SLURM_ARRAY_TASK_STEP=2", "SLURM_ARRAY_TASK_COUNT=3",
                    program_folder() / "photopeak", "batch", "in", "-o", "out", "--format", "h5"},
                   folder.path())
        .wait();
  };
  EXPECT_THAT(slurm_task("10", "14").err, HasSubstr("2 done"));
  EXPECT_THAT(slurm_task("12", "14").err, HasSubstr("2 kept"));
  EXPECT_THAT(slurm_task("14", "14").err, HasSubstr("1 done"));
  EXPECT_EQ(files("out").size(), 1 + 2 * 5 + 3);
  EXPECT_EQ(slurm_task("10", "20").status, 2);
  refused({"batch", "in", "-o", "out", "--shard", "0/3"}, {"K/N"}, 2);
}

}  // namespace
}  // namespace photopeak::test
