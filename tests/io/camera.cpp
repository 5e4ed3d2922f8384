#include "tests/io/camera.hpp"

#include <dcmtk/dcmdata/dcfilefo.h>
#include <dcmtk/dcmdata/dcrleerg.h>
#include <dcmtk/dcmdata/dcuid.h>
#include <dcmtk/dcmjpeg/djencode.h>
#include <dcmtk/dcmjpls/djencode.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace photopeak::test {
namespace {

constexpr double degree = std::numbers::pi / 180;

struct Frame {
  int window, head, rotation, gate, step;
};

std::vector<Frame> frames_of(const Camera& camera) {
  std::vector<Frame> frames;
  for (int window = 0; window < camera.windows; ++window) {
    for (int head = 0; head < std::ssize(camera.heads); ++head) {
      for (int rotation = 0; rotation < std::ssize(camera.rotations); ++rotation) {
        for (int i = 0; i < camera.gates * Camera::steps; ++i) {
          frames.push_back({window, head, rotation, i / Camera::steps, i % Camera::steps});
        }
      }
    }
  }
  if (camera.shuffled) std::ranges::shuffle(frames, std::minstd_rand(1));
  return frames;
}

Vec3 along_row(double angle_deg, const Camera::Head& head) {
  const double sign = head.mirrored ? -1 : 1;
  return {-sign * std::cos(angle_deg * degree), sign * std::sin(angle_deg * degree), 0};
}

double first_row_z_mm(const Camera& camera, const Camera::Head& head) {
  return camera.centre_mm()[2] + head.z_offset_mm - head.row_sign * (Camera::rows - 1) / 2.0 * Camera::row_mm;
}

void expose(const Camera& camera, const Frame& frame, std::vector<std::uint16_t>& pixels) {
  constexpr double sigma_mm = 8;
  const Camera::Head& head = camera.heads[frame.head];
  const Camera::Rotation& rotation = camera.rotations[frame.rotation];
  const Vec3 u =
      along_row(rotation.start_deg + head.lead_deg + rotation.sense * frame.step * Camera::step_deg, head);
  const Vec3 blob = camera.blob_mm();
  const double across = (blob[0] - camera.centre_mm()[0]) * u[0] + (blob[1] - camera.centre_mm()[1]) * u[1];
  const double peak = Camera::counts_in_view(frame.window, frame.gate) * Camera::column_mm * Camera::row_mm /
                      (2 * std::numbers::pi * sigma_mm * sigma_mm);
  for (int row = 0; row < Camera::rows; ++row) {
    for (int column = 0; column < Camera::columns; ++column) {
      const double du =
          (column - (Camera::columns - 1) / 2.0) * Camera::column_mm - head.axis_offset_mm - across;
      const double dz = first_row_z_mm(camera, head) + row * Camera::row_mm * head.row_sign - blob[2];
      pixels.push_back(std::lround(peak * std::exp(-(du * du + dz * dz) / (2 * sigma_mm * sigma_mm))));
    }
  }
}

void add_heads(const Camera& camera, const Builder& out) {
  const Vec3 centre = camera.centre_mm();
  const double half_width = (Camera::columns - 1) / 2.0 * Camera::column_mm;
  for (const Camera::Head& head : camera.heads) {
    const Builder item = out.add(DCM_DetectorInformationSequence);
    const double start = camera.rotations[0].start_deg + head.lead_deg;
    const Vec3 u = along_row(start, head);
    const double z = first_row_z_mm(camera, head);
    item.put(DCM_CollimatorType, "PARA");
    item.put(DCM_CollimatorGridName, "LEHR");
    item.put(DCM_CenterOfRotationOffset, {head.axis_offset_mm});
    item.put(DCM_ImageOrientationPatient, {u[0], u[1], 0, 0, 0, 1.0 * head.row_sign});
    if (camera.siemens) {
      item.put(DCM_ImagePositionPatient, {0, 0, z});
      item.put(DCM_StartAngle, {start});
      item.put(DCM_RadialPosition, {200, 210, 220, 230, 240, 250 + head.lead_deg / 10});
    } else {
      item.put(DCM_ImagePositionPatient, {centre[0] - half_width, centre[1] - half_width, z});
    }
  }
}

void add_vectors(const Camera& camera, const std::vector<Frame>& frames, const Builder& out) {
  const auto vector = [&](const DcmTagKey& tag, int Frame::* index) {
    std::string text;
    for (const Frame& frame : frames) text += fmt::format("{}{}", text.empty() ? "" : "\\", frame.*index + 1);
    out.put(tag, text);
  };
  out.put(DCM_NumberOfFrames, {1.0 * frames.size()});
  out.put(DCM_NumberOfEnergyWindows, {1.0 * camera.windows});
  out.put(DCM_NumberOfDetectors, {1.0 * camera.heads.size()});
  out.put(DCM_NumberOfRotations, {1.0 * camera.rotations.size()});
  out.put(DCM_FrameIncrementPointer, fmt::format("(0054,0010)\\(0054,0020)\\(0054,0050)\\{}(0054,0090)",
                                                 camera.gates > 1 ? "(0054,0070)\\" : ""));
  vector(DCM_EnergyWindowVector, &Frame::window);
  vector(DCM_DetectorVector, &Frame::head);
  vector(DCM_RotationVector, &Frame::rotation);
  vector(DCM_AngularViewVector, &Frame::step);
  if (camera.gates > 1) vector(DCM_TimeSlotVector, &Frame::gate);
}

void add_study(const Builder& out) {
  out.put(DCM_SpecificCharacterSet, "ISO_IR 100");
  out.put(DCM_PatientName, "Fant\xf4me^Blob");
  out.put(DCM_PatientID, "PHANTOM-7");
  out.put(DCM_PatientWeight, "80");
  out.put(DCM_StudyInstanceUID, "1.2.3.20240229.1");
  out.put(DCM_FrameOfReferenceUID, "1.2.3.20240229.2");
  out.put(DCM_AcquisitionDate, "20240229");
  out.put(DCM_AcquisitionTime, "103000");
  const Builder drug = out.add(DCM_RadiopharmaceuticalInformationSequence);
  drug.put(DCM_RadionuclideTotalDose, "7400");
  drug.put(DCM_RadiopharmaceuticalStartDateTime, "20240228090000");
  drug.add_code(DCM_RadionuclideCodeSequence, "447553000", "SCT", "^177^Lutetium");
}

}  // namespace

