// What killed runs and power cuts leave.
#include <gmock/gmock.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

#include "io/output.hpp"
#include "tests/io/samples.hpp"

namespace {

/// If set, it is told of each flush, and gives the code of the error that the disk reports.
std::function<int(const std::filesystem::path&)> on_flush;

}  // namespace

/// Takes the place of the C library's in this program.
extern "C" int fsync(int descriptor) {  // NOLINT(readability-inconsistent-declaration-parameter-name)
  if (!on_flush) return static_cast<int>(syscall(SYS_fsync, descriptor));
  errno = on_flush(std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor)));
  return errno == 0 ? 0 : -1;
}

namespace photopeak::test {
namespace {

using testing::ElementsAre;

class Interruption : public testing::Test {
 protected:
  void TearDown() override { on_flush = nullptr; }

  [[nodiscard]] std::ptrdiff_t files() const {
    return std::distance(fs::directory_iterator(folder.path()), {});
  }

  static void die_writing(const fs::path& output) {
    io::AtomicFile file(output);
    file.append("half");
    std::raise(SIGKILL);
  }

  ScratchFolder folder;
  fs::path path = folder / "result.txt";
};

TEST_F(Interruption, OnlyAReplacementIsFlushedAndBeforeItsRename) {
  std::vector<std::string> flushes;
  on_flush = [&](const fs::path& flushed) {
    flushes.push_back((fs::is_directory(flushed) ? "folder" : bytes_of(flushed)) + " over " + bytes_of(path));
    return 0;
  };
  io::write_text(path, "old");
  EXPECT_THAT(flushes, ElementsAre());
  io::write_text(path, "new");
  EXPECT_THAT(flushes, ElementsAre("new over old", "folder over new"));
}

TEST_F(Interruption, AFailedFlushKeepsTheEarlierResult) {
  io::write_text(path, "old");
  on_flush = [](const fs::path&) { return EIO; };
  expect_refusal(path, "cannot be written", [&] { io::write_text(path, "new"); });
  EXPECT_EQ(bytes_of(path), "old");
  EXPECT_EQ(files(), 1);
}

TEST_F(Interruption, TheNextRunClearsOnlyItsOwnOutputsDeadFiles) {
  io::AtomicFile alive(path);
  alive.append("alive");
  const std::ptrdiff_t of_one_run = files();
  EXPECT_EXIT(die_writing(folder / "other.txt"), testing::KilledBySignal(SIGKILL), "");
  EXPECT_EXIT(die_writing(path), testing::KilledBySignal(SIGKILL), "");
  ASSERT_EQ(files(), 3 * of_one_run);
  io::write_text(path, "next");
  EXPECT_EQ(files(), 2 * of_one_run + 1);
  alive.commit();
  EXPECT_EQ(bytes_of(path), "alive");
}

TEST_F(Interruption, DataThatAHeaderStillNamesAreNotCleared) {
  path = folder / "image.hv";
  io::write_image(path, sample_image(1));
  const auto die_under_the_stand_in = [&] {
    on_flush = [&](const fs::path&) {
      return bytes_of(path).find("partial") == std::string::npos ? 0 : std::raise(SIGKILL);
    };
    io::write_image(path, sample_image(2));
  };
  EXPECT_EXIT(die_under_the_stand_in(), testing::KilledBySignal(SIGKILL), "");
  on_flush = [](const fs::path&) { return EIO; };
  EXPECT_ANY_THROW(io::write_image(path, sample_image(3)));
  expect_same_image(io::read_image(path).image, sample_image(2));
  on_flush = nullptr;
  io::write_image(path, sample_image(3));
  EXPECT_EQ(files(), 2);
}

}  // namespace
}  // namespace photopeak::test
