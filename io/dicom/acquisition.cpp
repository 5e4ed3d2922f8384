#include "io/dicom/acquisition.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "io/support/text.hpp"
#include "recon/core/error.hpp"
#include "recon/core/words.hpp"

namespace photopeak::io::dicom {
namespace {

namespace chrono = std::chrono;

std::optional<double> clock_of(const std::string& date, std::string time) {
  std::erase(time, ':');
  return date.size() == 8 ? parse_date_time(date + time) : std::nullopt;
}

std::optional<double> start_clock_s(const Item& root) {
  if (const auto start = clock_of(root.text(DCM_AcquisitionDate), root.text(DCM_AcquisitionTime)))
    return start;
  if (const auto start = parse_date_time(root.text(DCM_AcquisitionDateTime))) return start;
  return clock_of(root.text(DCM_SeriesDate), root.text(DCM_AcquisitionTime));
}

/// A time of day without a date settles it only for Tc-99m. Therapy is imaged days after the injection.
std::optional<double> hours_after_injection(const Item& drug, Scan& scan) {
  const std::optional<double> start = scan.acquisition.start_clock_s;
  if (!start) return std::nullopt;
  if (const auto injection = parse_date_time(drug.text(DCM_RadiopharmaceuticalStartDateTime))) {
    return (*start - *injection) / 3600;
  }
  const auto same_day =
      clock_of(format_date_time(*start).substr(0, 8), drug.text(DCM_RadiopharmaceuticalStartTime));
  const bool is_placeholder = to_number(drug.text(DCM_RadiopharmaceuticalStartTime)) == 0;
  if (!same_day || is_placeholder || *same_day > *start ||
      !contains_ignoring_case(scan.acquisition.nuclide, "99m")) {
    return std::nullopt;
  }
  scan.assumptions.emplace_back(
      "The injection has a time but no date, so it was put on the day of the scan.");
  return (*start - *same_day) / 3600;
}

std::optional<double> dose_mbq(const Item& drug, Scan& scan) {
  constexpr double beyond_any_dose_mbq = 1e5;
  const std::optional<double> dose = drug.positive(DCM_RadionuclideTotalDose);
  if (dose < beyond_any_dose_mbq) return dose;
  scan.assumptions.emplace_back("The dose is too large to be in MBq, so it was read as Bq.");
  return *dose / 1e6;
}

}  // namespace

std::optional<double> parse_date_time(std::string_view text) {
  text = text.substr(0, text.find_first_of("+-"));
  if (text.size() < 12 || text.find_first_not_of("0123456789.") != std::string_view::npos)
    return std::nullopt;
  const auto field = [&](std::size_t at, std::size_t length) {
    return static_cast<int>(to_number(text.substr(at, length)).value_or(0));
  };
  const chrono::year_month_day date = chrono::year(field(0, 4)) / field(4, 2) / field(6, 2);
  const double seconds = to_number(text.substr(12)).value_or(0);
  if (!date.ok() || field(8, 2) > 23 || field(10, 2) > 59 || seconds > 61) return std::nullopt;
  return 86400.0 * chrono::sys_days(date).time_since_epoch().count() + 3600 * field(8, 2) +
         60 * field(10, 2) + seconds;
}

std::string format_date_time(double seconds) {
  const chrono::sys_seconds moment{chrono::seconds(std::llround(seconds))};
  const chrono::sys_days day = chrono::floor<chrono::days>(moment);
  const chrono::year_month_day date(day);
  const chrono::hh_mm_ss time(moment - day);
  return fmt::format("{:04}{:02}{:02}{:02}{:02}{:02}", int{date.year()}, unsigned{date.month()},
                     unsigned{date.day()}, time.hours().count(), time.minutes().count(),
                     time.seconds().count());
}

void read_acquisition(const Item& root, Scan& scan) {
  const Item drug = root.item(DCM_RadiopharmaceuticalInformationSequence);
  scan.acquisition = {.manufacturer = root.text(DCM_Manufacturer),
                      .camera = root.text(DCM_ManufacturerModelName),
                      .collimator = root.item(DCM_DetectorInformationSequence).text(DCM_CollimatorGridName),
                      .nuclide = drug.item(DCM_RadionuclideCodeSequence).text(DCM_CodeMeaning),
                      .frame_of_reference = root.digest_of(DCM_FrameOfReferenceUID),
                      .dose_mbq = dose_mbq(drug, scan),
                      .weight_kg = root.positive(DCM_PatientWeight),
                      .start_clock_s = start_clock_s(root)};
  scan.acquisition.hours_after_injection = hours_after_injection(drug, scan);
}

std::vector<EnergyWindow> read_windows(const Item& root, std::size_t count) {
  constexpr std::size_t most_ranges = 64;
  std::vector<EnergyWindow> windows(count);
  for (std::size_t i = 0; i < count; ++i) {
    const Item window = root.item(DCM_EnergyWindowInformationSequence, i);
    windows[i].name = window.text(DCM_EnergyWindowName);
    for (std::size_t k = 0; k < std::min(window.items(DCM_EnergyWindowRangeSequence), most_ranges); ++k) {
      const Item range = window.item(DCM_EnergyWindowRangeSequence, k);
      const std::optional<double> lower = range.number(DCM_EnergyWindowLowerLimit);
      const std::optional<double> upper = range.number(DCM_EnergyWindowUpperLimit);
      if (lower && upper > lower) windows[i].ranges.push_back({*lower, *upper});
    }
  }
  return windows;
}

}  // namespace photopeak::io::dicom
