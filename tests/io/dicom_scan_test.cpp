#include <dcmtk/dcmdata/dcitem.h>

#include <cmath>
#include <numeric>

#include "io/dicom/acquisition.hpp"
#include "io/output.hpp"
#include "tests/io/dicom_scan_fixture.hpp"

namespace photopeak::test {
namespace {

TEST_F(DicomScan, FollowsBothSensesFromAnyStart) {
  for (const int sense : {1, -1}) {
    for (const double start : {0.16, 251.9, 397.0}) {
      const Scan scan = expect_blob({.rotations = {{start, sense}}});
      EXPECT_DOUBLE_EQ(scan.views[1].angle_deg, start + 30 * sense);
      EXPECT_EQ(scan.centre_mm, (Vec3{7, -12, 90}));
      EXPECT_TRUE(scan.assumptions.empty());
    }
  }
  expect_blob({}, [](const Builder& out) { rotation(out).put(DCM_RotationDirection, "CCW"); });
  expect_blob({}, [](const Builder& out) { remove(rotation(out), DCM_AngularStep); });
}

TEST_F(DicomScan, GivesEachHeadItsOwnOrientationOffsetsAndOrbit) {
  dual.heads = {{0, false, 8}, {-90, true, -5, 1, 3}};
  const Scan scan = expect_blob(dual);
  EXPECT_EQ(scan.centre_mm, (Vec3{0, -150, -400}));
  const View& last = scan.views.back();
  EXPECT_EQ(scan.views[5].radius_mm, 250);
  EXPECT_EQ(last.radius_mm, 241);
  EXPECT_EQ(std::tuple(last.head, last.stop, last.start_s, last.duration_s), std::tuple(1, 5, 75.0, 15.0));
  EXPECT_TRUE(last.columns_reversed && !last.rows_reversed);
}

TEST_F(DicomScan, AppliesNoOffsetThatIsAlreadyCorrected) {
  expect_blob(dual, [](const Builder& out) {
    head(out).put(DCM_CenterOfRotationOffset, "8");
    out.put(DCM_CorrectedImage, "UNIF\\COR");
  });
}

TEST_F(DicomScan, FindsHeadsWithoutStartAnglesFromTheirOrientations) {
  EXPECT_TRUE(assumes(expect_blob({.heads = {{}, {120}, {240}}}).assumptions, "120 degrees"));
  expect_refused("head 2", {}, {.heads = {{}, {180, true}}});
}

TEST_F(DicomScan, IndexesFramesByTheirVectors) {
  dual.rotations = {{10, 1}, {175, -1}};
  dual.windows = 3;
  dual.gates = 2;
  EXPECT_EQ(expect_blob(dual).views[6].start_s, 90);
  dual.shuffled = true;
  const Scan scan = expect_blob(dual);
  EXPECT_EQ(scan.gates, 2);
  ASSERT_EQ(scan.windows.size(), 3U);
  EXPECT_EQ(scan.windows[2].ranges.at(0).lower_kev, 200);
}

TEST_F(DicomScan, AddsTheBeatsOfAllLengths) {
  const Scan scan = read({.gates = 2}, [](const Builder& out) {
    out.put(DCM_RRIntervalVector, {1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2});
    out.put(DCM_TimeSlotVector, {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1});
  });
  EXPECT_NEAR(std::accumulate(scan.counts.begin(), scan.counts.end(), 0.0), 6 * 45'000, 200);
}

TEST_F(DicomScan, ReadsEveryLosslessTransferSyntax) {
  const Scan plain = read(dual);
  for (const E_TransferSyntax syntax :
       {EXS_LittleEndianImplicit, EXS_BigEndianExplicit, EXS_DeflatedLittleEndianExplicit, EXS_RLELossless,
        EXS_JPEGProcess14SV1, EXS_JPEGLSLossless}) {
    SCOPED_TRACE(DcmXfer(syntax).getXferName());
    dual.syntax = syntax;
    expect_same_measurement(read(dual), plain);
    fs::resize_file(path, fs::file_size(path) - 200);
    expect_scan_refused(path, "truncated");
  }
}

TEST_F(DicomScan, AppliesSlopes) {
  const Scan plain = read({});
  const float most = std::ranges::max(plain.counts);
  EXPECT_EQ(std::ranges::max(read({}, [](const Builder& out) { out.put(DCM_RescaleSlope, "0.5"); }).counts),
            most / 2);
  const auto mapped = [](const Builder& out) {
    out.put(DCM_RescaleSlope, "4");
    out.add(DCM_RealWorldValueMappingSequence).put(DCM_RealWorldValueSlope, "4");
  };
  EXPECT_EQ(std::ranges::max(read({}, mapped).counts), 4 * most);
}

TEST_F(DicomScan, KnowsThatGeStoresTwoHeadsAsOneAndItsOrbitApart) {
  for (const E_TransferSyntax syntax : {EXS_LittleEndianExplicit, EXS_LittleEndianImplicit}) {
    const Scan scan = expect_blob({.syntax = syntax}, [](const Builder& out) {
      out.put({0x0055, 0x0010}, "GEMS_GENIE_1");
      DcmItem* item = nullptr;
      out.view().get()->findOrCreateSequenceItem(DcmTag(0x0055, 0x1022, EVR_SQ), item);
      Builder(item).put({0x0013, 0x0010}, "GEMS_GENIE_1");
      item->putAndInsertString(DcmTag(0x0013, 0x101e, EVR_FD),
                               R"(9\9\0\9\9\-10\9\9\-20\9\9\-30\9\9\-40\9\9\-50)");
    });
    const View& view = scan.views[4];
    EXPECT_EQ(std::tuple(view.radius_mm, view.head, view.stop, view.start_s), std::tuple(210.0, 1, 1, 15.0));
  }
}

TEST_F(DicomScan, MovesASiemensScanIntoItsCtsCoordinates) {
  // A turn with cosine 0.96 and sine 0.28 from x towards y, then a shift.
  const Vec3 blob = dual.blob_mm();
  const Vec3 in_ct{0.96 * blob[0] - 0.28 * blob[1] + 3, 0.28 * blob[0] + 0.96 * blob[1] - 4, blob[2] + 5};
  for (const E_TransferSyntax syntax : {EXS_LittleEndianExplicit, EXS_LittleEndianImplicit}) {
    for (const DcmEVR type : {EVR_FD, EVR_FL}) {
      dual.syntax = syntax;
      const auto registered = [=](const Builder& out) {
        out.put({0x0043, 0x0011}, "SIEMENS MED NM");
        out.view().get()->putAndInsertString(DcmTag(0x0043, 0x1102, type),
                                             R"(0.96\-0.28\0\3\0.28\0.96\0\-4\0\0\1\5\0\0\0\1)");
      };
      expect_blob_at(read(dual, registered), in_ct);
    }
  }
}

TEST_F(DicomScan, PlacesAnotherVendorsScanByItsFirstPixel) {
  // At 180 degrees the head is above the chest and its rows run along +x.
  for (const double y : {-12.0, -262.0}) {
    const Scan scan = expect_blob({.rotations = {{180, 1}}}, [=](const Builder& out) {
      out.put(DCM_Manufacturer, "Another");
      head(out).put(DCM_ImagePositionPatient, {7 - 93, y, 90 + 57.5});
    });
    EXPECT_NEAR(scan.centre_mm[1], -12, 1e-9);
    EXPECT_TRUE(assumes(scan.assumptions, "untried"));
  }
}

TEST_F(DicomScan, DoesWithoutAPositionOrARadius) {
  const Scan scan = read({}, [](const Builder& out) {
    head(out).put(DCM_ImagePositionPatient, "");
    remove(rotation(out), DCM_RadialPosition);
  });
  EXPECT_FALSE(scan.placed);
  EXPECT_EQ(scan.views[0].radius_mm, 0);
  expect_blob_at(scan, {31, -18, 11});
}

TEST_F(DicomScan, ReadsTheDoseAndTimesButGuessesNoDay) {
  const Acquisition acquisition = read({}).acquisition;
  EXPECT_EQ(std::tuple(acquisition.nuclide, acquisition.collimator), std::tuple("^177^Lutetium", "LEHR"));
  EXPECT_EQ(std::tuple(acquisition.dose_mbq, acquisition.weight_kg), std::tuple(7400.0, 80.0));
  EXPECT_EQ(acquisition.hours_after_injection, 25.5);
  EXPECT_EQ(acquisition.start_clock_s, 1709202600.0);  // date -ud '2024-02-29 10:30' +%s

  const auto hours_from_time_of_day = [&](const char* nuclide) {
    const auto undated = [=](const Builder& out) {
      remove(drug(out), DCM_RadiopharmaceuticalStartDateTime);
      drug(out).put(DCM_RadiopharmaceuticalStartTime, "0900");
      item_of(drug(out), DCM_RadionuclideCodeSequence).put(DCM_CodeMeaning, nuclide);
    };
    return read({}, undated).acquisition.hours_after_injection;
  };
  EXPECT_EQ(hours_from_time_of_day("^177^Lutetium"), std::nullopt);
  EXPECT_EQ(hours_from_time_of_day("^99m^Technetium"), 1.5);
  EXPECT_EQ(io::dicom::parse_date_time("20230229103000"), std::nullopt);
  EXPECT_EQ(io::dicom::parse_date_time("20240229103000.5+0100"), 1709202600.5);
}

TEST_F(DicomScan, LeavesNoNameOrDateInOtherFormats) {
  const Scan scan = read({});
  for (const char* name : {"scan.h5", "scan.hs"}) {
    io::write_scan(folder / name, scan);
    for (const char* secret : {"Blob", "PHANTOM", "2024022", "17092026"}) {
      EXPECT_FALSE(holds(bytes_of(folder / name), secret)) << name << ' ' << secret;
    }
    EXPECT_EQ(io::read_scan(folder / name).acquisition.start_clock_s, std::nullopt);
  }
}

TEST_F(DicomScan, RefusesWhatItCannotReconstruct) {
  const auto with = [](const DcmTagKey& tag, const char* value) {
    return [=](const Builder& out) { out.put(tag, value); };
  };
  expect_refused("reconstructed", with(DCM_ImageType, R"(ORIGINAL\PRIMARY\RECON TOMO\EMISSION)"));
  expect_refused("planar", with(DCM_ImageType, R"(ORIGINAL\PRIMARY\STATIC\EMISSION)"));
  expect_refused("5 frames", with(DCM_NumberOfFrames, "5"));
  expect_refused("frame 3 from an earlier", with(DCM_AngularViewVector, R"(1\2\2\4\5\6)"));
  expect_refused("need 12", with(DCM_EnergyWindowVector, R"(1\1\1\1\1\2)"));
  expect_refused("outside 1 to", with(DCM_DetectorVector, R"(0\0\0\0\0\0)"));
  expect_refused("spacing", with(DCM_PixelSpacing, R"(0\0)"));
  expect_refused("too large", with(DCM_Columns, "65535"));
  expect_refused("pixel data", with(DCM_Columns, "4096"));
  expect_refused("negative", with(DCM_RescaleIntercept, "-1"));
  expect_refused("slant-hole", [](const Builder& out) { head(out).put(DCM_CollimatorType, "SLNT"); });
  expect_refused("radial positions",
                 [](const Builder& out) { head(out).put(DCM_RadialPosition, {1, 2, 3}); });
  expect_refused("direction", [](const Builder& out) { rotation(out).put(DCM_RotationDirection, ""); });
  expect_refused("angular step", [](const Builder& out) {
    rotation(out).put(DCM_AngularStep, "0");
    rotation(out).put(DCM_ScanArc, "0");
  });
  const auto two_beds = [](const Builder& out) {
    for (const int i : {0, 1}) rotation(out, i).put(DCM_TableTraverse, {400.0 * i});
  };
  expect_refused("moves the table", two_beds, {.rotations = {{}, {}}});
  io::write_text(path, "");
  expect_scan_refused(path, "empty");
  expect_scan_refused(folder / "absent", "No such file");
  expect_scan_refused(folder.path(), "folder");
}

TEST(MeasuredDicomScan, AgreesWithItsHeadersOwnTotal) {
  const fs::path path = outside_data("ge670-lu177/projections.dcm");
  SKIP_WITHOUT(path);
  const Scan scan = io::read_scan(path);
  EXPECT_EQ(std::accumulate(scan.counts.begin(), scan.counts.end(), 0.0), 12'190'080);
  EXPECT_EQ(scan.windows.at(1).ranges.at(0).upper_kev, 228.8);
  EXPECT_DOUBLE_EQ(scan.views.at(1).angle_deg, 0.16 - 6);
  EXPECT_EQ(scan.views[1].radius_mm, 254.8);
  EXPECT_NEAR(scan.centre_mm[2], -177, 1e-3);
  EXPECT_EQ(scan.acquisition.collimator, "MEGP");
  EXPECT_EQ(scan.acquisition.dose_mbq, std::nullopt);
}

TEST_F(DicomScan, TakesAFanOrAConeFromEveryHead) {
  const auto focused = [](const char* first, const char* second, const char* second_mm) {
    return [=](const Builder& out) {
      head(out).put(DCM_CollimatorType, first);
      head(out).put(DCM_FocalDistance, "445");
      head(out, 1).put(DCM_CollimatorType, second);
      head(out, 1).put(DCM_FocalDistance, second_mm);
    };
  };
  EXPECT_TRUE(read(dual, focused("FANB", "FANB", "447")).optics == (Optics{CollimatorKind::fan, 445}));
  EXPECT_TRUE(read(dual, focused("CONE", "CONE", "445")).optics == (Optics{CollimatorKind::cone, 445}));
  EXPECT_TRUE(read(dual, focused("PARA", "PARA", "0")).optics == Optics{});
  expect_refused("different collimators", focused("FANB", "PARA", "0"), dual);
  expect_refused("different collimators", focused("FANB", "FANB", "650"), dual);
}

}  // namespace
}  // namespace photopeak::test
