#include "recon/projectors/traced/tracer.hpp"

#include <algorithm>
#include <cmath>

#include "recon/physics/view_axes.hpp"

namespace photopeak::traced {
namespace {

std::array<IndexRange, 2> box_around_matter(const SpectModel& model) {
  const auto [width, height, slices] = model.grid.size;
  std::vector<float> total(std::size_t{1} * width * height);
  for (std::size_t first = 0; first < model.mu_per_cm.size(); first += total.size())
    std::transform(total.begin(), total.end(), &model.mu_per_cm[first], total.begin(), std::plus());
  std::array<IndexRange, 2> box{{{width, 0}, {height, 0}}};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      if (total[y * width + x] == 0) continue;
      box = {{{std::min(box[0].begin, x - 1), std::max(box[0].end, x + 2)},
              {std::min(box[1].begin, y - 1), y + 2}}};
    }
  }
  return box[0].begin < box[0].end ? box : std::array<IndexRange, 2>{{{0, 1}, {0, 1}}};
}

/// The whole numbers strictly between two places, of those in `range`.
IndexRange between(double one, double other, IndexRange range) {
  const auto kept = [&](double place) {
    return static_cast<int>(clamped<double>(place, range.begin, range.end));
  };
  return {kept(lesser(one, other) + 1), kept(greater(one, other) + (1 - 1e-9))};
}

/// The rows at which a pinhole's ray is within its opening. Its edge is where (axis . d)^2 = cosine^2 |d|^2,
/// which is a quadratic in the axial slope of the direction d.
IndexRange rows_in_opening(const Ray& ray, int rows) {
  const double cosine = ray.edge_cosine - ray.edge_width / 2;
  const double level = ray.axis[0] * ray.lateral_slope + ray.axis[2];
  const double squares = cosine * cosine - ray.axis[1] * ray.axis[1];
  if (cosine <= 0 || squares <= 0) return {0, rows};
  const double discriminant = level * level - squares * (1 + ray.lateral_slope * ray.lateral_slope);
  if (level <= 0 || discriminant <= 0) return {};
  const auto row_at = [&](double root) {
    return ((level * ray.axis[1] + root) / squares - ray.first_axial_slope) / ray.axial_slope_per_row;
  };
  return between(row_at(cosine * std::sqrt(discriminant)), row_at(-cosine * std::sqrt(discriminant)),
                 {0, rows});
}

}  // namespace

/// Lengths are in millimetres, in the frame of the head as `Beam` has it.
class Tracer::ViewTracer {
 public:
  ViewTracer(const Tracer& tracer, const ViewGeometry& view)
      : tracer_(tracer), view_(view), axes_(view.angle_deg) {}

  TracedView trace() && {
    for (const Beam& beam : tracer_.beams_) {
      for (int bin = 0; bin < layers_.bins; ++bin) add_ray(beam, bin);
    }
    traced_.shadows.reserve(std::size_t{2} * grid_.size[0] * std::min(grid_.size[1], 2 * layers_.bins));
    for (int y = 0; y < grid_.size[1] && view_.scale > 0; ++y) {
      for (int x = tracer_.held_[y].begin; x < tracer_.held_[y].end; ++x) {
        for (int beam = 0; beam < std::ssize(tracer_.beams_); ++beam) add_shadows(x, y, beam);
      }
    }
    for (Ray& ray : traced_.rays) {
      ray.table = static_cast<int>(traced_.table_values / 4);
      if (ray.steps == 0) continue;
      const auto [begin, end] = ray.tabulated_rows;
      ray.tabulated_rows = layers_.level
                               ? IndexRange{0, layers_.depth}
                               : IndexRange{round_down(begin, row_granule), round_up(end, row_granule)};
      traced_.table_values += std::size_t{1} * ray.steps * ray.rows();
    }
    return std::move(traced_);
  }

 private:
  /// Which row of the grid each of a ray's steps is.
  struct Steps {
    int axis;  ///< 0 if they go along x, and 1 if along y.
    int first;
    int direction;
    int last_step;  ///< Beyond it the transmission stays as it is.

    [[nodiscard]] int at(int x, int y) const {
      return clamped(((axis == 0 ? x : y) - first) * direction, 0, last_step);
    }
  };

  [[nodiscard]] double middle(int axis) const { return (grid_.size[axis] - 1) / 2.0; }

