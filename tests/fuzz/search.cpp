#include "tests/fuzz/search.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>

#include "app/job/outputs.hpp"
#include "app/report/json.hpp"
#include "recon/core/error.hpp"
#include "recon/core/words.hpp"
#include "tests/support/files.hpp"

/// AddressSanitizer maps terabytes, so it gets a limit of its own. A small quarantine keeps forking quick.
extern "C" const char* __asan_default_options() {  // NOLINT(bugprone-reserved-identifier,readability-*)
  return "max_allocation_size_mb=512:hard_rss_limit_mb=1024:quarantine_size_mb=16";
}

namespace photopeak::test {
namespace {

namespace fs = std::filesystem;

/// Exit statuses. A sanitizer's is 1.
enum Verdict : std::uint8_t { reconstructed = 0, faulty = 1, refused = 2 };

Verdict fault(std::string_view what) {
  fmt::print(stderr, "{}\n", what);
  return faulty;
}

void limit_resources() {
  const rlimit seconds{10, 11};
  setrlimit(RLIMIT_CPU, &seconds);
  alarm(120);
#ifndef __SANITIZE_ADDRESS__
  const rlimit bytes{1 << 30, 1 << 30};
  setrlimit(RLIMIT_DATA, &bytes);
#endif
}

Verdict reconstruct(const Seed& seed) {
  Job job = seed.job;
  if (!seed.job_file.empty()) read_job(seed.job_file, job);
  // A job may ask for any amount of work.
  if (job.method.iterates()) job.method.iterations = 1;
  if (job.method.replicates) job.method.replicates = 2;
  job.device.kind = DeviceKind::cpu;
  job.device.threads = 1;
  Devices devices;
  Reconstruction reconstruction(job);
  // A sparse matrix may rightly ask for a large image in a few bytes.
  if (reconstruction.inputs().study.scans.front().has_system() &&
      reconstruction.planned().plan.layout.written.voxels() > 1'000'000)
    return refused;
  reconstruction.solve(devices);
  const Result& result = reconstruction.result();
  // Filters with negative lobes may undershoot.
  const bool is_signed = !job.method.iterates() || job.filter.starts_with("butterworth");
  for (const float value : result.image.values) {
    if (!std::isfinite(value) || (value < 0 && !is_signed)) return fault(fmt::format("a voxel is {}", value));
  }
  return json_text(report_of(reconstruction)).empty() ? fault("the report is empty") : reconstructed;
}

/// Any other exception ends the process.
Verdict judge(const Seed& seed, bool may_refuse) noexcept {  // NOLINT(bugprone-exception-escape)
  try {
    return reconstruct(seed);
  } catch (const Error& error) {
    // Readers pass on the standard library's exceptions as errors.
    for (const char* sign :
         {"more memory than is free", "std::", "vector::", "basic_string", "optional access"}) {
      if (std::strstr(error.what(), sign) != nullptr) return fault(error.what());
    }
    return may_refuse ? refused : fault(error.what());
  }
}

/// A `Verdict`, or minus the signal that ended the job.
int run_apart(const fs::path& folder, const Seed& seed, bool may_refuse) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child < 0) throw Error("cannot fork");
  if (child == 0) {
    limit_resources();
    fs::current_path(folder);
    std::_Exit(judge(seed, may_refuse));
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

int count_cases() {
  const char* asked = std::getenv("PHOTOPEAK_FUZZ_CASES");
  return asked == nullptr ? 40 : std::stoi(asked);
}

}  // namespace

double Dice::nasty_number(double usual) {
  using Limits = std::numeric_limits<double>;
  if (below(3) == 0) return usual * one_of({-1.0, 1e-3, 0.1, 0.5, 2.0, 10.0, 1e3}) + one_of({0, 0, 1, -1});
  return one_of({-1, 1, 1, 1}) * one_of({0.0,
                                         1.0,
                                         2.0,
                                         0.5,
                                         360.0,
                                         1e-6,
                                         1e-30,
                                         1e-42,
                                         1e-310,
                                         9999.0,
                                         65535.0,
                                         999'999.0,
                                         0x1p31 - 1,
                                         0x1p31,
                                         0x1p32,
                                         0x1p63,
                                         1e30,
                                         3e38,
                                         1e308,
                                         Limits::infinity(),
                                         Limits::quiet_NaN()});
}

std::string Dice::nasty_text(const std::string& usual) {
  if (below(4) > 0) return fmt::format("{}", nasty_number(to_number(usual).value_or(1)));
  return one_of<std::string>({"",
                              " ",
                              "x",
                              "{",
                              "{}",
                              "{1,2}",
                              "[]",
                              "[[1]]",
                              "\"",
                              "\\",
                              "1,5",
                              "1e",
                              "%s%n",
                              "\xff\xfe",
                              "auto",
                              "none",
                              "true",
                              ".",
                              usual + usual,
                              usual.substr(0, usual.size() / 2),
                              std::string(5000, '9')});
}

void search(const fs::path& folder, const std::vector<Seed>& seeds, Mutation mutation) {
  for (const Seed& seed : seeds)
    ASSERT_EQ(run_apart(folder, seed, /*may_refuse=*/false), reconstructed) << seed.targets.front();
  const std::string name = testing::UnitTest::GetInstance()->current_test_info()->name();
  const ScratchFolder work;
  fs::copy(folder, work.path(), fs::copy_options::recursive);
  const int cases = count_cases();
  int images = 0;
  for (int i = 0; i < cases; ++i) {
    const std::uint64_t number = 1'000'000ULL * GTEST_FLAG_GET(random_seed) + i;
    Dice dice(number);
    const Seed& seed = seeds[i % seeds.size()];
    // Files of a series are spoilt alike or singly.
    const std::vector targets = dice.below(2) == 0 ? seed.targets : std::vector{dice.one_of(seed.targets)};
    std::string changes;
    for (int left = dice.one_of({1, 1, 2, 3}); left > 0; --left) {
      const Dice same = dice;
      std::string change;
      for (const std::string& target : targets) change = mutation(work / target, dice = same);
      changes += "\n  " + change.substr(0, 150);
    }
    const int verdict = run_apart(work.path(), seed, /*may_refuse=*/true);
    images += verdict == reconstructed ? 1 : 0;
    if (verdict != reconstructed && verdict != refused) {
      const fs::path kept =
          program_folder().parent_path() / "fuzz-finds" / fmt::format("{}-{}", name, number);
      fs::create_directories(kept);
      fs::copy(work.path(), kept, fs::copy_options::recursive | fs::copy_options::overwrite_existing);
      ADD_FAILURE() << "status " << verdict << " in " << kept << ", " << join(targets, " ") << changes;
    }
    for (const std::string& target : targets)
      fs::copy(folder / target, work / target, fs::copy_options::overwrite_existing);
  }
  fmt::print("{}: {} cases, of which {} gave an image\n", name, cases, images);
}

}  // namespace photopeak::test
