#include "recon/core/validate.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "recon/core/error.hpp"
#include "recon/core/vec3.hpp"

namespace photopeak {
namespace {

constexpr double farthest_mm = 1e6;
constexpr int most_heads = 64;        // Each costs several detector images, whether or not it has views.
constexpr float most_counts = 1e30F;  // Leaves room for sums in single precision.

void check_count(std::int64_t count, std::int64_t limit, std::string_view what) {
  if (count < 1) throw Error("has {} {}", count, what);
  if (count > limit) throw Error("is too large: {} {}, where the limit is {}", count, what, limit);
}

std::size_t checked_product(double values) {
  if (values > limits::values) {
    throw Error("is too large: {:.0f} values, where the limit is {}", values, limits::values);
  }
  return static_cast<std::size_t>(values);
}

bool is_spacing(double mm) {
  return mm >= 1e-6 && mm <= 1e4;
}

void check_head(const CollimatorSizes& sizes) {
  const auto check = [](std::optional<double> value, double least, double most, std::string_view what) {
    if (value && !(*value >= least && *value <= most))
      throw Error("gives {:g} for {}, which must be from {:g} to {:g}", *value, what, least, most);
  };
  check(sizes.septa_mm, 0.001, 20, "the septa's thickness in mm");
  check(sizes.energy_fwhm_percent, 0.5, 50, "the energy resolution in percent");
  check(sizes.crystal_mm, 0.1, 100, "the crystal's thickness in mm");
}

bool is_length(double mm) {
  return std::abs(mm) <= farthest_mm;
}

/// Whether any bit pattern under `mask` is above that of `limit`, which is positive. Floats of one sign sort
/// like their bits, and b > l exactly when b or l - b has its top bit set. In blocks of a fixed length this
/// vectorises on any x86-64, which an unsigned maximum does not.
bool any_bits_above(std::span<const float> values, std::uint32_t mask, float limit) {
  constexpr std::size_t block = 256;
  std::uint32_t seen = 0;
  const auto take = [&](float value) {
    const std::uint32_t bits = std::bit_cast<std::uint32_t>(value) & mask;
    seen |= bits | (std::bit_cast<std::uint32_t>(limit) - bits);
  };
  for (; values.size() >= block; values = values.subspan(block)) {
    for (std::size_t i = 0; i < block; ++i) take(values[i]);
  }
  std::ranges::for_each(values, take);
  return seen >> 31U != 0;
}

void check_counts(std::span<const float> values, std::size_t expected, std::string_view what) {
  if (values.size() != expected) throw Error("has {} {}, where {} are needed", values.size(), what, expected);
  if (!any_bits_above(values, 0xffffffff, most_counts)) return;
  check_finite(values, what);
  const auto [least, most] = std::ranges::minmax(values);
  if (least < 0) throw Error("has negative {}, down to {:g}", what, least);
  if (most > most_counts) throw Error("has {} up to {:g}, where the limit is {:g}", what, most, most_counts);
}

void check_views(const std::vector<View>& views, CollimatorKind kind) {
  for (std::size_t i = 0; i < views.size(); ++i) {
    const View& view = views[i];
    if (!(std::abs(view.angle_deg) < 1e9)) throw Error("view {} has the angle {}", i, view.angle_deg);
    if (!is_length(view.radius_mm) || view.radius_mm < 0) {
      throw Error("view {} has a radius of {} mm", i, view.radius_mm);
    }
    if (!is_length(view.lateral_shift_mm) || !is_length(view.axial_shift_mm)) {
      throw Error("view {} is shifted by {} and {} mm", i, view.lateral_shift_mm, view.axial_shift_mm);
    }
    if (!std::isfinite(view.duration_s + view.start_s) || view.duration_s < 0) {
      throw Error("view {} starts at {} s and lasts {} s", i, view.start_s, view.duration_s);
    }
    if (std::min(view.head, view.stop) < 0 || view.head >= most_heads || view.stop >= limits::views) {
      throw Error("view {} has head {} and stop {}", i, view.head, view.stop);
    }
  }
  const auto at_first_angle = [&](const View& view) { return view.angle_deg == views[0].angle_deg; };
  // Pinholes see from many directions without turning.
  if (kind != CollimatorKind::pinhole && views.size() > 1 && std::ranges::all_of(views, at_first_angle)) {
    throw Error("all {} views have the same angle", views.size());
  }
}

void check_gate_shares(const Scan& scan) {
  const std::vector<double>& shares = scan.gate_shares;
  if (shares.empty()) return;
  if (std::ssize(shares) != scan.gates)
    throw Error("has {} shares of time for {} gates", shares.size(), scan.gates);
  if (!std::ranges::all_of(shares, [](double share) { return share > 0; }) ||
      std::accumulate(shares.begin(), shares.end(), 0.0) > 1.001) {
    throw Error("has gates whose shares of the time are not positive, or add up to more than 1");
  }
}

void check_windows(const std::vector<EnergyWindow>& windows) {
  for (const EnergyWindow& window : windows) {
    for (const auto& [lower, upper] : window.ranges) {
      if (!std::isfinite(lower + upper) || lower < 0 || upper <= lower) {
        throw Error("has an energy window from {} to {} keV", lower, upper);
      }
    }
  }
}

void check_response(const GaussianResponse& response) {
  for (const double term : {response.sigma0_mm, response.slope, response.intrinsic_sigma_mm}) {
    if (!is_length(term) || term < 0) throw Error("has a collimator response with the term {}", term);
  }
}

void check_response(const MeasuredResponse& response) {
  const std::vector<double>& distances = response.distances_mm;
  const std::size_t size = checked_size(response.columns, response.rows, std::ssize(distances));
  check_counts(response.kernels, size, "response values");
  if (response.columns % 2 == 0 || response.rows % 2 == 0) {
    throw Error("has response images of {} x {}, where both sides must be odd", response.columns,
                response.rows);
  }
  if (!std::ranges::all_of(distances, is_length) ||
      std::ranges::adjacent_find(distances, std::greater_equal()) != distances.end()) {
    throw Error("has response distances that do not ascend");
  }
  if (!is_spacing(response.column_spacing_mm) || !is_spacing(response.row_spacing_mm)) {
    throw Error("has response images without a usable pixel spacing");
  }
}

void check_response(std::monostate /*perfect*/) {}

void check_part(const std::optional<Image>& image, std::string_view name) {
  try {
    if (image) validate(*image);
  } catch (const Error& error) {
    throw Error("its {} {}", name, error.what());
  }
}

}  // namespace

std::size_t checked_size(const ScanSize& size) {
  check_count(size.columns, limits::detector_side, "columns");
  check_count(size.rows, limits::detector_side, "rows");
  check_count(size.views, limits::views, "views");
  check_count(size.windows, limits::windows, "energy windows");
  check_count(size.gates, limits::gates, "gates");
  return checked_product(1.0 * size.columns * size.rows * size.views * size.windows * size.gates);
}

std::size_t checked_bins(const CustomModel& model) {
  check_count(model.views, limits::views, "views");
  return checked_product(1.0 * model.views * model.bins * model.stack);
}

std::size_t checked_size(std::int64_t x, std::int64_t y, std::int64_t z, std::int64_t frames) {
  for (const std::int64_t side : {x, y, z}) check_count(side, limits::image_side, "voxels along one axis");
  check_count(frames, limits::image_side, "frames");
  return checked_product(1.0 * x * y * z * frames);
}

void check_finite(std::span<const float> values, std::string_view what) {
  if (any_bits_above(values, 0x7fffffff, std::numeric_limits<float>::max()))
    throw Error("has NaN or infinite {}", what);
}

void validate(const Response& response) {
  std::visit([](const auto& held) { check_response(held); }, response);
}

void validate(const Image& image) {
  const Grid& grid = image.grid;
  const std::size_t size = checked_size(grid.size[0], grid.size[1], grid.size[2], image.frames);
  if (image.values.size() != size) throw Error("has {} values for {} voxels", image.values.size(), size);
  validate(grid);
  check_finite(image.values);
}

void validate(const Grid& grid) {
  if (!std::ranges::all_of(grid.spacing_mm, is_spacing)) {
    throw Error("has a voxel spacing of {} x {} x {} mm", grid.spacing_mm[0], grid.spacing_mm[1],
                grid.spacing_mm[2]);
  }
  const auto is_unit = [](const Vec3& v) { return std::abs(std::hypot(v[0], v[1], v[2]) - 1) < 1e-2; };
  if (!std::ranges::all_of(grid.origin_mm, is_length) || !std::ranges::all_of(grid.axes, is_unit) ||
      !(std::abs(dot(cross(grid.axes[0], grid.axes[1]), grid.axes[2])) > 0.1)) {
    throw Error("has no usable position or axes");
  }
}

void validate(const Scan& scan) {
  const Detector& detector = scan.detector;
  const CustomModel* custom = sizes_of(scan.system);
  const std::size_t size = custom != nullptr
                               ? checked_bins(*custom)
                               : checked_size({detector.columns, detector.rows, std::ssize(scan.views),
                                               std::ssize(scan.windows), scan.gates});
  if (!is_spacing(detector.column_spacing_mm) || !is_spacing(detector.row_spacing_mm)) {
    throw Error("has a pixel spacing of {} x {} mm", detector.column_spacing_mm, detector.row_spacing_mm);
  }
  if (!std::ranges::all_of(scan.centre_mm, is_length)) throw Error("has no usable position");
  if (const auto* tables = std::get_if<TableModel>(&scan.system)) tables->validate();
  if (const auto* matrix = std::get_if<MatrixModel>(&scan.system)) matrix->validate();
  check_views(scan.views, scan.optics.kind);
  check_windows(scan.windows);
  check_gate_shares(scan);
  if (const auto& sizes = scan.acquisition.collimator_sizes;
      sizes &&
      !(is_spacing(sizes->hole_mm) && is_spacing(sizes->length_mm) &&
        is_length(sizes->intrinsic_fwhm_mm.value_or(0)) && sizes->intrinsic_fwhm_mm.value_or(0) >= 0)) {
    throw Error("has a collimator with holes of {} x {} mm, or an impossible intrinsic resolution",
                sizes->hole_mm, sizes->length_mm);
  }
  if (const auto& sizes = scan.acquisition.collimator_sizes) check_head(*sizes);
  check_counts(scan.counts, size, "counts");
  if (!scan.scatter.empty()) check_counts(scan.scatter, scan.bins(), "scatter values");
  if (!scan.live.empty() && scan.live.size() != detector.pixels()) {
    throw Error("has a mask of {} values for {} pixels", scan.live.size(), detector.pixels());
  }
  validate(scan.response);
  validate(scan.optics);
  check_part(scan.mu_per_cm, "mu map");
  check_part(scan.truth, "truth");
}

}  // namespace photopeak
