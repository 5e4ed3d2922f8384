#include <algorithm>
#include <cmath>

#include "io/hdf5/hdf5.hpp"
#include "io/hdf5/optics.hpp"
#include "io/output.hpp"
#include "io/support/pixels.hpp"
#include "io/support/scan_fields.hpp"
#include "recon/core/sequences.hpp"

namespace photopeak::io::hdf5 {
namespace {

void write_views(Writer& file, const std::vector<View>& views) {
  file.list("angles_deg", mapped(views, &View::angle_deg));
  for (const auto& [item, field] : fields::view_numbers) file.list(item, mapped(views, field));
  for (const auto& [item, field] : fields::view_indices) file.list(item, mapped(views, field));
  for (const auto& [item, field] : fields::view_flags)
    file.list(item, mapped(views, [flag = field](const View& view) { return std::uint8_t{view.*flag}; }));
}

void write_windows(Writer& file, const std::vector<EnergyWindow>& windows) {
  std::ptrdiff_t ranges = 1;
  for (const EnergyWindow& window : windows) ranges = std::max(ranges, std::ssize(window.ranges));
  std::vector<double> levels;
  for (const EnergyWindow& window : windows) {
    for (const auto& [lower, upper] : window.ranges) levels.insert(levels.end(), {lower, upper});
    levels.insert(levels.end(), 2 * (ranges - window.ranges.size()), NAN);
  }
  file.dataset("windows_kev", levels.data(), {std::ssize(windows), ranges, 2});
  file.texts("window_names", mapped(windows, &EnergyWindow::name));
}

void write_response(Writer& file, const Response& response) {
  if (const auto* gaussian = std::get_if<GaussianResponse>(&response)) {
    file.dataset("response/sigma0_mm", &gaussian->sigma0_mm, {});
    file.dataset("response/slope", &gaussian->slope, {});
    file.dataset("response/intrinsic_sigma_mm", &gaussian->intrinsic_sigma_mm, {});
  } else if (const auto* stack = std::get_if<MeasuredResponse>(&response)) {
    const std::ptrdiff_t distances = std::ssize(stack->distances_mm);
    const std::array pixel_mm{stack->column_spacing_mm, stack->row_spacing_mm};
    file.dataset("response/kernels", stack->kernels.data(), {distances, stack->rows, stack->columns});
    file.dataset("response/distances_mm", stack->distances_mm.data(), {distances});
    file.dataset("response/pixel_mm", pixel_mm.data(), {2});
  }
}

/// The oldest version whose readers, which pass over what they do not know, get the right image.
int version_for(const Scan& scan) {
  const PriorCorrections& corrected = scan.acquisition.corrected;
  const bool timed = std::ranges::any_of(scan.views, [](const View& view) { return view.start_s != 0; });
  const bool corrected_again = corrected.scatter || corrected.attenuation || (corrected.decay && timed);
  const bool describes_collimator = scan.acquisition.collimator_sizes || scan.optics != Optics{};
  return corrected_again || describes_collimator || !scan.gate_shares.empty() ? 2 : 1;
}

}  // namespace

void write_response_stack(const fs::path& path, const MeasuredResponse& stack) {
  AtomicFile output(path);
  require_space(output.temporary(), bytes_of(stack.kernels).size());
  Writer file(output.temporary());
  write_response(file, stack);
  file.close();
  output.commit();
}

void write_scan(const fs::path& path, const Scan& scan) {
  if (scan.has_system()) return write_custom_scan(path, scan);
  const Detector& detector = scan.detector;
  const Shape bins{std::ssize(scan.views), detector.rows, detector.columns};
  Shape shape = bins;
  if (scan.gates > 1) shape.insert(shape.begin(), scan.gates);
  if (scan.gates > 1 || scan.windows.size() > 1) shape.insert(shape.begin(), std::ssize(scan.windows));

  AtomicFile output(path);
  require_space(output.temporary(), bytes_of(scan.counts).size());
  Writer file(output.temporary());
  write_version(file, "photopeak-scan", version_for(scan));
  file.text("kind", scan.kind == Scan::Kind::emission ? "emission" : "transmission");
  file.dataset("counts", scan.counts.data(), shape);
  file.dataset("pixel_mm", std::array{detector.column_spacing_mm, detector.row_spacing_mm}.data(), {2});
  if (scan.placed || scan.centre_mm != Vec3{}) file.dataset("centre_mm", scan.centre_mm.data(), {3});
  write_views(file, scan.views);
  write_windows(file, scan.windows);
  if (!scan.live.empty()) file.dataset("live", scan.live.data(), {detector.rows, detector.columns});
  if (!scan.scatter.empty()) file.dataset("scatter", scan.scatter.data(), bins);
  if (scan.mu_per_cm) write_volume(file, "mu_per_cm", *scan.mu_per_cm);
  if (scan.truth) write_volume(file, "truth", *scan.truth);
  write_response(file, scan.response);
  write_optics(file, scan.optics);
  write_acquisition(file, scan.acquisition);
  if (!scan.head_end_known) file.dataset("acquisition/head_end_known", std::array{0}.data(), {});
  if (!scan.gate_shares.empty()) file.dataset("gate_shares", scan.gate_shares.data(), {scan.gates});
  if (!scan.assumptions.empty()) file.texts("assumptions", scan.assumptions);
  file.close();
  output.commit();
}

}  // namespace photopeak::io::hdf5
