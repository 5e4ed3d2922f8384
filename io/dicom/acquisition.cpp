#include "io/dicom/acquisition.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>

#include "io/dicom/orbit.hpp"
#include "io/dicom/vendor.hpp"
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

/// From the "+0530" that ends a date and time, or stands alone.
std::optional<double> stated_utc_offset_s(std::string_view text) {
  const std::size_t sign = text.find_first_of("+-");
  if (sign == std::string_view::npos || text.size() != sign + 5) return std::nullopt;
  const std::optional<double> hours = to_number(text.substr(sign + 1, 2));
  const std::optional<double> minutes = to_number(text.substr(sign + 3));
  if (!hours || !minutes) return std::nullopt;
  return (text[sign] == '-' ? -1 : 1) * (3600 * *hours + 60 * *minutes);
}

/// Of the dates and times that have no offset of their own.
std::optional<double> utc_offset_s(const Item& root) {
  if (const auto offset_s = stated_utc_offset_s(root.text(DCM_TimezoneOffsetFromUTC))) return offset_s;
  // Acquisition DateTime is the same moment as Acquisition Date and Time, perhaps in another zone.
  const std::string start = root.text(DCM_AcquisitionDateTime);
  const std::optional<double> offset_s = stated_utc_offset_s(start);
  const std::optional<double> zoned_s = parse_date_time(start);
  const std::optional<double> local_s =
      clock_of(root.text(DCM_AcquisitionDate), root.text(DCM_AcquisitionTime));
  if (!offset_s || !zoned_s || !local_s) return offset_s;
  constexpr double quarter_hour_s = 900;
  return *offset_s + quarter_hour_s * std::round((*local_s - *zoned_s) / quarter_hour_s);
}

/// What the scanner's clock showed at a date and time that may be in another zone.
std::optional<double> on_scanner_clock_s(const Item& root, const std::string& date_time) {
  const std::optional<double> clock_s = parse_date_time(date_time);
  const std::optional<double> own_s = stated_utc_offset_s(date_time);
  const std::optional<double> scanner_s = utc_offset_s(root);
  return clock_s && own_s && scanner_s ? *clock_s - *own_s + *scanner_s : clock_s;
}

std::optional<double> start_clock_s(const Item& root) {
  if (const auto start = clock_of(root.text(DCM_AcquisitionDate), root.text(DCM_AcquisitionTime)))
    return start;
  if (const auto start = on_scanner_clock_s(root, root.text(DCM_AcquisitionDateTime))) return start;
  return clock_of(root.text(DCM_SeriesDate), root.text(DCM_AcquisitionTime));
}

/// A time of day without a date settles it only for Tc-99m. Therapy is imaged days after the injection.
std::optional<double> hours_after_injection(const Item& root, const Item& drug, Scan& scan) {
  const std::optional<double> start = scan.acquisition.start_clock_s;
  if (!start) return std::nullopt;
  if (const auto injection = on_scanner_clock_s(root, drug.text(DCM_RadiopharmaceuticalStartDateTime))) {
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

std::optional<double> dose_mbq(const Item& root, const Item& drug, Scan& scan) {
  constexpr double beyond_any_dose_mbq = 1e5;
  const std::optional<double> dose = drug.positive(DCM_RadionuclideTotalDose);
  if (dose && root.text(DCM_Modality) == "PT") return *dose / 1e6;  // PET states it in Bq, and NM in MBq.
  if (dose < beyond_any_dose_mbq) return dose;
  scan.assumptions.emplace_back("The dose is too large to be in MBq, so it was read as Bq.");
  return *dose / 1e6;
}

std::string nuclide_of(const Item& drug) {
  const Item code = drug.item(DCM_RadionuclideCodeSequence);
  const std::string meaning = code.text(DCM_CodeMeaning);
  return meaning.empty() ? code.text(DCM_CodeValue) : meaning;
}

std::optional<double> half_life_h(const Item& drug) {
  const std::optional<double> seconds = drug.positive(DCM_RadionuclideHalfLife);
  return seconds ? std::optional(*seconds / 3600) : std::nullopt;
}

std::string manufacturer_of(const Item& root, Scan& scan) {
  const std::string_view vendor = maker_is_blanked(root) ? name_of(vendor_of(root)) : "";
  if (vendor.empty()) return root.text(DCM_Manufacturer);
  assume(scan, fmt::format("The file names no maker; its UIDs or software show that it is {}'s.", vendor));
  return std::string(vendor);
}

/// Siemens gives the thickness, and as the angular resolution the growth of the FWHM with distance. That is a
/// hole's width over its length.
std::optional<CollimatorSizes> collimator_sizes_of(const Item& root) {
  constexpr std::size_t heads = 2;
  const double length_mm = vendor_number(root, Vendor::siemens, 0x0055, 0x7e, heads).value_or(0);
  const double radians = vendor_number(root, Vendor::siemens, 0x0055, 0x7f, heads).value_or(0);
  const bool plausible = length_mm >= 5 && length_mm <= 300 && radians >= 0.005 && radians <= 0.5;
  return plausible ? std::optional(CollimatorSizes{radians * length_mm, length_mm}) : std::nullopt;
}

/// NM files code it in two sequences, of which the meanings are steadier than the codes.
std::string patient_position_of(const Item& root) {
  if (std::string position = root.text(DCM_PatientPosition); !position.empty()) return position;
  const std::string entering =
      squash(root.item(DCM_PatientGantryRelationshipCodeSequence).text(DCM_CodeMeaning));
  const std::string lying = squash(root.item(DCM_PatientOrientationCodeSequence)
                                       .item(DCM_PatientOrientationModifierCodeSequence)
                                       .text(DCM_CodeMeaning));
  const std::map<std::string_view, std::string> ends{{"headfirst", "HF"}, {"feetfirst", "FF"}};
  const std::map<std::string_view, std::string> sides{
      {"supine", "S"}, {"prone", "P"}, {"rightlateraldecubitus", "DR"}, {"leftlateraldecubitus", "DL"}};
  return ends.contains(entering) && sides.contains(lying) ? ends.at(entering) + sides.at(lying) : "";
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
  return fmt::format("{:%Y%m%d%H%M%S}", fmt::gmtime(static_cast<std::time_t>(std::llround(seconds))));
}

void read_acquisition(const Item& root, Scan& scan) {
  const Item drug = root.item(DCM_RadiopharmaceuticalInformationSequence);
  scan.acquisition = {.manufacturer = manufacturer_of(root, scan),
                      .camera = root.text(DCM_ManufacturerModelName),
                      .collimator = root.item(DCM_DetectorInformationSequence).text(DCM_CollimatorGridName),
                      .collimator_sizes = collimator_sizes_of(root),
                      .nuclide = nuclide_of(drug),
                      .patient_position = patient_position_of(root),
                      .corrected = {.scatter = root.lists(DCM_CorrectedImage, "SCAT"),
                                    .attenuation = root.lists(DCM_CorrectedImage, "ATTN"),
                                    .decay = root.lists(DCM_CorrectedImage, "DECY")},
                      .frame_of_reference = root.digest_of(DCM_FrameOfReferenceUID),
                      .dose_mbq = dose_mbq(root, drug, scan),
                      .weight_kg = root.positive(DCM_PatientWeight),
                      .half_life_h = half_life_h(drug),
                      .start_clock_s = start_clock_s(root),
                      .utc_offset_s = utc_offset_s(root).value_or(0)};
  scan.acquisition.hours_after_injection = hours_after_injection(root, drug, scan);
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
