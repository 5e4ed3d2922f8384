#include <algorithm>
#include <cmath>
#include <map>

#include "recon/algorithms/motion/centre.hpp"
#include "recon/core/error.hpp"
#include "recon/core/sequences.hpp"
#include "recon/physics/view_axes.hpp"

namespace photopeak {
namespace {

/// Holds the response of any collimator at any distance.
constexpr double spot_radius_mm = 35;

int fullest_window(const Scan& scan) {
  std::vector<double> totals;
  totals.reserve(scan.windows.size());
  for (int window = 0; window < std::ssize(scan.windows); ++window)
    totals.push_back(sum_of(scan.counts_of(window)));
  return static_cast<int>(std::ranges::max_element(totals) - totals.begin());
}

/// The centroid of the brightest spot, from where the scan says that its centre is pictured.
Shift find_spot(const Scan& scan, int window, std::size_t view) {
  const Detector& detector = scan.detector;
  const std::span pixels = scan.counts_of(window).subspan(view * detector.pixels(), detector.pixels());
  const auto place = [&](std::ptrdiff_t pixel) {
    const auto [row, column] = std::div(pixel, std::ptrdiff_t{detector.columns});
    return Shift{(static_cast<double>(column) - (detector.columns - 1) / 2.0) * detector.column_spacing_mm,
                 (static_cast<double>(row) - (detector.rows - 1) / 2.0) * detector.row_spacing_mm};
  };
  Shift centre = place(std::ranges::max_element(pixels) - pixels.begin());
  const double all = sum_of(pixels);
  for (int pass = 0; pass < 3; ++pass) {
    Shift moment;
    double counts = 0;
    for (std::ptrdiff_t pixel = 0; pixel < std::ssize(pixels); ++pixel) {
      if (pixels[pixel] == 0) continue;
      const Shift at = place(pixel);
      const double x = at.lateral_mm - centre.lateral_mm;
      const double y = at.axial_mm - centre.axial_mm;
      if (x * x + y * y > spot_radius_mm * spot_radius_mm) continue;
      counts += pixels[pixel];
      moment = {moment.lateral_mm + pixels[pixel] * x, moment.axial_mm + pixels[pixel] * y};
    }
    if (!(counts > 0.55 * all)) {
      throw Error("not a scan of one point source: view {} has {:.0f}% of its counts in its brightest spot",
                  view, all > 0 ? 100 * counts / all : 0);
    }
    centre = {centre.lateral_mm + moment.lateral_mm / counts, centre.axial_mm + moment.axial_mm / counts};
  }
  return {centre.lateral_mm - scan.views[view].lateral_shift_mm,
          centre.axial_mm - scan.views[view].axial_shift_mm};
}

/// lateral = offset + x across(1, 0) + y across(0, 1)
struct Spot {
  double per_x = 0;
  double per_y = 0;
  double lateral_mm = 0;
  double axial_mm = 0;
};

/// One head's spots, less their mean.
struct Path {
  std::vector<Spot> spots;
  Spot mean;

  void centre() {
    for (const auto field : {&Spot::per_x, &Spot::per_y, &Spot::lateral_mm, &Spot::axial_mm}) {
      for (const Spot& spot : spots) mean.*field += spot.*field / static_cast<double>(spots.size());
      for (Spot& spot : spots) spot.*field -= mean.*field;
    }
  }
};

/// The source's x and y by least squares, with an offset of its own for each head.
std::array<double, 2> locate(const std::map<int, Path>& paths, std::size_t views) {
  const auto mean_product = [&](double Spot::* a, double Spot::* b) {
    double sum = 0;
    for (const auto& [head, path] : paths) {
      for (const Spot& spot : path.spots) sum += spot.*a * spot.*b;
    }
    return sum / static_cast<double>(views);
  };
  const double xx = mean_product(&Spot::per_x, &Spot::per_x);
  const double xy = mean_product(&Spot::per_x, &Spot::per_y);
  const double yy = mean_product(&Spot::per_y, &Spot::per_y);
  const double xl = mean_product(&Spot::per_x, &Spot::lateral_mm);
  const double yl = mean_product(&Spot::per_y, &Spot::lateral_mm);
  const double determinant = xx * yy - xy * xy;  // 0.25 for a full turn, and 0.0014 for a quarter.
  if (determinant < 1e-3) throw Error("each head must turn by at least 90 degrees to show its axis");
  return {(xl * yy - yl * xy) / determinant, (yl * xx - xl * xy) / determinant};
}

}  // namespace

PointSourceFit fit_point_source(const Scan& scan) {
  const int window = fullest_window(scan);
  std::map<int, Path> paths;
  for (std::size_t view = 0; view < scan.views.size(); ++view) {
    const ViewAxes axes(scan.views[view].angle_deg);
    const Shift spot = find_spot(scan, window, view);
    paths[scan.views[view].head].spots.push_back(
        {axes.across(1, 0), axes.across(0, 1), spot.lateral_mm, spot.axial_mm});
  }
  double z = 0;
  for (auto& [head, path] : paths) {
    path.centre();
    z += path.mean.axial_mm / static_cast<double>(paths.size());
  }
  const std::array<double, 2> place = locate(paths, scan.views.size());
  const auto miss = [&](const Spot& spot) {
    return spot.lateral_mm - place[0] * spot.per_x - place[1] * spot.per_y;
  };

  PointSourceFit fit{{scan.centre_mm[0] + place[0], scan.centre_mm[1] + place[1], scan.centre_mm[2] + z}};
  for (const auto& [head, path] : paths) {
    Shift wobble;
    const double weight = 1 / std::sqrt(static_cast<double>(path.spots.size()));
    for (const Spot& spot : path.spots)
      wobble = {std::hypot(wobble.lateral_mm, weight * miss(spot)),
                std::hypot(wobble.axial_mm, weight * spot.axial_mm)};
    fit.heads.push_back({head, {miss(path.mean), path.mean.axial_mm - z}, wobble});
  }
  return fit;
}

}  // namespace photopeak
