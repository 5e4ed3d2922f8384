#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "recon/backend/layout.hpp"
#include "recon/projectors/parallel/batch.hpp"

/// The projector for any collimator on any grid. The detector is parallel to the axis, so all voxels of a
/// line along z share their depth, and with it their magnification, their bins and their blur. The host
/// therefore *traces* each view once, into a *sample* for each bin that a line falls on. The kernels know no
/// collimator:
///
///     image  --samples-->  layers [view][knot][bin][row]  --blur-->  projections
///
/// A sample stretches its line from slices to rows, weights it by a line of its ray's table, and shares it
/// between the layers of two knots. The layers and their blur are those of parallel/batch.hpp.
namespace photopeak::traced {

using parallel::Half;

/// A ray's table covers whole runs of so many rows.
inline constexpr int row_granule = 16;

struct alignas(16) Sample {
  int line;   ///< What it reads: a line of the image, or in back projection one of the first knot's layer.
  int table;  ///< Where row 0 of its line of the tables would be, in units of four values.
  float weight;
  float knot;  ///< The nearer knot's number, plus the farther one's share.

  [[nodiscard]] PHOTOPEAK_FORMULA int near_knot() const { return static_cast<int>(knot); }
  [[nodiscard]] PHOTOPEAK_FORMULA float far_weight() const { return weight * (knot - near_knot()); }
  [[nodiscard]] PHOTOPEAK_FORMULA float near_weight() const { return weight - far_weight(); }
  [[nodiscard]] PHOTOPEAK_FORMULA std::ptrdiff_t table_index() const { return std::ptrdiff_t{4} * table; }
};

/// Value i of what a sample makes lies at `first` + i `step` in what it reads.
struct Stretch {
  float first;
  float step;
  /// The rows of the layers that it touches.
  std::int16_t first_row;
  std::int16_t end_row;
};

/// The length over which two intervals overlap, by the distance between their middles. This is the
/// distance-driven weight (De Man and Basu 2004), which is the same seen from either interval.
struct Overlap {
  float reach;
  float most;

  PHOTOPEAK_FORMULA Overlap(float width, float other_width)
      : reach(0.5F * (width + other_width)), most(lesser(width, other_width)) {}

  /// A voxel's shadow is at least `least_rows` high. The first of these is in slices, and the second in rows.
  PHOTOPEAK_FORMULA static Overlap of_slices(float slices_per_row, float least_rows) {
    return {greater(1.0F, least_rows * std::abs(slices_per_row)), std::abs(slices_per_row)};
  }
  PHOTOPEAK_FORMULA static Overlap of_rows(float rows_per_slice, float least_rows) {
    return {greater(std::abs(rows_per_slice), least_rows), 1};
  }

  [[nodiscard]] PHOTOPEAK_FORMULA float at(float distance) const {
    return clamped(reach - std::abs(distance), 0.0F, most);
  }
  /// The first whole number within reach of `place`, and how many there can be.
  [[nodiscard]] PHOTOPEAK_FORMULA float first_tap(float place) const { return std::floor(place - reach) + 1; }
  [[nodiscard]] PHOTOPEAK_FORMULA int taps() const { return static_cast<int>(std::ceil(2 * reach)); }
};

/// The rays of one bin and one beam, which lie in a plane along z. They are followed away from the detector
/// in *steps*, from one row of the grid to the next (Joseph 1982). Their table [step][row] holds the share of
/// a voxel's photons that gets out, times the cosines of `Beam`.
struct Ray {
  int table = 0;  ///< In units of four values.
  int steps = 0;
  IndexRange tabulated_rows;
  IndexRange open_rows;  ///< The table holds 0 in the others.

  /// The image's line at step 0 and place 0, and the strides from there.
  int first_line = 0;
  int lines_per_step = 0;
  int lines_per_place = 0;
  int places = 0;
  float first_place = 0;
  float places_per_step = 0;

  /// At step 0: the slice that row 0 passes, and the slices for each row. Then their change with each step.
  float first_slice = 0;
  float slices_per_row = 0;
  float first_slice_per_step = 0;
  float slices_per_row_per_step = 0;

  float depth_cm_per_step = 0;
  /// For each unit of depth: the move along the columns, and that along the rows.
  float lateral_slope = 0;
  float first_axial_slope = 0;
  float axial_slope_per_row = 0;

  bool through_pinhole = false;
  std::array<float, 3> axis{};
  float edge_cosine = 0;
  float edge_width = 1;  ///< The change in that cosine across a pixel.

  /// Between a line of the image and the one at the next place.
  struct Crossing {
    int line;
    float next_share;
  };

