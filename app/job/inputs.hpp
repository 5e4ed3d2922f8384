#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "io/image_file.hpp"
#include "io/scan_file.hpp"
#include "io/survey.hpp"
#include "recon/prepare/study.hpp"

namespace photopeak {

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

  std::string mu = "auto";
  std::string ct = "auto";
  std::vector<double> pick_ct;
  bool accept_ct = false;
  std::string psf_stack;
  std::string scatter = "auto";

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
