#include <hdf5.h>

#include "io/hdf5/file.hpp"
#include "io/survey.hpp"
#include "tests/io/samples.hpp"

namespace photopeak::test {
namespace {

using io::hdf5::Handle;

/// A scan whose counts are elsewhere: behind an external link, or, if the parameter is true, a virtual
/// dataset.
class Hdf5Links : public testing::TestWithParam<bool> {
 protected:
  Hdf5Links() {
    fs::create_directories(folder / "study/raw");
    for (const char* name : {"study/frames.h5", "study/raw/frames.h5", "outside.h5"}) {
      io::hdf5::Writer file(folder / name);
      file.dataset("counts", counts.data(), {2, 1, 3});
      file.close();
    }
  }

  static void lead(const fs::path& from, const fs::path& to, const char* item = "counts") {
    io::hdf5::Writer writer(from);
    writer.dataset("angles_deg", std::array{0, 90}.data(), {2});
    writer.dataset("pixel_mm", std::array{4}.data(), {});
    writer.close();
    const Handle file(H5Fopen(from.c_str(), H5F_ACC_RDWR, H5P_DEFAULT));
    if (!GetParam()) {
      H5Lcreate_external(to.c_str(), item, file, "counts", H5P_DEFAULT, H5P_DEFAULT);
      return;
    }
    const Handle space(H5Screate_simple(3, std::array<hsize_t, 3>{2, 1, 3}.data(), nullptr));
    const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
    H5Pset_virtual(creation, space, to.c_str(), item, space);
    const Handle dataset(
        H5Dcreate2(file, "counts", H5T_IEEE_F32LE, space, H5P_DEFAULT, creation, H5P_DEFAULT));
  }

  ScratchFolder folder;
  fs::path path = folder / "study/scan.h5";
  std::vector<float> counts{1, 2, 3, 4, 5, 6};
};

TEST_P(Hdf5Links, AreFollowedInAndUnderTheScansFolder) {
  for (const fs::path& name : {fs::path("frames.h5"), fs::path("raw/frames.h5"),
                               folder / "study/raw/frames.h5", folder / "moved/frames.h5"}) {
    SCOPED_TRACE(name);
    lead(path, name);
    EXPECT_EQ(io::read_scan(path).counts, counts);
  }
  lead(path, "raw/middle.h5");
  lead(folder / "study/raw/middle.h5", "frames.h5");
  EXPECT_EQ(io::read_scan(path).counts, counts);
  EXPECT_EQ(io::needed_files(path),
            (std::vector{path, folder / "study/raw/middle.h5", folder / "study/raw/frames.h5"}));
}

TEST_P(Hdf5Links, AreRefusedElsewhere) {
  fs::create_symlink(folder / "outside.h5", folder / "study/alias.h5");
  lead(folder / "study/middle.h5", "../outside.h5");
  for (const fs::path& name :
       {fs::path("../outside.h5"), folder / "outside.h5", fs::path("alias.h5"), fs::path("middle.h5")}) {
    SCOPED_TRACE(name);
    lead(path, name);
    expect_scan_refused(path, "outside this one's folder");
  }
}

TEST_P(Hdf5Links, ThatLeadNowhereAreNotReadAsZeros) {
  lead(path, "absent.h5");
  expect_scan_refused(path, "absent.h5, which is missing");
  lead(path, "frames.h5", "absent");
  expect_scan_refused(path, "damaged");
  lead(path, "scan.h5");
  expect_scan_refused(path, "/counts");
  EXPECT_EQ(io::needed_files(path), std::vector{path});
}

INSTANTIATE_TEST_SUITE_P(ExternalOrVirtual, Hdf5Links, testing::Bool());

}  // namespace
}  // namespace photopeak::test
