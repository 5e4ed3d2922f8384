#include "app/job/geometry_options.hpp"

#include "app/job/naming_file.hpp"
#include "recon/core/validate.hpp"

namespace photopeak {
namespace {

std::vector<double> for_each_view(const std::vector<double>& given, std::size_t views,
                                  std::string_view flag) {
  if (given.empty()) return std::vector<double>(views);
  if (given.size() == views && views != 2) return given;
  if (given.size() != 2) {
    throw Error("it has {} views, and {} has {} values; give the first and the step, or one for each view",
                views, flag, given.size());
  }
  std::vector<double> values(views);
  for (std::size_t view = 0; view < views; ++view)
    values[view] = given[0] + static_cast<double>(view) * given[1];
  return values;
}

Scan read_stack(const std::string& path, const StackOptions& options) {
  Image image = io::read_image(path).image;
  return naming_file(path, [&] {
    if (image.frames > 1) throw Error("it has {} frames, and a stack of projections has one", image.frames);
    const auto [columns, rows, views] = image.grid.size;
    const std::vector<double>& pixel_mm = options.pixel_mm;
    Scan scan{
        .detector = {columns, rows, pixel_mm.empty() ? image.grid.spacing_mm[0] : pixel_mm.front(),
                     pixel_mm.empty() ? image.grid.spacing_mm[1] : pixel_mm.back()},
        .windows = {{}},
        .counts = std::move(image.values),
        .assumptions = {"The stack's slices are taken as views, in the order and with the columns and rows "
                        "of an HDF5 scan."}};
    const std::vector<double> angles_deg = for_each_view(options.angles_deg, views, "--angles");
    const std::vector<double> shifts_mm = for_each_view(options.axial_shifts_mm, views, "--axial-shifts");
    for (int view = 0; view < views; ++view)
      scan.views.push_back({.angle_deg = angles_deg[view], .axial_shift_mm = shifts_mm[view], .stop = view});
    validate(scan);
    return scan;
  });
}

}  // namespace

std::vector<ScanFile> read_stacks(const InputOptions& job) {
  if (job.scans.size() != 1) throw UsageError("--angles describes one image file that is a stack of views");
  std::vector<ScanFile> files(1);
  files.front().path = job.scans.front();
  files.front().scan = read_stack(job.scans.front(), job.stack);
  return files;
}

void override_optics(const OpticsOptions& given, Scan& scan) {
  if (given == OpticsOptions{}) return;
  if (scan.has_system()) throw Error("the scan's /system is its whole model, so no collimator can be given");
  Optics& optics = scan.optics;
  if (given.kind && given.kind != optics.kind) {
    const auto converges = [](CollimatorKind kind) {
      return kind == CollimatorKind::fan || kind == CollimatorKind::cone;
    };
    if (!converges(optics.kind) || !converges(*given.kind)) optics = {};
    optics.kind = *given.kind;
  }
  if (given.focal_length_mm) optics.focal_length_mm = given.focal_length_mm;
  if (given.detector_distance_mm) optics.detector_distance_mm = given.detector_distance_mm;
  if (given.opening_deg) optics.opening_deg = given.opening_deg;
  if (given.intrinsic_fwhm_mm) optics.intrinsic_fwhm_mm = given.intrinsic_fwhm_mm;
  if (!given.diameters_mm.empty()) optics.diameters_mm = given.diameters_mm;
  if (given.pinholes_mm.size() % 2 != 0) throw UsageError("--pinholes takes two numbers for each pinhole");
  if (!given.pinholes_mm.empty()) optics.pinholes_mm.clear();
  for (std::size_t i = 0; i < given.pinholes_mm.size(); i += 2)
    optics.pinholes_mm.push_back({given.pinholes_mm[i], given.pinholes_mm[i + 1]});

  const bool pinhole = optics.kind == CollimatorKind::pinhole;
  if (!pinhole && (given.opening_deg || given.intrinsic_fwhm_mm || !given.diameters_mm.empty() ||
                   !given.pinholes_mm.empty()))
    throw UsageError(
        "--pinhole-diameter, --pinholes, --opening and --intrinsic-fwhm need --collimator-kind pinhole");
  if (optics.is_parallel() && (given.focal_length_mm || given.detector_distance_mm))
    throw UsageError("--focal-length and --detector-distance need --collimator-kind fan, cone or pinhole");
  if (optics.diameters_mm.size() > 1 && optics.diameters_mm.size() != optics.pinholes_mm.size())
    throw UsageError("--pinhole-diameter takes one value, or one for each of --pinholes");
  validate(optics);
  if (pinhole) scan.acquisition.collimator_sizes.reset();
}

}  // namespace photopeak
