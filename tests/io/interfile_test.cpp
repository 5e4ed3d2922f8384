#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/output.hpp"
#include "tests/io/camera.hpp"
#include "tests/io/interfile_fixture.hpp"

namespace photopeak::test {
namespace {

using io::InterfileConvention;

TEST_F(Interfile, SaysWhichConventionItAssumed) {
  const Scan stir = read(plain);
  EXPECT_EQ(stir.detector, (Detector{3, 2, 4, 5}));
  EXPECT_EQ(std::tuple(stir.views[1].angle_deg, stir.views[1].radius_mm, stir.counts[0]),
            std::tuple(-60.0, 150.0, 1.0F));
  EXPECT_TRUE(assumes(stir.assumptions, "'stir'"));

  const std::string complete = replaced(plain, "radius", "!total number of images := 4\nradius");
  const Scan standard = read(complete);
  EXPECT_EQ(std::tuple(standard.views[1].angle_deg, standard.counts[0]), std::tuple(60.0, 4.0F));
  EXPECT_TRUE(assumes(standard.assumptions, "'standard'"));

  const Scan told = read(complete, InterfileConvention::stir);
  expect_same_measurement(told, stir);
  EXPECT_TRUE(told.assumptions.empty());
}

TEST_F(Interfile, ReadsAHeaderHoweverItWasSaved) {
  const Scan clean = read(plain);
  std::string upper = plain;
  std::ranges::transform(upper, upper.begin(), [](unsigned char c) { return std::toupper(c); });
  for (const std::string& header :
       {upper, replaced(plain, "\n", "\r\n"), replaced(plain, "\n", "\r"), replaced(plain, "\n", "\n\n  \t"),
        "\xef\xbb\xbf" + plain, "; A title\n" + plain, plain + std::string("\x1a\0\0junk := 1", 12),
        replaced(plain, "start angle := 30",
                 ";start angle := 45\n;# matrix size [1] := 9\nStart_Angle:=+3e1 ; was := 9"),
        replaced(plain, "radius := 150", "Radii := {150, 150,\\\n 150, 150}"),
        replaced(plain, "radius := 150", "orbit := circular\nradius := 150,150,150,150"),
        replaced(plain, "radius := 150", "radius : = \"150\"\nNote: checked on Monday"),
        replaced(plain, "radius", std::string("rad\0ius", 7)),
        replaced(plain, "views.s", R"(C:\Exports\VIEWS.S)"),
        replaced(plain, "views.s", "/data/old/views.s")}) {
    SCOPED_TRACE(header);
    expect_same_measurement(read(header), clean);
  }
}

TEST_F(Interfile, DefaultsToBigEndianAndCountsOffsetsInBlocks) {
  std::string data(2048, '\x7f');
  for (char i = 1; i <= 24; ++i) data += {'\0', i};
  const Scan floats = read(plain);
  io::write_text(folder / "views.s", data);
  const std::string header =
      replaced(plain, "imagedata byte order := LITTLEENDIAN", "data starting block := 1");
  expect_same_measurement(
      read(replaced(replaced(header, "float", "signed integer"), "pixel := 4", "pixel := 2")), floats);
}

TEST_F(Interfile, KeepsEveryHeadAndWindow) {
  write_counts("views.s", 96);
  const Scan scan = read(replaced(plain, "!END",
                                  "number of energy windows := 2\nenergy window lower level [2] := 100\n"
                                  "energy window upper level [2] := 120\n!number of projections := 4\n"
                                  "!direction of rotation := CCW\nstart angle := 125\nradius := 170\n"
                                  "number of detector heads := 2\n!END"));
  ASSERT_EQ(scan.views.size(), 8U);
  EXPECT_EQ(std::tuple(scan.views[5].angle_deg, scan.views[5].radius_mm, scan.views[5].head),
            std::tuple(215.0, 170.0, 1));
  EXPECT_EQ(scan.windows.at(1).ranges.at(0).upper_kev, 120);
  EXPECT_EQ(scan.counts_of(1)[0], 49);
}

TEST_F(Interfile, KnowsSimindsUnitsAndJoinsItsWindows) {
  const auto simind = [&](const char* version, int lower_kev) {
    return read(replaced(plain, "radius := 150",
                         fmt::format("!originating system := simind\nprogram version := {}\nRadius := 15\n"
                                     ";energy window lower level := {}\n;energy window upper level := {}",
                                     version, lower_kev, lower_kev + 20)));
  };
  EXPECT_EQ(simind("V8.0", 130).views[0].radius_mm, 15);
  Scan scan = simind("V7.0", 130);
  EXPECT_EQ(scan.views[0].radius_mm, 150);
  EXPECT_FALSE(io::join_windows(scan, simind("V7.0", 130)));
  EXPECT_FALSE(io::join_windows(scan, simind("V8.0", 110)));
  EXPECT_TRUE(io::join_windows(scan, simind("V7.0", 110)));
  EXPECT_EQ(scan.windows.at(1).ranges.at(0).lower_kev, 110);
  EXPECT_EQ(scan.counts.size(), 48U);
}

TEST_F(Interfile, SeesWhatMedconMakesOfADicomScan) {
  SKIP_WITHOUT_PROGRAM("medcon");
  const auto convert = [&](const Camera& camera, const Change& change = {}) {
    camera.save(folder / "scan.dcm", change);
    output_of(fmt::format("cd '{}' && medcon -w -f scan.dcm -c intf -o medcon", folder.path().string()));
    return folder / "medcon.h33";
  };
  for (const double start : {0.0, 37.0, 90.0, 180.0, 251.9, 270.0}) {
    for (const int sign : {1, -1}) {
      SCOPED_TRACE(fmt::format("from {} in the sense {}", start, sign));
      const Camera camera{.heads = {{.axis_offset_mm = 4}}, .rotations = {{start, sign}}, .windows = 2};
      expect_blob_at(io::read_scan(convert(camera)), {31, -18, 11});
    }
  }
  for (const char* position : {"HFS", "FFS", "HFP", "FFP"}) {
    SCOPED_TRACE(position);
    const Scan scan =
        io::read_scan(convert({}, [&](const Builder& out) { out.put(DCM_PatientPosition, position); }));
    expect_blob_at(scan, {31, -18, 11});
    EXPECT_FALSE(scan.head_end_known);
  }
  const Scan moving =
      io::read_scan(convert({}, [](const Builder& out) { out.put(DCM_TypeOfDetectorMotion, "CONTINUOUS"); }));
  EXPECT_NEAR(moving.views[0].angle_deg, 37 + Camera::step_deg / 2, 1e-3);
  const Scan dual = io::read_scan(convert({.siemens = true, .heads = {{}, {180}}}));
  EXPECT_EQ(dual.views.size(), 12U);
  expect_blob_at(dual, {31, -18, 11});
  expect_scan_refused(convert({.siemens = true, .heads = {{}, {120}, {240}}}), "no start angle");
}

TEST_F(Interfile, ReadsBackWhatItWritesAndSaysWhatItLeftOut) {
  Scan scan = sample_scan();
  scan.windows[0].name = "peak\n!END OF INTERFILE :=";
  const std::vector<std::string> left_out = io::write_scan(path, scan);
  scan.windows[0].name = "peak?!END OF INTERFILE :=";
  expect_same_measurement(io::read_scan(path), scan);
  EXPECT_TRUE(assumes(left_out, "mu map"));
}

TEST_F(Interfile, WritesNothingThatItCannotHold) {
  const auto expect_unwritten = [&](std::string_view words, void (*change)(Scan&)) {
    Scan scan = sample_scan();
    change(scan);
    expect_refusal(path, words, [&] { io::write_scan(path, scan); });
    EXPECT_FALSE(fs::exists(path));
  };
  expect_unwritten("uneven", [](Scan& scan) { scan.views[2].angle_deg += 0.1; });
  expect_unwritten("shift", [](Scan& scan) { scan.views[2].lateral_shift_mm = 1; });
  expect_unwritten("axial", [](Scan& scan) { scan.views[2].axial_shift_mm = 1; });
  expect_unwritten("ranges", [](Scan& scan) { scan.windows[0].ranges.push_back({200, 220}); });
}

TEST_F(Interfile, RefusesWhatIsWrongOrAmbiguous) {
  expect_refused("absent.s", "views.s", "absent.s");
  expect_refused("not in the header's folder", "views.s", "../../bin/sh");
  expect_refused("truncated", "projections := 4", "projections := 5");
  expect_refused("too large", "[1] := 3", "[1] := 99999");
  expect_refused("not one number", "[2] := 5", "[2] := 5,5");
  expect_refused("not a number", "angle := 30", "angle := thirty");
  expect_refused("2 radii for 4 views", "150", "{150, 160}");
  expect_refused("'radius = 150', which lacks ':='", "radius :=", "radius =");
  expect_refused("'start angle: 30', which lacks ':='", "angle :=", "angle:");
  expect_refused("number format", "float", "ASCII");
  expect_refused("byte order", "LITTLEENDIAN", "middle");
  expect_refused("not big-endian", "byte order", "bite order");
  expect_refused("direction", "CW", "");
  expect_refused("extent", "360", "0");
  expect_refused("counts 8 images", "radius", "total number of images := 8\nradius");
  expect_refused("repeats keys", "radius", "number of detector heads := 1\nstart angle := 50\nradius");
  write_counts("views.s", 1000);
  expect_refused("sizes in the header", "CW", "CW");
}

TEST(RealInterfile, StirsScansAndImagesAreRead) {
  SKIP_WITHOUT(outside_data("stir-torso"));
  const Scan scan = io::read_scan(outside_data("stir-torso/counts.hs"));
  EXPECT_EQ(std::tuple(scan.views.at(1).angle_deg, scan.views[1].radius_mm), std::tuple(177.0, 200.2));
  EXPECT_NEAR(std::accumulate(scan.counts.begin(), scan.counts.end(), 0.0), 6e6, 1e4);
  const io::ImageFile mu = io::read_image(outside_data("stir-torso/mu.hv"));
  EXPECT_FALSE(mu.placed);
  EXPECT_EQ(mu.image.grid, Grid::centred({128, 128, 48}, {4.42, 4.42, 4.42}));

  const ScratchFolder folder;
  io::write_image(folder / "mu.hv", mu.image);
  EXPECT_TRUE(bytes_of(folder / "mu.v") == bytes_of(outside_data("stir-torso/mu.v")));
}

TEST(RealInterfile, HeadersFromOtherSitesAreRead) {
  SKIP_WITHOUT(outside_data("interfile-headers"));
  const ScratchFolder folder;
  fs::copy(outside_data("interfile-headers"), folder.path());
  const auto read = [&](const char* header, const char* data, std::size_t values) {
    io::write_text(folder / data, "");
    fs::resize_file(folder / data, 4 * values);
    return io::read_scan(folder / header, {.needs_counts = false});
  };
  const Scan simind = read("nema1.h00", "nema1.a00", 128 * 128 * 64);
  EXPECT_DOUBLE_EQ(simind.views.at(0).radius_mm, 147.28);
  EXPECT_EQ(simind.views.at(16).angle_deg, 270);
  EXPECT_EQ(simind.windows.at(0).ranges.at(0).lower_kev, 129.5);
  EXPECT_EQ(simind.acquisition.collimator, "gi-lehr");
  EXPECT_TRUE(simind.acquisition.collimator_sizes == (CollimatorSizes{1.212, 32.8, 3.6, 0.12, {}, 9.525}));
  EXPECT_TRUE(simind.acquisition.corrected.decay);
  const Scan lutetium =
      read("EARL_NEMA_128_EM_en_1_Lu177_EM.hdr", "EARL_NEMA_128_tomo_em.s", 128 * 128 * 120);
  EXPECT_TRUE(lutetium.views[0].rows_reversed && !lutetium.head_end_known);
  EXPECT_EQ(lutetium.views.at(7).radius_mm, 88);
  EXPECT_EQ(lutetium.windows.at(0).ranges.at(0).upper_kev, 229.24);
  const Scan technetium = read("earl_tc99m_em_en_1_Tc99m_EM.hdr", "earl_tc99m_em.s", 256 * 256 * 120);
  EXPECT_EQ(std::tuple(technetium.views.at(0).angle_deg, technetium.views[0].duration_s),
            std::tuple(180.75, 30.0));
}

}  // namespace
}  // namespace photopeak::test