  void add_ray(const Beam& beam, int bin) {
    const double picture_mm = first_bin_mm_ + bin * detector_.column_spacing_mm;
    const double slope = beam.columns.slope(picture_mm);
    // In voxels from the grid's middle: where the ray leaves the face, and its move for each mm of depth.
    const auto in_grid = [&](double across_mm, double towards_mm) {
      return std::array{(towards_mm * axes_.sine - across_mm * axes_.cosine) / voxel_mm_,
                        (towards_mm * axes_.cosine + across_mm * axes_.sine) / voxel_mm_};
    };
    const std::array start = in_grid(beam.columns.source_mm(picture_mm, 0) - axis_mm_, view_.radius_mm);
    const std::array move = in_grid(slope, -1);
    const int axis = std::abs(move[1]) > std::abs(move[0]) * (1 - 1e-6) ? 1 : 0;
    const int direction = move[axis] > 0 ? 1 : -1;
    const double depth_per_step = 1 / std::abs(move[axis]);

    const IndexRange matter = tracer_.matter_[axis];
    Steps steps{axis, direction > 0 ? matter.begin : matter.end - 1, direction,
                matter.end - matter.begin - 1};
    const auto first_depth_mm = [&] { return (steps.first - middle(axis) - start[axis]) / move[axis]; };
    if (beam.is_pinhole()) {
      const int behind =
          std::clamp(static_cast<int>(std::ceil(-first_depth_mm() / depth_per_step)), 0, steps.last_step);
      steps.first += direction * behind;
      steps.last_step -= behind;
    }
    steps_.push_back(steps);

    const Layout& image = tracer_.image_;
    const std::array strides{1, image.lines_per_plane};
    const double slice_mm = grid_.spacing_mm[2];
    const double pixel_mm = detector_.row_spacing_mm;
    const double depth_mm = first_depth_mm();
    const auto f = [](double value) { return static_cast<float>(value); };
    Ray ray{.tabulated_rows = {layers_.rows, 0},
            .open_rows = {0, layers_.rows},
            .first_line = image.line(0, 0) + steps.first * strides[axis],
            .lines_per_step = direction * strides[axis],
            .lines_per_place = strides[1 - axis],
            .places = grid_.size[1 - axis],
            .first_place = f(middle(1 - axis) + start[1 - axis] + depth_mm * move[1 - axis]),
            .places_per_step = f(depth_per_step * move[1 - axis]),
            .first_slice = f((beam.rows.source_mm(first_row_mm_, depth_mm) - first_slice_mm_) / slice_mm),
            .slices_per_row = f(beam.rows.scale(depth_mm) * pixel_mm / slice_mm),
            .first_slice_per_step = f(beam.rows.slope(first_row_mm_) * depth_per_step / slice_mm),
            .slices_per_row_per_step = f(beam.rows.scale_per_mm * depth_per_step * pixel_mm / slice_mm),
            .depth_cm_per_step = f(depth_per_step / 10),
            .lateral_slope = f(slope),
            .first_axial_slope = f(beam.rows.slope(first_row_mm_)),
            .axial_slope_per_row = f(beam.rows.scale_per_mm * pixel_mm),
            .through_pinhole = beam.is_pinhole(),
            .axis = {f(beam.axis[0]), f(beam.axis[1]), f(beam.axis[2])},
            .edge_cosine = f(beam.edge_cosine)};
    if (beam.is_pinhole()) {
      const double squared = beam.edge_cosine * beam.edge_cosine;
      ray.edge_width =
          f(std::max(std::sqrt(1 - squared) * squared * std::abs(ray.axial_slope_per_row), 1e-5));
      ray.open_rows = rows_in_opening(ray, layers_.rows);
    }
    traced_.rays.push_back(ray);
  }

