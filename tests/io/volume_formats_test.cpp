#include <cmath>
#include <cstring>

#include "io/output.hpp"
#include "io/support/gzip.hpp"
#include "io/support/pixels.hpp"
#include "io/survey.hpp"
#include "tests/io/samples.hpp"
#include "tests/support/refusal.hpp"

namespace photopeak::test {
namespace {

class VolumeFormats : public testing::Test {
 protected:
  /// Where nifti1.h puts these fields.
  enum NiftiField : std::uint16_t {
    dim = 40,
    scl_slope = 112,
    xyzt_units = 123,
    qform_code = 252,
    sform_code = 254,
    srow_x = 280,
    first_voxel = 352
  };

  VolumeFormats() { io::write_image(nifti, sample_image()); }

  template <class T>
  void patch(NiftiField field, const T& value) const {
    std::string bytes = bytes_of(nifti);
    std::memcpy(&bytes[field], &value, sizeof value);
    io::write_text(nifti, bytes);
  }

  void expect_voxel_at(const Vec3& voxel, const Vec3& lps_mm) const {
    const Vec3 found = io::read_image(nifti).image.grid.position_mm(voxel);
    for (int axis = 0; axis < 3; ++axis) EXPECT_NEAR(found[axis], lps_mm[axis], 1e-3) << axis;
  }

