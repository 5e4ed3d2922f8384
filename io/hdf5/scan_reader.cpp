#include <algorithm>
#include <cmath>

#include "io/hdf5/hdf5.hpp"
#include "io/hdf5/optics.hpp"
#include "io/support/scan_fields.hpp"
#include "io/support/text.hpp"
#include "io/support/views.hpp"
#include "recon/core/error.hpp"
#include "recon/core/validate.hpp"

namespace photopeak::io::hdf5 {
namespace {

template <class T, std::size_t count>
void read_view_fields(const Reader& file, const std::array<std::pair<const char*, T View::*>, count>& table,
                      std::vector<View>& views) {
  for (const auto& [item, field] : table) {
    if (!file.has(item)) continue;
    const std::vector<double> numbers = file.numbers(item, views.size());
    for (std::size_t i = 0; i < views.size(); ++i) views[i].*field = fields::from_number<T>(numbers[i]);
  }
}

std::vector<View> read_views(const Reader& file, std::size_t count) {
  const auto angles = file.values<double>("angles_deg", limits::views);
  if (angles.size() != count) throw Error("has {} angles for the {} views of /counts", angles.size(), count);
  std::vector<View> views = views_at(angles, "/angles_deg");
  read_view_fields(file, fields::view_numbers, views);
  read_view_fields(file, fields::view_indices, views);
  read_view_fields(file, fields::view_flags, views);
  if (!file.has("stop")) number_stops(views);
  return views;
}

std::vector<EnergyWindow> read_windows(const Reader& file, std::size_t count) {
  constexpr std::size_t most_ranges = 64;
  std::vector<EnergyWindow> windows(count);
  const std::vector<std::string> names = file.texts("window_names");
  for (std::size_t i = 0; i < std::min(count, names.size()); ++i) windows[i].name = printable(names[i]);
  if (!file.has("windows_kev")) return windows;

  const Shape shape = file.shape("windows_kev");
  const auto levels = file.values<double>("windows_kev", 2 * most_ranges * count);
  if (shape.empty() || shape.back() != 2 || std::cmp_not_equal(shape.size() > 1 ? shape[0] : 1, count)) {
    throw Error("/windows_kev must be [window][2] or [window][range][2], for the {} in /counts", count);
  }
  for (std::size_t i = 0; i < levels.size(); i += 2) {
    if (!std::isnan(levels[i]))
      windows[i / (levels.size() / count)].ranges.push_back({levels[i], levels[i + 1]});
  }
  return windows;
}

/// An array with one value for each pixel. A transposed one has the right size, so its sides are checked.
template <class T>
std::vector<T> read_pixels(const Reader& file, const std::string& item, const Detector& detector,
                           std::size_t size) {
  if (!file.has(item)) return {};
  const Shape shape = file.shape(item);
  if (shape.size() < 2 || shape.back() != detector.columns || shape.end()[-2] != detector.rows) {
    throw Error("/{} must have {} rows of {} columns, as /counts has", item, detector.rows, detector.columns);
  }
  return file.values<T>(item, size);
}

void read_companions(const Reader& file, Scan& scan) {
  const Detector& detector = scan.detector;
  scan.live = read_pixels<std::uint8_t>(file, "live", detector, detector.pixels());
  scan.scatter = read_pixels<float>(file, "scatter", detector, scan.bins());
  const Vec3 voxel_mm{detector.column_spacing_mm, detector.column_spacing_mm, detector.row_spacing_mm};
  if (file.has("mu_per_cm")) scan.mu_per_cm = read_volume(file, "mu_per_cm", voxel_mm, scan.centre_mm);
  if (file.has("truth")) scan.truth = read_volume(file, "truth", voxel_mm, scan.centre_mm);
  scan.response = read_response(file);
  scan.optics = read_optics(file);
}

constexpr std::string_view scan_items =
    "kind counts angles_deg pixel_mm radius_mm lateral_shift_mm axial_shift_mm duration_s start_s head stop "
    "columns_reversed rows_reversed centre_mm windows_kev window_names live scatter mu_per_cm truth response "
    "gate_shares acquisition assumptions collimator/kind collimator/hole_mm collimator/length_mm "
    "collimator/septa_mm camera/intrinsic_fwhm_mm camera/energy_fwhm_percent camera/crystal_mm "
    "collimator/focal_length_mm collimator/pinholes_mm collimator/opening_deg camera/detector_distance_mm";

Scan::Kind read_kind(const Reader& file) {
  const std::string kind = lower_case(file.text("kind"));
  if (kind == "transmission") return Scan::Kind::transmission;
  if (kind.empty() || kind == "emission") return Scan::Kind::emission;
  throw Error("/kind is '{}', not 'emission' or 'transmission'", printable(kind));
}

}  // namespace

Response read_response(const Reader& file) {
  if (!file.has("response")) return {};
  if (!file.has("response/kernels")) {
    return GaussianResponse{file.numbers("response/sigma0_mm", 1)[0], file.numbers("response/slope", 1)[0],
                            file.number("response/intrinsic_sigma_mm").value_or(0)};
  }
  const Shape shape = file.shape("response/kernels");
  if (shape.size() != 3) throw Error("/response/kernels must be laid out as [distance][row][column]");
  const std::size_t size = checked_size(shape[2], shape[1], shape[0]);
  const std::vector<double> pixel_mm = file.numbers("response/pixel_mm", 2);
  return MeasuredResponse{.distances_mm = file.numbers("response/distances_mm", shape[0]),
                          .columns = static_cast<int>(shape[2]),
                          .rows = static_cast<int>(shape[1]),
                          .column_spacing_mm = pixel_mm[0],
                          .row_spacing_mm = pixel_mm[1],
                          .kernels = file.values<float>("response/kernels", size)};
}

void note_unknown_items(const Reader& file, std::string_view items, Scan& scan) {
  const std::string all_items = fmt::format("format version written_by {}", items);
  const std::vector<std::string_view> known = filled_pieces(all_items, " ");
  const auto note = [&](const std::string& item) {
    if (std::ranges::count(known, item) == 0)
      scan.assumptions.push_back(
          fmt::format("/{} is not used by Photopeak and was ignored.", printable(item)));
  };
  for (const std::string& name : file.members("")) {
    const bool is_listed_group =
        std::ranges::any_of(known, [&](std::string_view item) { return item.starts_with(name + "/"); });
    const std::vector<std::string> members =
        is_listed_group ? file.members(name) : std::vector<std::string>();
    if (members.empty()) note(name);
    for (const std::string& member : members) note(fmt::format("{}/{}", name, member));
  }
}

Scan read_scan(const fs::path& path) {
  const Reader file(path);
  check_version(file, newest_scan_version);
  if (file.has("system")) return read_custom_scan(file);
  const Acquisition acquisition = read_acquisition(file);
  Shape shape = file.shape("counts");
  if (shape.size() == 2) shape.insert(shape.begin() + 1, 1);  // A sinogram has one row.
  if (shape.size() == 3) shape.insert(shape.begin(), 1);
  if (shape.size() == 4) shape.insert(shape.begin() + 1, 1);
  if (shape.size() != 5) throw Error("/counts must be [view][row][column], after any window and gate axes");
  const std::size_t size = checked_size(
      {.columns = shape[4], .rows = shape[3], .views = shape[2], .windows = shape[0], .gates = shape[1]});

  const std::vector<double> pixel_mm = file.numbers("pixel_mm", 2);
  Scan scan{.kind = read_kind(file),
            .detector = {static_cast<int>(shape[4]), static_cast<int>(shape[3]), pixel_mm[0], pixel_mm[1]},
            .placed = file.has("centre_mm"),
            .head_end_known = file.number("acquisition/head_end_known") != 0,
            .views = read_views(file, shape[2]),
            .windows = read_windows(file, shape[0]),
            .gates = static_cast<int>(shape[1]),
            .counts = file.values<float>("counts", size),
            .acquisition = acquisition,
            .assumptions = file.texts("assumptions")};
  if (scan.placed) std::ranges::copy(file.numbers("centre_mm", 3), scan.centre_mm.begin());
  if (file.has("gate_shares")) scan.gate_shares = file.numbers("gate_shares", scan.gates);
  read_companions(file, scan);
  for (const char* item : {"collimator/septa_mm", "camera/intrinsic_fwhm_mm", "camera/energy_fwhm_percent",
                           "camera/crystal_mm"}) {
    if (!acquisition.collimator_sizes && scan.optics.kind != CollimatorKind::pinhole && file.has(item))
      scan.assumptions.push_back(fmt::format("/{} was ignored, since the holes' sizes are not given.", item));
  }
  note_unknown_items(file, scan_items, scan);
  return scan;
}

}  // namespace photopeak::io::hdf5
