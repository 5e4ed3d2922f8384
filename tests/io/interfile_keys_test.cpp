#include <algorithm>
#include <cmath>

#include "io/survey.hpp"
#include "tests/io/camera.hpp"
#include "tests/io/interfile_fixture.hpp"

namespace photopeak::test {
namespace {

using io::PixelType;

const std::string simind = "!originating system := simind\nprogram version := V8.0\n";

TEST_F(Interfile, RefusesDataInTheOtherByteOrder) {
  std::vector<float> values(24);
  for (const float scale : {1.0F, 0.0137F, 131'073.0F}) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = scale * static_cast<float>(i * i % 17);
    for (const auto& [type, bytes] :
         {std::pair{PixelType::float32, "pixel := 4"}, {PixelType::float64, "pixel := 8"}}) {
      SCOPED_TRACE(fmt::format("{} in {}", scale, bytes));
      std::string data = io::encode(values, type);
      io::swap_byte_order(data, type);
      io::write_text(folder / "views.s", data);
      expect_refused("write 'imagedata byte order := BIGENDIAN'", "pixel := 4", bytes);
      EXPECT_EQ(read(replaced(replaced(plain, "pixel := 4", bytes), "LITTLE", "BIG")).counts, values);
    }
  }
  std::iota(values.begin(), values.end(), 1.0F);
  io::write_text(folder / "views.s", io::encode(values, PixelType::uint16));
  plain = replaced(replaced(plain, "float", "unsigned integer"), "pixel := 4", "pixel := 2");
  EXPECT_EQ(read(plain).counts, values);
  expect_refused("not big-endian, as the header says", "LITTLE", "BIG");
}

TEST_F(Interfile, TakesAGaussiansVanishingTailsForWhatTheyAre) {
  std::vector<float> values(24);
  for (int i = 0; i < 24; ++i) values[i] = std::exp(-0.19F * static_cast<float>(i * i));
  io::write_text(folder / "views.s", io::bytes_of(values));
  EXPECT_EQ(read(plain).counts, values);
}

TEST_F(Interfile, RefusesDataThatNoHeaderAccountsFor) {
  write_counts("views.s", 48);
  expect_refused("2 times what the sizes in the header give", "CW", "CW");
  io::write_text(folder / "second.hs", with("data offset in bytes := 96"));
  EXPECT_EQ(read(plain).counts[0], 1);
  EXPECT_EQ(io::read_scan(folder / "second.hs").counts[0], 25);

  io::write_image(folder / "mu.hv", sample_image());
  write_counts("mu.v", 120);
  expect_image_refused(folder / "mu.hv", "2 times");
}

TEST_F(Interfile, TheStandardCountsAnglesInTheDirectionOfRotation) {
  // The detector lies along (sin t, cos t): 90 is at the patient's left, and 180 at the chest.
  const auto first_angle = [&](const char* direction, const char* lines) {
    const Scan scan = read(replaced(with(lines), ":= CW", direction), io::InterfileConvention::standard);
    return std::fmod(scan.views[0].angle_deg + 720, 360);
  };
  EXPECT_EQ(first_angle(":= CW", ""), 150);
  EXPECT_EQ(first_angle(":= CCW", ""), 210);
  EXPECT_EQ(first_angle(":= CW", "patient rotation := prone"), 330);
  EXPECT_EQ(first_angle(":= CCW", "patient rotation := prone"), 30);
  EXPECT_EQ(first_angle(":= CW", "first projection angle in data set := 90"), 90);
  EXPECT_EQ(first_angle(":= CCW", "first projection angle in data set := 90\npatient rotation := prone"),
            270);
  EXPECT_EQ(first_angle(":= CCW", "acquisition mode := continuous"), 255);
  EXPECT_EQ(read(with("patient rotation := prone")).views[0].angle_deg, 30);  // As STIR reads it.
}

TEST_F(Interfile, KnowsWhoseRowsStartAtTheHead) {
  const auto rows = [&](const std::string& lines) {
    const Scan scan = read(with(lines));
    return std::tuple(scan.counts[0] == 4 ? "head" : std::string("feet"), scan.head_end_known,
                      scan.views[0].angle_deg);
  };
  EXPECT_EQ(rows(""), std::tuple("feet", false, 30));
  EXPECT_EQ(rows("calibration factor:= -1\nmatrix axis label [1] := bin coordinate"),
            std::tuple("head", false, 30));
  EXPECT_EQ(
      rows("!originating system := simind\n;program version := V7.0.1\nenergy window lower level[1] := 126\n"
           ";# Image Orientation := 1 0 0 0 0 -1"),
      std::tuple("head", true, 30));
  EXPECT_EQ(rows(simind), std::tuple("head", true, 150));
  EXPECT_EQ(rows("conversion program := (X)MedCon\npatient orientation := feet_in"),
            std::tuple("head", false, 150));
}

TEST_F(Interfile, AWindowThatStirWroteHasTheRowsOfTheConvertedScan) {
  Scan scan =
      read(with("calibration factor:= -1\nmatrix axis label [1] := bin coordinate\n"
                "energy window lower level [1] := 126\nenergy window upper level [1] := 154"));
  ASSERT_TRUE(io::join_windows(
      scan, read(with("energy window lower level [1] := 108\nenergy window upper level [1] := 126"))));
  EXPECT_TRUE(std::ranges::equal(scan.counts_of(0), scan.counts_of(1)));
}

TEST_F(Interfile, ReadsWhatWasAlreadyCorrected) {
  const auto expect_corrected = [&](const std::string& lines, PriorCorrections expected) {
    EXPECT_TRUE(read(with(lines)).acquisition.corrected == expected) << lines;
  };
  expect_corrected("decay corrected := N\nscatter corrected := N\nmethod of attenuation correction := none",
                   {});
  expect_corrected(";decay corrected := Y", {});
  expect_corrected(simind + ";decay corrected := Y", {.decay = true});
  expect_corrected("decay corrected := Y", {.decay = true});
  expect_corrected("scatter corrected := Y", {.scatter = true});
  expect_corrected("method of attenuation correction := Chang", {.attenuation = true});
  expect_corrected("attenuation correction coefficient/cm := 0.12", {.attenuation = true});
}

TEST_F(Interfile, ReadsSimindsOwnCollimatorInEitherUnit) {
  const std::string sizes =
      ";# Collimator hole diameter := 0.25\n;# Collimator thickness := 4\n;# Intrinsic FWHM for the camera "
      ":= 0.5";
  EXPECT_TRUE(read(with(simind + sizes)).acquisition.collimator_sizes == (CollimatorSizes{0.25, 4, 0.5}));
  EXPECT_TRUE(read(with(replaced(simind, "V8", "V7") + sizes)).acquisition.collimator_sizes ==
              (CollimatorSizes{2.5, 40, 5}));
  EXPECT_FALSE(read(with(simind)).acquisition.collimator_sizes);
}

TEST_F(Interfile, KnowsACameraWithoutParallelHolesByItsName) {
  const std::string spark = "originating system := Cubresa SPARK\n";
  EXPECT_EQ(read(with(spark)).optics.kind, CollimatorKind::pinhole);
  EXPECT_EQ(read(with("collimator := LEUHR Fan Beam")).optics.kind, CollimatorKind::fan);
  EXPECT_EQ(read(with(spark + "collimator type := parallel")).optics.kind, CollimatorKind::parallel);
  expect_refused("diverging", "!END", "collimator := diverging\n!END");
}

TEST_F(Interfile, PassesTheStudysDetailsOnToAnImage) {
  const Scan scan =
      read(with("study date := 2020:01:02\nstudy time := 10:00:00\npatient orientation := feet_in\npatient "
                "rotation := prone\n"
                "energy window lower level [1] := 126\nenergy window upper level [1] := 154\n"
                "isotope gamma halflife (sec) := 7200"));
  EXPECT_EQ(scan.acquisition.start_clock_s, 1'577'959'200);
  EXPECT_EQ(scan.acquisition.patient_position, "FFP");
  EXPECT_EQ(scan.acquisition.half_life_h, 2);
  EXPECT_FALSE(read(with("study date := 0000:00:00\nstudy time := 00:00:00")).acquisition.start_clock_s);

  io::write_image(folder / "image.hv", sample_image(), {.scan = &scan});
  const std::string header = bytes_of(folder / "image.hv");
  for (const char* line : {"lower level [1] := 126\n", "upper level [1] := 154\n",
                           "patient orientation := feet_in\n", "patient rotation := prone\n"}) {
    EXPECT_TRUE(holds(header, line)) << line;
  }
  EXPECT_FALSE(holds(header, "study date"));
  expect_same_image(io::read_image(folder / "image.hv").image, sample_image());
}

TEST_F(Interfile, KeepsEveryDetailOfAScan) {
  io::write_scan(path, detailed_scan());
  const Scan back = io::read_scan(path);
  expect_same_measurement(back, detailed_scan());
  EXPECT_FALSE(back.head_end_known);
}

TEST_F(Interfile, GivesSimindsDensitiesInGramsPerCubicCentimetre) {
  io::write_text(path, with(simind + "process status := reconstructed\n!matrix size [3] := 4\n"
                                     ";# Units of data (ECT) := g/dm3"));
  const io::ImageFile map = io::read_image(path);
  EXPECT_EQ(map.notes.units, "g/cm3");
  EXPECT_FLOAT_EQ(map.image.at(1, 0, 3), 0.002F);
}

TEST_F(Interfile, NeedsItsDataAndOrbitFiles) {
  io::write_text(folder / "ORBIT.COR", "15\n16\n17\n18\n");
  io::write_text(path, with(simind + ";# Non-Uniform Orbit File := orbit.cor"));
  EXPECT_EQ(io::needed_files(path), (std::vector{path, folder / "views.s", folder / "ORBIT.COR"}));
  fs::remove(folder / "views.s");
  EXPECT_EQ(io::needed_files(path), (std::vector{path, folder / "ORBIT.COR"}));
}

TEST_F(Interfile, AssumesThatACamerasSlicesStartAtTheHeadOnceMedconHasLostTheirOrder) {
  SKIP_WITHOUT_PROGRAM("medcon");
  save_dicom(folder / "image.dcm", 2, 2, {1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3}, [](const Builder& out) {
    out.put(DCM_SOPClassUID, "1.2.840.10008.5.1.4.1.1.20");
    out.put(DCM_Modality, "NM");
    out.put(DCM_Manufacturer, "Maker");
    out.put(DCM_ImageType, R"(ORIGINAL\PRIMARY\RECON TOMO\EMISSION)");
    out.put(DCM_NumberOfFrames, "3");
    out.put(DCM_NumberOfSlices, "3");
    out.put(DCM_PixelSpacing, {4, 4});
    out.put(DCM_SliceThickness, "4");
    out.put(DCM_SpacingBetweenSlices, "-4");
  });
  output_of(fmt::format("cd '{}' && medcon -f image.dcm -c intf -o medcon", folder.path().string()));
  const fs::path header = folder / "medcon.h33";
  const io::ImageFile assumed = io::read_image(header);
  EXPECT_EQ(assumed.image.at(0, 0, 2), 1);
  EXPECT_TRUE(assumes(assumed.assumptions, "';# first slice := feet'"));

  io::write_text(header, replaced(bytes_of(header), "!END", ";# first slice := feet\n!END"));
  const io::ImageFile told = io::read_image(header);
  EXPECT_EQ(told.image.at(0, 0, 0), 1);
  EXPECT_TRUE(told.assumptions.empty());
}

}  // namespace
}  // namespace photopeak::test