  ScratchFolder folder;
  fs::path nifti = folder / "image.nii";
};

TEST_F(VolumeFormats, NiftisSformComesBeforeItsQform) {
  patch(srow_x, std::array<float, 12>{0, 3, 0, 10, -2, 0, 0, 20, 0, 0, 4, 30});
  for (const std::int16_t code : {1, 2, 3, 4}) {
    patch(sform_code, code);
    expect_voxel_at({1, 2, 1}, {-16, -18, 34});
    EXPECT_TRUE(assumes(io::read_image(nifti).assumptions, "sform was used"));
  }
  patch(sform_code, std::int16_t{0});
  expect_voxel_at({1, 2, 1}, {-29, 17.5, 211});
  patch(qform_code, std::int16_t{0});
  EXPECT_FALSE(io::read_image(nifti).placed);
}

TEST_F(VolumeFormats, NiftiMayBeShearedOrInMetres) {
  patch(qform_code, std::int16_t{0});
  patch(srow_x, std::array<float, 12>{2, 1, 0, 10, 0, 3, 1, 20, 0, 0, 4, 30});
  expect_voxel_at({1, 2, 1}, {-14, -27, 34});
  patch(srow_x, std::array<float, 12>{0.002, 0, 0, 0.01, 0, 0.003, 0, 0.02, 0, 0, 0.004, 0.03});
  patch(xyzt_units, char{1});
  expect_voxel_at({1, 2, 1}, {-12, -26, 34});
}

TEST_F(VolumeFormats, NiftiIsRescaledAndItsNansAreZero) {
  patch(first_voxel, NAN);
  EXPECT_EQ(io::read_image(nifti).image.values[0], 0);
  patch(scl_slope, std::array<float, 2>{3, -1});
  EXPECT_EQ(io::read_image(nifti).image.values[1], 5);
  patch(scl_slope, std::array<float, 2>{NAN, NAN});
  EXPECT_EQ(io::read_image(nifti).image.values[1], 2);
}

TEST_F(VolumeFormats, AGatedNrrdHasThreeAxesOfSpaceAndAList) {
  Image image = sample_image(3);
  image.grid.axes = {{{0, -1, 0}, {0, 0, 1}, {1, 0, 0}}};
  io::write_image(folder / "gated.nrrd", image, {.pixel_type = io::PixelType::int16});
  const std::string file = bytes_of(folder / "gated.nrrd");
  for (const char* line :
       {"space: left-posterior-superior\n", "sizes: 5 4 3 3\n", "kinds: domain domain domain list\n",
        "space directions: (0,-2,0) (0,0,2.5) (4,0,0) none\n"}) {
    EXPECT_TRUE(holds(file, line)) << line;
  }
  expect_same_image(io::read_image(folder / "gated.nrrd").image, image);
}

TEST_F(VolumeFormats, KeepTheMeasuredSlices) {
  for (const char* name : {"a.nii", "a.nii.gz", "a.nrrd", "a.mha", "a.h5", "a.hv"}) {
    for (const auto& [frames, units] : {std::pair{1, ""}, {2, "Bq/mL"}}) {
      io::ImageNotes notes{.units = units};
      notes.measured_slices = "0-0,2-2";
      io::write_image(folder / name, sample_image(frames), notes);
      const io::ImageNotes back = io::read_image(folder / name).notes;
      EXPECT_EQ(std::tuple(back.units, back.measured_slices), std::tuple(units, "0-0,2-2")) << name;
    }
  }
}

TEST_F(VolumeFormats, ASmallFileThatStatesAHugeImageIsRefusedForThat) {
  const auto compress = [&](const char* name, const std::string& header) {
    io::AtomicFile file(folder / name);
    file.append(header);
    io::gzip(nifti, file);
    file.commit();
    return folder / name;
  };
  patch(dim, std::array<std::int16_t, 4>{3, 1024, 1024, 1024});
  for (const fs::path& path :
       {nifti, compress("a.nii.gz", ""),
        compress("a.nrrd", "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 1024 1024 1024\nencoding: gzip\n\n"),
        compress("a.mha",
                 "NDims = 3\nDimSize = 1024 1024 1024\nCompressedData = True\nElementType = MET_FLOAT\n"
                 "ElementDataFile = LOCAL\n")}) {
    expect_image_refused(path, "stored bytes cannot hold");
  }
}

TEST_F(VolumeFormats, MetaImageDataAreWholeOrRefused) {
  const auto header = [](std::string_view fields, std::string_view data) {
    return fmt::format(
        "NDims = 3\nDimSize = 2 1 2\nElementType = MET_USHORT\nBinaryData = True\n"
        "BinaryDataByteOrderMSB = True\n{}ElementDataFile = {}\n",
        fields, data);
  };
  const std::string plain("\0\1\0\2\1\0\1\3", 8);
  // As Python's zlib.compress gives it.
  const std::string packed("\x78\x9c\x63\x60\x64\x60\x62\x64\x60\x64\x06\x00\x00\x22\x00\x09", 16);
  const fs::path path = folder / "a.mhd";
  const auto expect_only_whole = [&](const std::string& text, const char* name, const std::string& data) {
    io::write_text(path, text);
    io::write_text(folder / name, data);
    EXPECT_EQ(io::read_image(path).image.values, (std::vector<float>{1, 2, 256, 259})) << text;
    fs::resize_file(folder / name, data.size() - 1);
    expect_image_refused(path, "truncated");
  };
  expect_only_whole(header("", "a.raw"), "a.raw", plain);
  expect_only_whole(header("HeaderSize = 3\n", "a.raw"), "a.raw", "abc" + plain);
  expect_only_whole(header("CompressedData = True\n", "a.zraw"), "a.zraw", packed);
  expect_only_whole("", "a.mhd", header("", "LOCAL") + plain);
  expect_only_whole("", "a.mhd", header("CompressedData = True\n", "LOCAL") + packed);
  io::write_text(folder / "s2.raw", plain.substr(4));
  expect_only_whole(header("", "LIST\ns1.raw\ns2.raw"), "s1.raw", plain.substr(0, 4));
}

TEST_F(VolumeFormats, APatternOfDataFilesIsOneShortNumber) {
  io::write_text(folder / "a.nhdr",
                 "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 2 2 2\nencoding: raw\ndata file: "
                 "s%999999999d.raw 1 2 1\n");
  EXPECT_REFUSED(io::read_image(folder / "a.nhdr"), "no pattern");
  io::write_text(folder / "a.mhd",
                 "NDims = 2\nDimSize = 2 2\nElementType = MET_UCHAR\nElementDataFile = %s\n");
  EXPECT_REFUSED(io::read_image(folder / "a.mhd"), "no pattern");
}

TEST_F(VolumeFormats, ADetachedHeaderNeedsItsData) {
  for (const char* name : {"two words.raw", "s01.raw", "s02.raw", "s03.raw"})
    io::write_text(folder / name, "1234");
  const auto expect_needed = [&](const char* name, const std::string& header,
                                 const std::vector<const char*>& data) {
    io::write_text(folder / name, header);
    std::vector<fs::path> expected{folder / name};
    for (const char* file : data) expected.push_back(folder / file);
    EXPECT_EQ(io::needed_files(folder / name), expected) << header;
  };
  const std::string nrrd = "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 2 2 2\nencoding: raw\n";
  expect_needed("a.nhdr", nrrd + "data file: two words.raw\n", {"two words.raw"});
  expect_needed("a.nhdr", nrrd + "data file: s%02d.raw 1 3 2\n", {"s01.raw", "s03.raw"});
  expect_needed("a.nhdr", nrrd + "datafile: LIST\ns02.raw\ns01.raw\n", {"s02.raw", "s01.raw"});
  expect_needed("a.nrrd", nrrd + "\ndata file: s01.raw\n", {});
  expect_needed("a.mhd", "NDims = 2\r\nElementDataFile = s02.raw\r\n", {"s02.raw"});

  const std::string whole = bytes_of(nifti);
  io::write_text(folder / "a.img", whole);
  expect_needed("a.hdr", whole.substr(0, 344) + std::string(4, '\0'), {"a.img"});
  EXPECT_EQ(io::read_image(folder / "a.hdr").image.values, sample_image().values);
  EXPECT_EQ(io::needed_files(folder / "absent.hs"), std::vector{folder / "absent.hs"});
}

TEST_F(VolumeFormats, AStackOfViewsIsPointedToTheHdf5Scan) {
  io::write_image(folder / "views.mha", sample_image());
  expect_scan_refused(folder / "views.mha", "HDF5 scan of three items, counts, angles_deg and pixel_mm");
}

}  // namespace
}  // namespace photopeak::test
