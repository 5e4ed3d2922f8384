#include "io/scan_file.hpp"

#include <algorithm>
#include <tuple>

#include "io/dicom/dicom.hpp"
#include "io/hdf5/hdf5.hpp"
#include "io/interfile/interfile.hpp"
#include "io/output.hpp"
#include "recon/core/error.hpp"
#include "recon/core/reverse_runs.hpp"
#include "recon/core/validate.hpp"

namespace photopeak::io {
namespace {

Scan read_as(Format format, const fs::path& path, const ScanReadOptions& options) {
  switch (format) {
    case Format::dicom:
      return dicom::read_scan(path);
    case Format::interfile:
      return interfile::read_scan(path, options.interfile);
    case Format::data_exchange:
      return hdf5::read_data_exchange(path);
    case Format::nxtomo:
      return hdf5::read_nxtomo(path, options.entry);
    default:
      return hdf5::read_scan(path);
  }
}

void set_axis_column(double column, Scan& scan) {
  const int last = scan.detector.columns - 1;
  if (!(column >= 0 && column <= last))
    throw Error("has columns 0 to {}, so its axis is not at {}", last, column);
  const double shift_mm = (column - last / 2.0) * scan.detector.column_spacing_mm;
  for (View& view : scan.views) view.lateral_shift_mm = view.columns_reversed ? -shift_mm : shift_mm;
}

bool is_same_view(const View& a, const View& b) {
  const auto facts = [](const View& view) {
    return std::tie(view.angle_deg, view.radius_mm, view.lateral_shift_mm, view.axial_shift_mm,
                    view.duration_s);
  };
  return facts(a) == facts(b);
}

bool may_share_photons(const EnergyWindow& a, const EnergyWindow& b) {
  constexpr double rounding_kev = 1;
  for (const EnergyRange& one : a.ranges) {
    for (const EnergyRange& two : b.ranges) {
      if (std::min(one.upper_kev, two.upper_kev) - std::max(one.lower_kev, two.lower_kev) > rounding_kev)
        return true;
    }
  }
  return a.ranges.empty() || b.ranges.empty();
}

}  // namespace

void match_row_order(std::span<float> counts, const Scan& source, const Scan& scan) {
  if (source.head_end_known || source.views[0].rows_reversed == scan.views[0].rows_reversed) return;
  reverse_rows(counts, source.detector);
}

bool join_windows(Scan& scan, const Scan& other) {
  const auto facts = [](const Scan& s) {
    return std::tie(s.kind, s.detector, s.centre_mm, s.gates, s.acquisition.frame_of_reference,
                    s.acquisition.start_clock_s);
  };
  if (facts(scan) != facts(other) || !std::ranges::equal(scan.views, other.views, is_same_view) ||
      std::ranges::find_first_of(scan.windows, other.windows, may_share_photons) != scan.windows.end()) {
    return false;
  }
  scan.windows.insert(scan.windows.end(), other.windows.begin(), other.windows.end());
  scan.counts.insert(scan.counts.end(), other.counts.begin(), other.counts.end());
  match_row_order(std::span(scan.counts).last(other.counts.size()), other, scan);
  return true;
}

Scan read_scan(const fs::path& path, const ScanReadOptions& options) {
  return naming(path, [&] {
    const FileInfo info = identify(path);
    if (info.kind == FileKind::image && info.format == Format::itk) {
      throw Error(
          "is not a scan of projections ({}), since it gives no angles; if it is a stack of views, give "
          "them with --angles, or save it as an HDF5 scan of three items, counts, angles_deg and pixel_mm, "
          "as "
          "docs/formats.md shows",
          info.description);
    }
    Scan scan = read_as(require_kind(info, FileKind::scan), path, options);
    if (options.centre_column) set_axis_column(*options.centre_column, scan);
    validate(scan);
    if (options.needs_counts && std::ranges::none_of(scan.counts, [](float count) { return count > 0; })) {
      throw Error("holds no counts: every pixel is zero");
    }
    return scan;
  });
}

Response read_response_stack(const fs::path& path) {
  return naming(path, [&] {
    if (!hdf5::recognises(InputFile(path))) throw Error("is not an HDF5 file");
    const hdf5::Reader file(path);
    if (!file.has("response/kernels")) throw Error("has no /response/kernels");
    Response response = hdf5::read_response(file);
    validate(response);
    return response;
  });
}

void write_response_stack(const fs::path& path, const MeasuredResponse& stack) {
  naming(path, [&] { hdf5::write_response_stack(path, stack); });
}

std::vector<std::string> write_scan(const fs::path& path, const Scan& scan) {
  return naming(path, [&] {
    const Format format = output_format(path, OutputKind::scan);
    validate(scan);
    if (format == Format::interfile && scan.has_system())
      throw Error("Interfile cannot hold a system model; use .h5");
    if (format == Format::interfile && !scan.optics.is_parallel())
      throw Error("Interfile cannot describe a fan, a cone or pinholes; use .h5");
    if (format == Format::interfile) return interfile::write_scan(path, scan);
    hdf5::write_scan(path, scan);
    return std::vector<std::string>();
  });
}

}  // namespace photopeak::io
