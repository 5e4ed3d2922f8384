#include "recon/prepare/beds.hpp"

#include <algorithm>
#include <cmath>

#include "recon/core/sequences.hpp"
#include "recon/core/vec3.hpp"
#include "recon/prepare/windows.hpp"

namespace photopeak {
namespace {

double height_mm(const Scan& scan) {
  return scan.centre_mm[2];
}

bool same_detector(const Detector& a, const Detector& b) {
  return a.columns == b.columns && a.rows == b.rows &&
         std::abs(a.column_spacing_mm / b.column_spacing_mm - 1) < 1e-4 &&
         std::abs(a.row_spacing_mm / b.row_spacing_mm - 1) < 1e-4;
}

std::string difference(const Scan& a, const Scan& b, BedWindows windows) {
  if (!a.placed || !b.placed) return "they do not give their positions";
  if (a.acquisition.frame_of_reference != b.acquisition.frame_of_reference)
    return "their frames of reference differ";
  if (a.kind != b.kind || a.gates != b.gates) return "they are different kinds of scan";
  if (!same_detector(a.detector, b.detector)) return "their pixels differ";
  if (a.acquisition.collimator != b.acquisition.collimator || a.response != b.response ||
      a.optics != b.optics)
    return "their collimators differ";
  const auto energies = [](const EnergyWindow& window) { return describe(window); };
  if (windows == BedWindows::complete && !std::ranges::equal(a.windows, b.windows, {}, energies, energies))
    return "their energy windows differ";
  if (a.scatter.empty() != b.scatter.empty()) return "only some hold a scatter estimate";
  if (std::abs(a.centre_mm[2] - b.centre_mm[2]) < 0.1 * a.detector.rows * a.detector.row_spacing_mm) {
    return "they show the same part of the body";
  }
  return {};
}

}  // namespace

std::string why_not_beds(std::span<const Scan> scans, BedWindows windows) {
  if (scans.size() > 1 && std::ranges::any_of(scans, &Scan::has_system))
    return "one has a system model of its own";
  for (std::size_t i = 1; i < scans.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (std::string reason = difference(scans[j], scans[i], windows); !reason.empty()) return reason;
    }
  }
  constexpr double longest_visit_s = 4 * 3600;
  const std::vector<double> delays = bed_delays_s(scans).value_or(std::vector{0.0});
  if (std::ranges::max(delays) - std::ranges::min(delays) > longest_visit_s)
    return "they were acquired hours apart";
  return {};
}

std::size_t count_views(std::span<const Scan> scans) {
  std::size_t views = 0;
  for (const Scan& scan : scans) views += scan.views.size();
  return views;
}

const Scan& lowest_bed(std::span<const Scan> scans) {
  return *std::ranges::min_element(scans, {}, height_mm);
}

const Scan& highest_bed(std::span<const Scan> scans) {
  return *std::ranges::max_element(scans, {}, height_mm);
}

double counted_share(const Scan& scan) {
  return scan.gate_shares.empty() ? 1 : sum_of(scan.gate_shares);
}

double arc_deg(std::span<const View> views) {
  auto angles = mapped(views, [](const View& view) { return within_turn(view.angle_deg); });
  std::ranges::sort(angles);
  std::vector<double> gaps{angles.front() + 360 - angles.back()};
  for (std::size_t i = 1; i < angles.size(); ++i) gaps.push_back(angles[i] - angles[i - 1]);
  std::ranges::sort(gaps, std::greater());
  return 360 - gaps.front() + (gaps.size() > 1 ? gaps[1] : 0);
}

std::optional<std::vector<double>> bed_delays_s(std::span<const Scan> scans) {
  std::vector<double> delays{0};
  const Acquisition& first = scans.front().acquisition;
  for (const Scan& scan : scans.subspan(1)) {
    const Acquisition& bed = scan.acquisition;
    if (first.hours_after_injection && bed.hours_after_injection) {
      delays.push_back(3600 * (*bed.hours_after_injection - *first.hours_after_injection));
    } else if (first.start_clock_s && bed.start_clock_s) {
      delays.push_back((*bed.start_clock_s - bed.utc_offset_s) - (*first.start_clock_s - first.utc_offset_s));
    } else {
      return std::nullopt;
    }
  }
  return delays;
}

}  // namespace photopeak