void Camera::save(const fs::path& path, const Change& change) const {
  const std::vector<Frame> frames = frames_of(*this);
  std::vector<std::uint16_t> pixels;
  for (const Frame& frame : frames) expose(*this, frame, pixels);
  const auto fill = [&](const Builder& out) {
    out.put(DCM_SOPClassUID, UID_NuclearMedicineImageStorage);
    out.put(DCM_Modality, "NM");
    out.put(DCM_ImageType, fmt::format("ORIGINAL\\PRIMARY\\{}TOMO\\EMISSION", gates > 1 ? "GATED " : ""));
    out.put(DCM_Manufacturer, siemens ? "SIEMENS NM" : "GE MEDICAL SYSTEMS");
    out.put(DCM_PixelSpacing, {row_mm, column_mm});
    add_study(out);
    add_vectors(*this, frames, out);
    add_heads(*this, out);
    for (int window = 0; window < windows; ++window) {
      const Builder range = out.add(DCM_EnergyWindowInformationSequence).add(DCM_EnergyWindowRangeSequence);
      range.put(DCM_EnergyWindowLowerLimit, {100.0 + 50 * window});
      range.put(DCM_EnergyWindowUpperLimit, {120.0 + 50 * window});
    }
    for (const Rotation& rotation : rotations) {
      const Builder item = out.add(DCM_RotationInformationSequence);
      item.put(DCM_StartAngle, {rotation.start_deg});
      item.put(DCM_AngularStep, {step_deg});
      item.put(DCM_ScanArc, {step_deg * steps});
      item.put(DCM_NumberOfFramesInRotation, {steps});
      item.put(DCM_RotationDirection, rotation.sense > 0 ? "CC" : "CW");
      item.put(DCM_ActualFrameDuration, "15000");
      item.put(DCM_TableHeight, {table_height_mm});
      if (!siemens) item.put(DCM_RadialPosition, "250");
    }
    if (change) change(out);
  };
  save_dicom(path, columns, rows, pixels, fill, syntax);
}

