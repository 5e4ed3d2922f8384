#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "recon/camera/camera.hpp"
#include "recon/core/fit.hpp"
#include "recon/core/shift.hpp"
#include "recon/prepare/axial_layout.hpp"
#include "recon/prepare/ct_shift.hpp"
#include "recon/prepare/geometry.hpp"
#include "recon/prepare/live_area.hpp"
#include "recon/prepare/study.hpp"
#include "recon/prepare/windows.hpp"

namespace photopeak {

/// The image's voxels, centred on the axis. What is left empty is chosen to suit the camera.
struct GridChoice {
  std::optional<std::array<double, 2>> voxel_mm;  ///< Across the axis, and along it.
  std::optional<std::array<int, 3>> size;

  bool operator==(const GridChoice&) const = default;
};

/// When the CT or mu map is moved to where the counts have the body.
enum class AlignCt : std::uint8_t {
  never,
  beyond_doubt,  ///< If no fault of the model could pass for that shift. It is one of the mends.
  always,        ///< It may start from anywhere, as one from another visit does.
};

/// A stored estimate takes the place of `automatic` and of `windows`.
enum class ScatterChoice : std::uint8_t {
  automatic,  ///< Simulated, with the side windows supplying what that leaves out; or else `windows`.
  simulated,  ///< Monte Carlo alone.
  windows,
  none,
};

/// What is left empty comes from the scans.
struct PlanOptions {
  WindowChoice windows;
  std::optional<std::string> collimator;  ///< As `parse_collimator` takes it.
  std::optional<Response> response;       ///< In place of the collimator's.
  ScatterChoice scatter = ScatterChoice::automatic;
  std::optional<CameraModel> camera_model;  ///< By default a calibration's, or else `full`.
  double scatter_sigma_mm = 10;             ///< Of the Gaussian that smooths the side windows.
  bool find_dead_pixels = true;
  bool mend = true;                      ///< If not, what the counts say against the model is only reported.
  std::optional<double> axis_offset_mm;  ///< In place of the header's and of what the counts show.
  bool accept_ct = false;                ///< Whether to use a CT or mu map that the counts contradict.
  bool separate_gates = false;           ///< An image for each gate, and not one of their sum.
  GridChoice grid;

  std::optional<CtShift> ct_shift;  ///< In place of what the counts show.
  AlignCt align_ct = AlignCt::beyond_doubt;
  bool mu_from_outline = false;         ///< Whether a study with no CT or map is taken as uniform tissue.
  std::optional<double> tissue_per_cm;  ///< Its mu at the first photopeak; by default water's.
  std::optional<double> dead_time_us;   ///< Paralysable, for the rate in all of the scan's windows.

  bool operator==(const PlanOptions&) const = default;
};

enum class ScatterSource : std::uint8_t { none, windows, stored, simulated };

/// How a study is to be modelled. It is small and quick to make, and holds all that was found or assumed.
struct Plan {
  Findings findings;
  std::optional<Fit> fit;  ///< Of the checked plan; none for a scan that cannot be checked.
  std::shared_ptr<const Nuclide> nuclide;
  std::vector<Photopeak> peaks;
  std::vector<double> window_counts;  ///< Of every window, over all beds.
  std::string collimator;             ///< The catalogue's name, else the header's; or empty.
  bool from_catalogue = false;        ///< Whether the response is that of `collimator`.
  std::optional<Camera> head;         ///< Where the response follows from a collimator's sizes.

  /// Until the simulation has run, its place is kept by the side windows' estimate, if there is one.
  ScatterSource scatter = ScatterSource::none;
  CameraModel camera_model = CameraModel::geometric;
  /// For each window, once its scatter is simulated; none for a window without counts or energies.
  std::vector<std::optional<double>> modelled_over_measured;
  double scatter_sigma_mm = 0;
  bool attenuation = false;
  int frames = 1;  ///< The number of images: one for each gate, or one for their sum.

  CtShift ct_shift;  ///< As it is applied to the CT or mu map.
  /// Each voxel's share of tissue that the counts show and no CT does: arms, flanks or the whole body. Or
  /// null.
  std::shared_ptr<const Image> tissue;
  std::optional<double> tissue_per_cm;
  double dead_time_us = 0;  ///< What it loses is in each pose's scale.

  /// A camera has the first photopeak's response. The bins of a view whose scale is 0 are `not_measured`.
  Geometry geometry;
  std::vector<std::vector<LiveArea>> live;  ///< [bed][head] of a camera.
  /// A voxel's value over this is its count rate when the first view began; 0 when the scans lack a time.
  double seconds_per_view = 0;
  AxialLayout layout;
  /// For parallel holes on other voxels than their pixels: the layout that they would have had.
  std::optional<AxialLayout> pixel_layout;

  /// Whether the body's or the camera's scatter is to be simulated.
  [[nodiscard]] bool simulates() const {
    return scatter == ScatterSource::simulated || camera_model == CameraModel::full;
  }
  /// Null if the scan brings its own weights.
  [[nodiscard]] const CameraGeometry* camera() const { return std::get_if<CameraGeometry>(&geometry); }
  /// Of a camera, for correcting them.
  std::vector<Pose>& poses() { return std::get<CameraGeometry>(geometry).poses; }
  /// A camera's poses as they see the modelled grid; or none.
  [[nodiscard]] std::vector<ViewGeometry> views() const;
  [[nodiscard]] std::size_t view_count() const;
  [[nodiscard]] int fewest_views_in_a_bed() const;
};

/// A projection only borrows a scan's geometry, so the scan need not hold any counts.
enum class PlanFor : bool { reconstruction, projection };

/// Inspects the study, and chooses a grid for it. Throws an `Error`, whose message names no file, if the
/// study cannot give a sound image.
Plan make_plan(const Study& study, const PlanOptions& options, PlanFor purpose = PlanFor::reconstruction);

/// A plan of parallel holes, with voxels like its pixels whatever grid was asked for. Trials take this one.
Plan on_pixel_grid(Plan plan);

/// Moves each pose by the patient's motion. The modelled slices grow to hold what the views then see, and the
/// written ones stay as they are.
Plan with_motion(Plan plan, const Shifts& shifts);

/// The system model of one of the plan's photopeaks, with its mu map.
SystemModel make_model(const Study& study, const Plan& plan, const Photopeak& peak);

/// One frame's counts and scatter, for each photopeak.
std::vector<Measurement> make_measurements(const Study& study, const Plan& plan, int frame = 0);

/// The windows behind that scatter, for resampling them.
std::vector<ScatterWindows> make_scatter_windows(const Study& study, const Plan& plan, int frame = 0);

/// The models and the first frame's measurements. Every photopeak has the same scale; see `balance_peaks`.
Problem make_problem(const Study& study, const Plan& plan);

}  // namespace photopeak
