#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "recon/core/custom_model.hpp"
#include "recon/core/detector.hpp"
#include "recon/core/image.hpp"
#include "recon/core/optics.hpp"
#include "recon/core/response.hpp"

namespace photopeak {

/// One position of one head.
struct View {
  double angle_deg = 0;  ///< 0 is behind the back; counter-clockwise increases it. See `Detector`.
  double radius_mm = 0;  ///< From the axis to the collimator's face; 0 when unknown.
  /// How far the picture of `Scan::centre_mm` lies from the detector's middle, towards higher columns and
  /// rows.
  double lateral_shift_mm = 0;
  double axial_shift_mm = 0;
  double duration_s = 0;  ///< 0 when unknown.
  double start_s = 0;     ///< After the first view began. Heads that acquire together share it.
  int head = 0;
  int stop = 0;  ///< Counts the gantry's positions in time order. Heads that acquire together share it.
  /// Whether the reader reversed the file's columns or rows, for talking to users about the file's pixels.
  bool columns_reversed = false;
  bool rows_reversed = false;
};

struct EnergyRange {
  double lower_kev = 0;
  double upper_kev = 0;
};

struct EnergyWindow {
  std::string name;
  std::vector<EnergyRange> ranges;  ///< Empty when unknown.
};

/// A collimator of many holes and its detector, where a header gives their sizes.
struct CollimatorSizes {
  double hole_mm = 0;
  double length_mm = 0;
  std::optional<double> intrinsic_fwhm_mm;
  std::optional<double> septa_mm;             ///< Without it the septa are opaque.
  std::optional<double> energy_fwhm_percent;  ///< At 140.5 keV.
  std::optional<double> crystal_mm;

  bool operator==(const CollimatorSizes&) const = default;
};

/// What the camera, or the program that wrote the file, has already done to the counts.
struct PriorCorrections {
  bool scatter = false;
  bool attenuation = false;
  bool decay = false;  ///< Every view is scaled to the activity at the start of the first.

  bool operator==(const PriorCorrections&) const = default;
};

/// What the header says of the acquisition. Whatever it leaves out is empty.
struct Acquisition {
  std::string manufacturer;
  std::string camera;
  std::string collimator;
  std::optional<CollimatorSizes> collimator_sizes;  ///< These overrule what the name stands for.
  std::string nuclide;
  std::string patient_position;  ///< As DICOM has it, such as "HFS". The views are already in LPS.
  PriorCorrections corrected;
  std::string frame_of_reference;  ///< A digest of the UID, since UIDs often hold a date.
  std::optional<double> dose_mbq;
  std::optional<double> weight_kg;
  std::optional<double> hours_after_injection;  ///< When the first view began.
  std::optional<double> half_life_h;            ///< For a nuclide that the table lacks.
  /// When the first view began, in seconds from 1970 by the scanner's clock. Only DICOM output may hold it.
  std::optional<double> start_clock_s;
  double utc_offset_s = 0;  ///< How far that clock is ahead of UTC, where the header says.
};

/// Projections of one bed position, in the views' stored order and in patient coordinates.
struct Scan {
  enum class Kind : std::uint8_t { emission, transmission };

  Kind kind = Kind::emission;  ///< A transmission scan's `counts` are line integrals, -ln(I / I0).
  Detector detector;
  Vec3 centre_mm{};     ///< The point on the axis that is level with the middle row.
  bool placed = false;  ///< Whether the file fixed `centre_mm`; if not, it is the origin.
  /// False where the file cannot say which end of its rows is the patient's head, so the reader guessed.
  bool head_end_known = true;
  std::vector<View> views;
  std::vector<EnergyWindow> windows;  ///< At least one.
  int gates = 1;
  /// The share of each view's `duration_s` during which each gate counted; empty if they divide it equally.
  /// The sum is below 1 where beats were rejected.
  std::vector<double> gate_shares;
  std::vector<float> counts;  ///< [window][gate][view][row][column]

  std::vector<std::uint8_t> live;  ///< [row][column], 0 where the detector is dead; or empty.
  std::vector<float> scatter;      ///< [view][row][column], expected in the photopeak; or empty.
  std::optional<Image> mu_per_cm;
  std::optional<Image> truth;  ///< Of a simulated scan.
  Response response;
  Optics optics;
  CustomSystem system;  ///< The user's own model, which takes the place of the geometry and the response.
  Acquisition acquisition;
  std::vector<std::string> assumptions;  ///< What the reader had to assume, a sentence each.

  [[nodiscard]] bool has_system() const { return sizes_of(system) != nullptr; }
  [[nodiscard]] std::size_t bins() const { return views.size() * detector.pixels(); }
  [[nodiscard]] std::span<const float> counts_of(int window, int gate = 0) const {
    return std::span(counts).subspan((static_cast<std::size_t>(window) * gates + gate) * bins(), bins());
  }
};

}  // namespace photopeak
