#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "io/interfile/data.hpp"
#include "io/interfile/interfile.hpp"
#include "io/interfile/study.hpp"
#include "io/support/scan_fields.hpp"
#include "recon/core/error.hpp"
#include "recon/core/sequences.hpp"

namespace photopeak::io::interfile {
namespace {

using Views = std::span<const View>;

[[noreturn]] void refuse(std::string_view what) {
  throw Error("Interfile cannot hold {}; write .h5", what);
}

double step_deg(Views views) {
  return views.size() < 2 ? 360 : std::remainder(views[1].angle_deg - views[0].angle_deg, 360);
}

/// Whether one block of keys describes all of `views`.
bool is_one_sweep(Views views) {
  const double step = step_deg(views);
  for (std::size_t i = 0; i < views.size(); ++i) {
    if (std::abs(std::remainder(views[i].angle_deg - views[0].angle_deg - i * step, 360)) > 1e-4 ||
        views[i].lateral_shift_mm != views[0].lateral_shift_mm) {
      return false;
    }
  }
  return step != 0;
}

/// The fewest equal sweeps, each written as a head. STIR reads only files with one.
std::vector<Views> split_into_sweeps(Views views) {
  constexpr std::size_t most_sweeps = 12;
  for (std::size_t count = 1; count <= most_sweeps; ++count) {
    const std::size_t length = views.size() / count;
    if (views.size() % count != 0 || (count > 1 && length < 3)) continue;
    std::vector<Views> sweeps(count);
    for (std::size_t i = 0; i < count; ++i) sweeps[i] = views.subspan(i * length, length);
    if (std::ranges::all_of(sweeps, is_one_sweep)) return sweeps;
  }
  refuse("uneven angles, or a shift for each view");
}

std::string list_of(const auto& numbers) {
  return fmt::format("{{{}}}", fmt::join(numbers, ", "));
}

std::string sweep_keys(const Detector& detector, Views views) {
  const double step = step_deg(views);
  std::string keys = fmt::format(
      "!process status := acquired\n"
      "!matrix size [1] := {}\n"
      "!scaling factor (mm/pixel) [1] := {}\n"
      "!matrix size [2] := {}\n"
      "!scaling factor (mm/pixel) [2] := {}\n"
      "!number of projections := {}\n"
      "!extent of rotation := {:.12g}\n"
      "!SPECT STUDY (acquired data) :=\n"
      "!direction of rotation := {}\n"
      "start angle := {}\n",
      detector.columns, detector.column_spacing_mm, detector.rows, detector.row_spacing_mm, views.size(),
      std::abs(step) * views.size(), step > 0 ? "CCW" : "CW", views[0].angle_deg);
  const auto at_first_radius = [&](const View& view) { return view.radius_mm == views[0].radius_mm; };
  return keys + (std::ranges::all_of(views, at_first_radius)
                     ? fmt::format("orbit := Circular\nRadius := {}\n", views[0].radius_mm)
                     : fmt::format("orbit := Non-circular\nRadii := {}\n",
                                   list_of(mapped(views, &View::radius_mm))));
}

/// What Interfile has no key for goes in comments, which other readers pass over.
std::string remarks_for(const Scan& scan) {
  std::string keys;
  const auto remark = [&](std::string_view name, const auto& value) {
    keys += fmt::format(";# {} := {}\n", name, value);
  };
  remark("duration_s", list_of(mapped(scan.views, &View::duration_s)));
  remark("start_s", list_of(mapped(scan.views, &View::start_s)));
  for (const auto& [name, field] : fields::view_indices) remark(name, list_of(mapped(scan.views, field)));
  for (const auto& [name, field] : fields::acquisition_texts) {
    if (!(scan.acquisition.*field).empty()) remark(name, value_text(scan.acquisition.*field));
  }
  for (const auto& [name, field] : fields::acquisition_numbers) {
    if (scan.acquisition.*field) remark(name, *(scan.acquisition.*field));
  }
  if (const std::optional<CollimatorSizes>& sizes = scan.acquisition.collimator_sizes) {
    remark("hole_mm", sizes->hole_mm);
    remark("length_mm", sizes->length_mm);
    if (sizes->intrinsic_fwhm_mm) remark("intrinsic_fwhm_mm", *sizes->intrinsic_fwhm_mm);
    if (sizes->septa_mm) remark("septa_mm", *sizes->septa_mm);
    if (sizes->energy_fwhm_percent) remark("energy_fwhm_percent", *sizes->energy_fwhm_percent);
    if (sizes->crystal_mm) remark("crystal_mm", *sizes->crystal_mm);
  }
  if (!scan.gate_shares.empty()) remark("gate_shares", list_of(scan.gate_shares));
  if (!scan.head_end_known) remark("head_end_known", 0);
  if (scan.placed) remark("centre_mm", list_of(scan.centre_mm));
  if (const auto* blur = std::get_if<GaussianResponse>(&scan.response)) {
    remark("gaussian_response",
           fmt::format("{{{}, {}, {}}}", blur->sigma0_mm, blur->slope, blur->intrinsic_sigma_mm));
  }
  return keys;
}

std::vector<std::string> left_out(const Scan& scan) {
  std::vector<std::string> sentences;
  for (const auto& [present, name] :
       {std::pair{scan.mu_per_cm.has_value(), "mu map"}, std::pair{!scan.scatter.empty(), "scatter estimate"},
        std::pair{!scan.live.empty(), "detector mask"}, std::pair{scan.truth.has_value(), "true image"},
        std::pair{std::holds_alternative<MeasuredResponse>(scan.response), "measured response"}}) {
    if (present)
      sentences.push_back(fmt::format("Interfile has no place for the scan's {}; .h5 keeps it.", name));
  }
  return sentences;
}

}  // namespace

std::vector<std::string> write_scan(const fs::path& path, const Scan& scan) {
  if (scan.kind != Scan::Kind::emission) refuse("a transmission scan");
  if (std::ranges::any_of(scan.views, [](const View& view) { return view.axial_shift_mm != 0; })) {
    refuse("axial shifts");
  }
  if (std::ranges::any_of(scan.windows, [](const EnergyWindow& window) { return window.ranges.size() > 1; }))
    refuse("an energy window with several ranges");
  const std::vector<Views> sweeps = split_into_sweeps(scan.views);
  const bool off_centre =
      std::ranges::any_of(scan.views, [](const View& view) { return view.lateral_shift_mm != 0; });

  std::string keys = window_keys(scan.windows) + correction_keys(scan.acquisition.corrected) +
                     "!SPECT STUDY (General) :=\n" + position_keys(scan.acquisition.patient_position);
  if (scan.gates > 1) {
    keys += fmt::format("!gated SPECT nesting outer level := Gated\n!number of images in time window := {}\n",
                        scan.gates);
  }
  if (sweeps.size() > 1) keys += fmt::format("number of detector heads := {}\n", sweeps.size());
  for (const Views sweep : sweeps) {
    keys += sweep_keys(scan.detector, sweep);
    if (off_centre)
      keys += fmt::format("Centre_of_rotation := Single_value\n!X_offset := {}\n", sweep[0].lateral_shift_mm);
  }

  const std::size_t sweep_values = scan.bins() / sweeps.size();
  std::vector<std::span<const float>> pieces;
  for (int window = 0; window < std::ssize(scan.windows); ++window) {
    for (std::size_t sweep = 0; sweep < sweeps.size(); ++sweep) {
      for (int gate = 0; gate < scan.gates; ++gate) {
        pieces.push_back(scan.counts_of(window, gate).subspan(sweep * sweep_values, sweep_values));
      }
    }
  }
  write_pair(path, "3.3", scan.gates > 1 ? "GSPECT" : "Tomographic", keys + remarks_for(scan), pieces);
  return left_out(scan);
}

}  // namespace photopeak::io::interfile
