#include "recon/scatter/cells.hpp"

#include <algorithm>
#include <cmath>

#include "recon/backend/layout.hpp"
#include "recon/core/parallel.hpp"
#include "recon/prepare/resample.hpp"

namespace photopeak::scatter {
namespace {

int at_least_one(double value) {
  return std::max(static_cast<int>(std::lround(value)), 1);
}

double width_mm(const Grid& grid) {
  return std::max(grid.size[0], grid.size[1]) * grid.spacing_mm[0];
}

/// Where a fine pixel lies between two coarse ones.
struct Between {
  int before;
  int after;
  float onward;
};

std::vector<Between> place_pixels(int fine, int in_bin, int coarse) {
  std::vector<Between> places;
  for (int pixel = 0; pixel < fine; ++pixel) {
    const double at = std::clamp((pixel + 0.5) / in_bin - 0.5, 0.0, coarse - 1.0);
    const auto before = static_cast<int>(at);
    places.push_back({before, std::min(before + 1, coarse - 1), static_cast<float>(at - before)});
  }
  return places;
}

}  // namespace

Cells::Cells(const CameraGeometry& camera, const Grid& modelled)
    : fine_(camera.detector),
      columns_in_bin_(at_least_one(width_mm(modelled) / fine_.column_spacing_mm / 70)),
      rows_in_bin_(std::min(at_least_one(columns_in_bin_ * fine_.column_spacing_mm / fine_.row_spacing_mm),
                            fine_.rows)),
      coarse_(camera) {
  const Detector& binned =
      coarse_.detector = {divide_up(fine_.columns, columns_in_bin_), divide_up(fine_.rows, rows_in_bin_),
                          columns_in_bin_ * fine_.column_spacing_mm, rows_in_bin_ * fine_.row_spacing_mm};
  // The last bins may reach past the detector, which moves its middle.
  for (Pose& pose : coarse_.poses) {
    pose.lateral_shift_mm -= (binned.columns * columns_in_bin_ - fine_.columns) * fine_.column_spacing_mm / 2;
    pose.axial_shift_mm -= (binned.rows * rows_in_bin_ - fine_.rows) * fine_.row_spacing_mm / 2;
  }
  if (std::holds_alternative<MeasuredResponse>(camera.collimator.response)) coarse_.collimator.response = {};
}

SpectModel Cells::model(const Image& mu_per_cm) const {
  const Grid& fine = mu_per_cm.grid;
  const double cell_mm = coarse_.detector.column_spacing_mm;
  const double slice_mm = coarse_.detector.row_spacing_mm;
  const auto covering = [](double cells) { return static_cast<int>(std::ceil(cells - 1e-3)); };
  const int width = covering(width_mm(fine) / cell_mm);

  // The slices are level with the first view's rows.
  const double first_row_mm = coarse_.poses.front().centre_mm[2] - fine_.rows * fine_.row_spacing_mm / 2;
  const auto [low_mm, high_mm] = extent_mm(fine, 2);
  const int first = -covering((first_row_mm - low_mm) / slice_mm);
  const int end = covering((high_mm - first_row_mm) / slice_mm);
  const Grid grid =
      Grid::centred({width, width, end - first}, {cell_mm, cell_mm, slice_mm},
                    {fine.centre_mm()[0], fine.centre_mm()[1], first_row_mm + (first + end) * slice_mm / 2});
  if (mu_per_cm.values.empty()) return make_model(coarse_, grid, {});
  return make_model(coarse_, grid, {resample(mu_per_cm, grid, {.extend_ends = true}).values});
}

std::vector<float> Cells::bin(std::span<const float> counts) const {
  const Detector& coarse = coarse_.detector;
  const auto in_bin = static_cast<float>(columns_in_bin_ * rows_in_bin_);
  std::vector<float> binned(coarse_.poses.size() * coarse.pixels());
  parallel_for(coarse_.poses.size(), [&](std::size_t view) {
    float* sums = &binned[view * coarse.pixels()];
    std::vector<float> measured(coarse.pixels());
    const float* count = &counts[view * fine_.pixels()];
    for (int row = 0; row < fine_.rows; ++row) {
      for (int bin = row / rows_in_bin_ * coarse.columns, column = 0; column < fine_.columns; ++bin) {
        for (const int end = std::min(column + columns_in_bin_, fine_.columns); column < end;
             ++column, ++count) {
          sums[bin] += std::max(*count, 0.F);
          measured[bin] += *count >= 0 ? 1 : 0;
        }
      }
    }
    for (std::size_t i = 0; i < measured.size(); ++i)
      sums[i] = 2 * measured[i] >= in_bin ? sums[i] * in_bin / measured[i] : not_measured;
  });
  return binned;
}

std::vector<float> Cells::refine(std::span<const float> binned) const {
  const Detector& coarse = coarse_.detector;
  const std::vector<Between> columns = place_pixels(fine_.columns, columns_in_bin_, coarse.columns);
  const std::vector<Between> rows = place_pixels(fine_.rows, rows_in_bin_, coarse.rows);
  const float share = 1 / static_cast<float>(columns_in_bin_ * rows_in_bin_);
  std::vector<float> fine(coarse_.poses.size() * fine_.pixels());
  parallel_for(coarse_.poses.size(), [&](std::size_t view) {
    const auto row_at = [&](std::size_t row) {
      return &binned[view * coarse.pixels() + row * coarse.columns];
    };
    const auto blend = [](float a, float b, float onward) { return a + onward * (b - a); };
    std::vector<float> line(coarse.columns);
    float* out = &fine[view * fine_.pixels()];
    for (const Between& row : rows) {
      for (int x = 0; x < coarse.columns; ++x)
        line[x] = share * blend(row_at(row.before)[x], row_at(row.after)[x], row.onward);
      for (const Between& column : columns)
        *out++ = blend(line[column.before], line[column.after], column.onward);
    }
  });
  return fine;
}

}  // namespace photopeak::scatter