  [[nodiscard]] PHOTOPEAK_FORMULA int rows() const { return tabulated_rows.end - tabulated_rows.begin; }
  [[nodiscard]] PHOTOPEAK_FORMULA std::ptrdiff_t table_index(int step, int row) const {
    return std::ptrdiff_t{4} * table + std::ptrdiff_t{1} * step * rows() + row - tabulated_rows.begin;
  }

  /// Beside the grid it falls on the image's border of zeros.
  [[nodiscard]] PHOTOPEAK_FORMULA Crossing crossing(int step) const {
    const float place = clamped(first_place + step * places_per_step, -1.0F, static_cast<float>(places));
    const float before = lesser(std::floor(place), places - 1.0F);
    return {first_line + step * lines_per_step + static_cast<int>(before) * lines_per_place, place - before};
  }

  /// Row r passes the slice `first` + r `step`.
  [[nodiscard]] PHOTOPEAK_FORMULA Stretch slices_at(int step) const {
    return {first_slice + step * first_slice_per_step, slices_per_row + step * slices_per_row_per_step, 0, 0};
  }

  /// The length of the ray for each unit of depth.
  [[nodiscard]] PHOTOPEAK_FORMULA float secant(int row) const {
    const float axial_slope = first_axial_slope + row * axial_slope_per_row;
    return std::sqrt(1 + lateral_slope * lateral_slope + axial_slope * axial_slope);
  }

  /// The cosines of `Beam`, and the share of the pixel that lies within a pinhole's opening.
  [[nodiscard]] PHOTOPEAK_FORMULA float obliquity(int row) const {
    const float cosine = 1 / secant(row);
    const float off_axis = cosine * (axis[0] * lateral_slope +
                                     axis[1] * (first_axial_slope + row * axial_slope_per_row) + axis[2]);
    const float opening = greater(off_axis, 0.0F) * saturated(0.5F + (off_axis - edge_cosine) / edge_width);
    const float factor = cosine * cosine * (through_pinhole ? opening : 1.0F);
    const bool open = (row >= open_rows.begin) & (row < open_rows.end);
    return open ? factor : 0.0F;
  }

  /// The attenuation coefficient where a row's ray is at a step. The body goes on past the last slices.
  [[nodiscard]] PHOTOPEAK_FORMULA float mu_at(const float* mu, const Layout& image, int step, int row) const {
    const auto [line, next_share] = crossing(step);
    const Stretch slices = slices_at(step);
    const float slice = clamped(slices.first + row * slices.step, 0.0F, image.depth - 1.0F);
    const int below = static_cast<int>(slice);
    const auto along = [&](int of_line) {
      const float* values = mu + std::ptrdiff_t{1} * of_line * image.pitch + below;
      return values[0] + (slice - below) * (values[1] - values[0]);
    };
    const float first = along(line);
    return first + next_share * (along(line + lines_per_place) - first);
  }
};

/// From one image to another that has other slices.
struct Reslicing {
  Layout from;
  Layout to;
  Stretch stretch;
  Overlap overlap;
  float weight;
};

/// Samples in groups. Group i runs from `starts[i]` to `starts[i + 1]`.
struct SampleList {
  const int* starts = nullptr;
  const Sample* samples = nullptr;
  const Stretch* stretches = nullptr;  ///< One for each sample; none if the batch is level.
};

/// Views that are worked on together. The pointers are to device arrays.
struct Batch {
  int views = 0;
  Layout image;   ///< Of what the samples read.
  Layout medium;  ///< Of the mu map.
  int bins = 0;
  int depth = 0;  ///< Of a line of the layers.
  int knots = 0;  ///< At least 2.
  /// Whether a layer's rows are the slices of `image`, so that no sample is stretched.
  bool level = false;
  float least_rows = 0;  ///< See `Overlap`.
  float most_step = 1;   ///< Of any stretch.
  const Ray* rays = nullptr;
  int ray_count = 0;
  SampleList by_bin;   ///< [view][bin], each group in the order of its knots.
  SampleList by_line;  ///< [y][x] of the image, each group in the order of the views.
  Half* tables = nullptr;
  float* layers = nullptr;

  /// In the first knot's layer.
  [[nodiscard]] PHOTOPEAK_FORMULA int layer_line(int view, int bin) const {
    return view * knots * bins + bin;
  }
  [[nodiscard]] PHOTOPEAK_FORMULA float* layer(int line, int knot) const {
    return layers + std::ptrdiff_t{1} * (line + knot * bins) * depth;
  }
};

}  // namespace photopeak::traced
