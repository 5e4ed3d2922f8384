#include "app/job/calibration_file.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>

#include "app/settings/settings_file.hpp"
#include "io/output.hpp"
#include "recon/core/error.hpp"
#include "recon/core/words.hpp"

namespace photopeak {
namespace {

/// Version 1 says only whether scatter was corrected, which it then was by the side windows.
constexpr int calibration_file_version = 2;
constexpr double day_s = 24 * 3600;

/// `limits_kev` stands for the window: the lower and upper end of each of its ranges.
Settings fields_of(Calibration& calibration, std::vector<double>& limits_kev) {
  return {
      {.name = "cps-per-mbq",
       .field = &calibration.cps_per_mbq,
       .least = 1e-9,
       .most = 1e9,
       .required = true},
      {.name = "cps-per-mbq-sd", .field = &calibration.cps_per_mbq_sd, .least = 0},
      {.name = "dead-time", .field = &calibration.dead_time_us, .least = 0, .most = 1e3},
      {.name = "dead-time-sd", .field = &calibration.dead_time_sd_us, .least = 0},
      {.name = "dead-time-windows-kev", .field = &calibration.dead_time_windows_kev, .least = 0, .most = 1e4},
      {.name = "nuclide", .field = &calibration.nuclide, .value = "NAME", .required = true},
      {.name = "window-kev", .field = &limits_kev, .least = 0, .most = 1e4},
      {.name = "collimator", .field = &calibration.collimator, .value = "NAME"},
      {.name = "camera", .field = &calibration.camera, .value = "NAME"},
      one_of("scatter", calibration.scatter, scatter_words, ""),
      one_of("camera-model", calibration.camera_model, camera_model_words, "")};
}

/// Seconds from 1970, where a time with no date is on its first day.
std::optional<double> parse_clock(const std::string& text) {
  for (const char* format :
       {"%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M", "%H:%M:%S", "%H:%M"}) {
    std::tm time{.tm_mday = 1, .tm_year = 70};
    const char* rest = strptime(text.c_str(), format, &time);
    if (rest == nullptr || *rest != '\0') continue;
    const int day = time.tm_mday;
    const std::time_t seconds = timegm(&time);
    // A day that the month lacks would be carried into the next.
    if (time.tm_mday == day) return seconds;
  }
  return std::nullopt;
}

}  // namespace

Calibration read_calibration(const std::filesystem::path& path) {
  Calibration calibration;
  std::vector<double> limits_kev;
  Settings fields = fields_of(calibration, limits_kev);
  bool by_windows = false;
  Setting& of_first_version = fields.emplace_back();
  of_first_version.name = "scatter-corrected";
  of_first_version.field = &by_windows;
  const std::vector<std::string_view> given = read_settings_file(path, fields, calibration_file_version);
  if (std::ranges::count(given, "scatter") + std::ranges::count(given, "scatter-corrected") != 1)
    throw Error("{}: the calibration must have one of scatter and scatter-corrected", path.string());
  if (by_windows) calibration.scatter = ScatterChoice::windows;
  for (const Setting& field : fields) {
    if (field.required && std::ranges::count(given, field.name) == 0)
      throw Error("{}: the calibration has no {}", path.string(), field.name);
  }
  if (limits_kev.size() % 2 != 0)
    throw Error("{}: window-kev takes a lower and an upper limit", path.string());
  for (std::size_t i = 0; i < limits_kev.size(); i += 2)
    calibration.window.ranges.push_back({limits_kev[i], limits_kev[i + 1]});
  return calibration;
}

void write_calibration(const std::filesystem::path& path, Calibration calibration) {
  std::vector<double> limits_kev;
  for (const EnergyRange& range : calibration.window.ranges)
    limits_kev.insert(limits_kev.end(), {range.lower_kev, range.upper_kev});
  io::write_text(path, "# A camera's sensitivity in air, for photopeak recon --calibration.\n" +
                           to_toml(fields_of(calibration, limits_kev), calibration_file_version));
}

double seconds_before_scan(std::string_view time, const Acquisition& acquisition) {
  if (squash(time) == "scan") return 0;
  if (squash(time) == "injection") {
    if (!acquisition.hours_after_injection)
      throw Error("the scan does not give the time of injection; add --hours-after-injection");
    return 3600 * *acquisition.hours_after_injection;
  }
  // The sign is needed, since "2h" could be before or after.
  if (time.ends_with('h') && (time.starts_with('-') || time.starts_with('+'))) {
    if (const std::optional<double> hours = to_number(time.substr(0, time.size() - 1))) return -3600 * *hours;
  }
  const std::optional<double> clock_s = parse_clock(std::string(time));
  if (!clock_s)
    throw UsageError(
        "--at {}: give YYYY-MM-DDTHH:MM, HH:MM, hours from the scan such as -1.5h, scan or injection", time);
  if (!acquisition.start_clock_s)
    throw Error(
        "the scan does not give its time of day; give --at as hours from its start, such as -1.5h, or as "
        "scan");
  const double start_s = *acquisition.start_clock_s;
  return (*clock_s < day_s ? std::fmod(start_s, day_s) : start_s) - *clock_s;
}

}  // namespace photopeak