  void add_shadows(int x, int y, int number) {
    const Beam& beam = tracer_.beams_[number];
    const double x_mm = (x - middle(0)) * voxel_mm_;
    const double y_mm = (y - middle(1)) * voxel_mm_;
    const double depth_mm = view_.radius_mm - axes_.towards(x_mm, y_mm);
    const double magnification = 1 / beam.columns.scale(depth_mm);
    const double off_focus_mm = (axes_.across(x_mm, y_mm) + axis_mm_ - beam.columns.focus_mm) * magnification;
    const double centre = (beam.columns.focus_mm + off_focus_mm - first_bin_mm_) * bins_per_mm_;
    // The shadow is that of the voxel's side which lies more nearly across the ray, so neighbours' shadows
    // meet.
    const double slope = off_focus_mm * beam.columns.scale_per_mm;
    const double side = std::abs(magnification) * voxel_mm_ * bins_per_mm_;
    const double turned = side * greater(std::abs(slope * axes_.sine - axes_.cosine),
                                         std::abs(slope * axes_.cosine + axes_.sine));
    const double least = layers_.least_columns;
    const double width = least > 1 ? greater(turned, least) : turned + greater(0.0, least - side);
    if (!(std::abs(2 * centre - (layers_.bins - 1)) < layers_.bins + width)) return;
    if (!beam.reaches(depth_mm, view_.radius_mm)) return;

    const double rows_per_mm = 1 / (beam.rows.scale(depth_mm) * detector_.row_spacing_mm);
    const double first_row = (beam.rows.focus_mm - first_row_mm_) / detector_.row_spacing_mm +
                             (first_slice_mm_ - beam.rows.focus_mm) * rows_per_mm;
    const double rows_per_slice = grid_.spacing_mm[2] * rows_per_mm;
    const double beyond = std::copysign(
        Overlap::of_rows(static_cast<float>(rows_per_slice), static_cast<float>(layers_.least_rows)).reach,
        rows_per_slice);
    const double last_row = first_row + (grid_.size[2] - 1) * rows_per_slice;
    const auto stretch = static_cast<float>(std::abs(rows_per_slice));
    traced_.most_step = greater(traced_.most_step, greater(stretch, 1 / stretch));

    const Overlap overlap(static_cast<float>(width), 1);
    const auto weight = static_cast<float>(beam.sensitivity(depth_mm) / width);
    const float knot = layers_.knot_at(beam, depth_mm);
    const IndexRange bins = between(centre - overlap.reach, centre + overlap.reach, {0, layers_.bins});
    for (int bin = bins.begin; bin < bins.end; ++bin) {
      const int index = number * layers_.bins + bin;
      Ray& ray = traced_.rays[index];
      const IndexRange rows = between(first_row - beyond, last_row + beyond, ray.open_rows);
      const float share = overlap.at(static_cast<float>(bin - centre));
      if (rows.begin >= rows.end || share < 1e-6F * overlap.most) continue;
      const int step = steps_[index].at(x, y);
      ray.steps = greater(ray.steps, step + 1);
      ray.tabulated_rows = {lesser(ray.tabulated_rows.begin, rows.begin),
                            greater(ray.tabulated_rows.end, rows.end)};
      traced_.shadows.push_back(
          {x,
           y,
           bin,
           index,
           step,
           weight * share,
           knot,
           {static_cast<float>(first_row), static_cast<float>(rows_per_slice),
            static_cast<std::int16_t>(rows.begin), static_cast<std::int16_t>(rows.end)}});
    }
  }

  const Tracer& tracer_;
  const ViewGeometry& view_;
  const ViewAxes axes_;
  const Grid& grid_ = tracer_.geometry_.grid;
  const Detector& detector_ = tracer_.geometry_.detector;
  const Layers& layers_ = tracer_.layers_;
  const double voxel_mm_ = grid_.spacing_mm[0];
  const double bins_per_mm_ = 1 / detector_.column_spacing_mm;
  const double axis_mm_ = column_mm(detector_, view_.axis_column);
  const double first_bin_mm_ = column_mm(detector_, -layers_.margin_bins);
  const double first_slice_mm_ = row_mm(detector_, view_.first_slice_row);
  const double first_row_mm_ = row_mm(detector_, layers_.first_row(view_));
  std::vector<Steps> steps_;  ///< Of each ray.
  TracedView traced_;
};

Tracer::Tracer(const SpectModel& model, const Layout& image, int lanes)
    : geometry_{model.detector, model.grid, model.views, model.response, {}, model.optics},
      image_(image),
      layers_(model, lanes),
      beams_(beams_of(model.optics)),
      matter_(box_around_matter(model)) {
  const int width = model.grid.size[0];
  for (int y = 0; y < model.grid.size[1]; ++y) {
    int first = 0;
    while (2 * first < width && !model.holds(first, y)) ++first;
    held_.push_back({first, width - first});
  }
}

Layout Tracer::sampled_image() const {
  Layout sampled = image_;
  if (layers_.level) sampled.depth = layers_.rows, sampled.pitch = layers_.depth;
  return sampled;
}

TracedView Tracer::trace(int view) const {
  return ViewTracer(*this, geometry_.views[view]).trace();
}

}  // namespace photopeak::traced