Builder item_of(const Builder& parent, const DcmTagKey& sequence, int index) {
  return Builder(parent.view().item(sequence, index).get());
}

void remove(const Builder& item, const DcmTagKey& tag) {
  ASSERT_TRUE(item.view().get()->findAndDeleteElement(tag).good());
}

void save_dicom(const fs::path& path, int columns, int rows, const std::vector<std::uint16_t>& pixels,
                const Change& fill, E_TransferSyntax syntax) {
  io::dicom::prepare_library();
  DcmRLEEncoderRegistration::registerCodecs();
  DJEncoderRegistration::registerCodecs();
  DJLSEncoderRegistration::registerCodecs();
  DcmFileFormat file;
  DcmDataset& root = *file.getDataset();
  const Builder out(&root);
  out.put(DCM_SOPInstanceUID, io::dicom::new_uid());
  out.put(DCM_Columns, {1.0 * columns});
  out.put(DCM_Rows, {1.0 * rows});
  out.put(DCM_SamplesPerPixel, "1");
  out.put(DCM_PhotometricInterpretation, "MONOCHROME2");
  out.put(DCM_BitsAllocated, "16");
  out.put(DCM_BitsStored, "16");
  out.put(DCM_HighBit, "15");
  out.put(DCM_PixelRepresentation, "0");
  root.putAndInsertUint16Array(DCM_PixelData, pixels.data(), pixels.size());
  fill(out);
  ASSERT_TRUE(root.chooseRepresentation(syntax, nullptr).good());
  fs::create_directories(path.parent_path());
  ASSERT_TRUE(file.saveFile(path.c_str(), syntax, EET_ExplicitLength).good());
}

void save_ct_slice(const fs::path& path, int columns, const std::vector<std::uint16_t>& pixels,
                   std::array<double, 2> spacing_mm, const Vec3& corner_mm, const Change& change) {
  save_dicom(path, columns, static_cast<int>(pixels.size()) / columns, pixels, [&](const Builder& out) {
    out.put(DCM_SOPClassUID, UID_CTImageStorage);
    out.put(DCM_Modality, "CT");
    out.put(DCM_SeriesInstanceUID, "1.2.3.4");
    out.put(DCM_FrameOfReferenceUID, "1.2.3.20240229.2");
    out.put(DCM_KVP, "110");
    out.put(DCM_PixelSpacing, {spacing_mm[0], spacing_mm[1]});
    out.put(DCM_ImagePositionPatient, {corner_mm[0], corner_mm[1], corner_mm[2]});
    out.put(DCM_ImageOrientationPatient, {1, 0, 0, 0, 1, 0});
    out.put(DCM_RescaleIntercept, "-1024");
    out.put(DCM_RescaleSlope, "1");
    if (change) change(out);
  });
}

void expect_blob_at(const Scan& scan, const Vec3& blob_mm) {
  const Detector& detector = scan.detector;
  const int views = static_cast<int>(scan.views.size());
  for (int frame = 0; frame < std::ssize(scan.windows) * scan.gates * views; ++frame) {
    double sum = 0;
    double across = 0;
    double along = 0;
    const float* pixel = &scan.counts[frame * detector.pixels()];
    for (int row = 0; row < detector.rows; ++row) {
      for (int column = 0; column < detector.columns; ++column, ++pixel) {
        sum += *pixel;
        across += *pixel * (column - (detector.columns - 1) / 2.0) * detector.column_spacing_mm;
        along += *pixel * (row - (detector.rows - 1) / 2.0) * detector.row_spacing_mm;
      }
    }
    const View& view = scan.views[frame % views];
    const double t = view.angle_deg * degree;
    const Vec3 offset{blob_mm[0] - scan.centre_mm[0], blob_mm[1] - scan.centre_mm[1],
                      blob_mm[2] - scan.centre_mm[2]};
    ASSERT_NEAR(sum, Camera::counts_in_view(frame / views / scan.gates, frame / views % scan.gates), 30)
        << frame;
    ASSERT_NEAR(across / sum, -offset[0] * std::cos(t) + offset[1] * std::sin(t) + view.lateral_shift_mm,
                0.02)
        << frame;
    ASSERT_NEAR(along / sum, offset[2] + view.axial_shift_mm, 0.02) << frame;
  }
}

}  // namespace photopeak::test
