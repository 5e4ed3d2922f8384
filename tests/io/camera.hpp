#pragma once

#include <dcmtk/dcmdata/dcxfer.h>

#include <functional>

#include "io/dicom/builder.hpp"
#include "tests/io/samples.hpp"

namespace photopeak::test {

using io::dicom::Builder;
using Change = std::function<void(const Builder&)>;

/// A gamma camera that looks at one Gaussian blob and exports DICOM NM as GE or Siemens would.
struct Camera {
  struct Head {
    double lead_deg = 0;
    bool mirrored = false;
    double axis_offset_mm = 0;
    int row_sign = -1;
    double z_offset_mm = 0;
  };
  struct Rotation {
    double start_deg = 37;
    int sense = 1;
  };

  static constexpr int columns = 32, rows = 24, steps = 6;
  static constexpr double column_mm = 6, row_mm = 5, step_deg = 30, table_height_mm = 150;

  bool siemens = false;
  std::vector<Head> heads{{}};
  std::vector<Rotation> rotations{{}};
  int windows = 1;
  int gates = 1;
  bool shuffled = false;  ///< Whether the frames are stored in no order.
  E_TransferSyntax syntax = EXS_LittleEndianExplicit;

  [[nodiscard]] Vec3 centre_mm() const {
    return siemens ? Vec3{0, -table_height_mm, -400} : Vec3{7, -12, 90};
  }
  [[nodiscard]] Vec3 blob_mm() const {
    return {centre_mm()[0] + 31, centre_mm()[1] - 18, centre_mm()[2] + 11};
  }
  static double counts_in_view(int window, int gate) { return 20'000.0 * (1 + window) + 5000.0 * gate; }

  void save(const fs::path& path, const Change& change = {}) const;
};

/// An item of a sequence that exists.
Builder item_of(const Builder& parent, const DcmTagKey& sequence, int index = 0);
void remove(const Builder& item, const DcmTagKey& tag);

/// Saves what `fill` builds, with `pixels` as 16-bit pixel data.
void save_dicom(const fs::path& path, int columns, int rows, const std::vector<std::uint16_t>& pixels,
                const Change& fill, E_TransferSyntax syntax = EXS_LittleEndianExplicit);

/// An axial slice at 110 kVp, of series 1.2.3.4 in the camera's frame of reference. `pixels` are HU + 1024.
/// `spacing_mm` is between rows, then between columns.
void save_ct_slice(const fs::path& path, int columns, const std::vector<std::uint16_t>& pixels,
                   std::array<double, 2> spacing_mm, const Vec3& corner_mm, const Change& change = {});

/// Expects that every frame shows a blob at `blob_mm`, by the conventions of `Scan`, with the camera's
/// counts.
void expect_blob_at(const Scan& scan, const Vec3& blob_mm);

}  // namespace photopeak::test
