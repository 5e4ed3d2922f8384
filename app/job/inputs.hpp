#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "app/job/in_memory.hpp"
#include "io/image_file.hpp"
#include "io/scan_file.hpp"
#include "io/survey.hpp"
#include "recon/prepare/study.hpp"

namespace photopeak {

/// The members of `Optics`, as users give them.
struct OpticsOptions {
  std::optional<CollimatorKind> kind;
  std::optional<double> focal_length_mm;
  std::optional<double> detector_distance_mm;
  std::vector<double> pinholes_mm;  ///< Two for each pinhole.
  std::vector<double> diameters_mm;
  std::optional<double> opening_deg;
  std::optional<double> intrinsic_fwhm_mm;

  bool operator==(const OpticsOptions&) const = default;
};

/// What an image file that holds a stack of projections does not say.
struct StackOptions {
  std::vector<double> angles_deg;  ///< The first and the step, or one for each view.
  std::vector<double> pixel_mm;
  std::vector<double> axial_shifts_mm;  ///< Like the angles.

  bool operator==(const StackOptions&) const = default;
};

/// All of a job that decides what is read.
struct InputOptions {
  std::vector<std::string> scans;
  std::vector<double> pick_scan;
  io::InterfileConvention interfile_convention = io::InterfileConvention::automatic;
  std::string entry;

  // In place of what the headers say.
  std::optional<double> axis_offset_mm;
  std::optional<double> centre_column;
  std::optional<double> radius_mm;
  std::optional<double> view_seconds;
  std::vector<double> hours_after_injection;
  OpticsOptions optics;
  StackOptions stack;

  std::string mu = "auto";
  std::string ct = "auto";
  std::vector<double> pick_ct;
  bool accept_ct = false;
  std::vector<std::string> ct_shift;  ///< A word, or the numbers; empty by default.
  std::string psf_stack;
  std::string scatter = "auto";

  // In place of the files that `scans`, `mu` and `ct` name.
  std::shared_ptr<const Scan> given_scan;
  GivenImage given_mu;
  GivenImage given_ct;

  /// Whether the CT is to be moved, and so need not be in the scan's frame of reference.
  [[nodiscard]] bool moves_ct() const { return !ct_shift.empty() && ct_shift.front() != "none"; }
  /// Whether `mu` is "outline", or starts with "outline:".
  [[nodiscard]] bool uses_outline() const { return mu.substr(0, mu.find(':')) == "outline"; }
  [[nodiscard]] bool names_scatter_file() const {
    return scatter != "auto" && scatter != "simulated" && scatter != "windows" && scatter != "none";
  }

  bool operator==(const InputOptions&) const = default;
};

/// Whether a setting names something, such as a file, in place of "auto" or "none".
inline bool is_named(const std::string& setting) {
  return setting != "auto" && setting != "none";
}

/// A study, and where it came from.
struct Inputs {
  Study study;
  std::vector<std::filesystem::path> scan_files;  ///< One for each of the study's scans.
  std::vector<std::filesystem::path> files;       ///< All that were read.
  std::filesystem::path attenuation_path;         ///< The mu map or CT, unless it came in a scan file.
  /// By the name of a setting, the checksums of what it led to.
  std::map<std::string, std::vector<std::string>, std::less<>> checksums;
};

/// What lies under the job's `scans`.
io::Survey survey_inputs(const InputOptions& job);

/// Picks the scans and the CT from the survey, and reads them with the other files that the job names.
/// An ambiguous survey gives an error that lists the choices. `needs_counts` is as in `io::ScanReadOptions`.
Inputs load_inputs(const InputOptions& job, const io::Survey& survey, const std::stop_token& stop = {},
                   bool needs_counts = true);

io::ScanReadOptions read_options(const InputOptions& job);

/// The image, moved to `centre_mm` if its file gave it no place.
Image placed_at(io::ImageFile file, const Vec3& centre_mm);

/// Puts what the job's options say of the acquisition in place of what the headers say.
void override_headers(const InputOptions& job, Study& study);

}  // namespace photopeak
