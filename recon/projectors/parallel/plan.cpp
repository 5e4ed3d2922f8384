#include "recon/projectors/parallel/plan.hpp"

#include <cmath>
#include <utility>

namespace photopeak::parallel {
namespace {

using Point = std::array<int, 2>;

/// The first and last voxel of each row that attenuates in any slice.
std::vector<Point> attenuating_outline(const SpectModel& model) {
  if (model.mu_per_cm.empty()) return {};
  const int size = model.grid.size[0];
  const std::size_t area = std::size_t{1} * size * size;
  std::vector<float> total(area);
  for (const float* slice = model.mu_per_cm.data(); slice < &model.mu_per_cm.back() + 1; slice += area) {
#pragma omp simd
    for (std::size_t i = 0; i < area; ++i) total[i] += slice[i];
  }
  std::vector<Point> outline;
  for (int y = 0; y < size; ++y) {
    int first = 0;
    int last = size - 1;
    while (first <= last && total[y * size + first] == 0) ++first;
    while (last > first && total[y * size + last] == 0) --last;
    if (first <= last) outline.insert(outline.end(), {{first, y}, {last, y}});
  }
  return outline;
}

/// The outline's samples and one more on every side, where the transmission has stopped changing.
TableBox table_around(const std::vector<Point>& outline, const RayGeometry& rays, int bins) {
  if (outline.empty()) return {};
  int first_step = rays.size - 1;
  int last_step = 0;
  int first_bin = bins - 1;
  int last_bin = 0;
  for (const auto& [x, y] : outline) {
    const RayGeometry::Voxel voxel = rays.voxel_at(x, y);
    const int bin = rays.shadow(voxel).bin;
    first_step = std::min(first_step, std::max(voxel.step - 1, 0));
    last_step = std::max(last_step, std::min(voxel.step + 1, rays.size - 1));
    first_bin = std::min(first_bin, std::max(bin - 1, 0));
    last_bin = std::max(last_bin, std::min(bin + 2, bins - 1));
  }
  return {first_step, last_step - first_step + 1, first_bin, last_bin - first_bin + 1};
}

void set_image_strides(ViewPlan& view, const Layout& image) {
  const RayGeometry& rays = view.rays;
  view.lines_per_step = rays.steps.per_x + rays.steps.per_y * image.lines_per_plane;
  view.lines_per_place = rays.places.per_x + rays.places.per_y * image.lines_per_plane;
  view.first_line =
      image.line(0, 0) - rays.steps.first * view.lines_per_step - rays.places.first * view.lines_per_place;
}

/// A sample u bins from the axis and v rows beyond it lies (v - u b) / c voxels beyond the axis, where b is
/// the shadow's move for each step and c its width.
void set_distances(ViewPlan& view, double radius_mm, double axis_bin, double voxel_mm,
                   const DepthKnots& knots) {
  const double per_step = voxel_mm / view.rays.width / knots.node_mm;
  const double per_bin = -view.rays.edge_per_step * per_step;
  view.nodes_per_step = static_cast<float>(per_step);
  view.nodes_per_bin = static_cast<float>(per_bin);
  view.first_node = static_cast<float>((radius_mm - knots.nearest_mm) / knots.node_mm -
                                       (view.rays.size - 1) / 2.0 * per_step - axis_bin * per_bin);
}

/// How far the cylinder's shadow passes the detector's edge in any view.
int overhang_bins(const SpectModel& model) {
  const double middle = (model.detector.columns - 1) / 2.0;
  double farthest = 0;
  for (const ViewGeometry& view : model.views)
    farthest = std::max(farthest, std::abs(view.axis_column - middle));
  return std::max(0, static_cast<int>(std::ceil(farthest + (model.grid.size[0] - 1) / 2.0 - middle - 1e-6)));
}

/// The first multiple of `granule` from `size` on that has no prime factor over 7.
int transform_size(int size, int granule) {
  for (size = round_up(size, granule);; size += granule) {
    int rest = size;
    for (const int prime : {2, 3, 5, 7}) {
      while (rest % prime == 0) rest /= prime;
    }
    if (rest == 1) return size;
  }
}

/// Large enough that nothing which wraps around lands on a bin or a row.
void size_transforms(const SpectModel& model, ProjectionPlan& plan) {
  double rows_beyond = 0;
  for (const ViewPlan& view : plan.views) {
    const double first_row = model.views[view.stored].first_slice_row + view.first_slice;
    rows_beyond = std::max({rows_beyond, first_row, model.detector.rows - first_row - plan.depth});
  }
  const int reach = plan.knots.axial_reach();
  plan.fft_margin = std::min(static_cast<int>(std::ceil(rows_beyond)), reach);
  const int seen_depth = plan.depth + plan.fft_margin;
  plan.fft_depth = transform_size(seen_depth + std::min(reach, seen_depth), 4);
  plan.fft_lines = transform_size(plan.bins + std::min(plan.knots.lateral_reach(), plan.bins), 16);
}

}  // namespace

ProjectionPlan::ProjectionPlan(const SpectModel& model, const std::vector<int>& order, const Layout& image,
                               int lanes)
    : knots(DepthKnots::of(model)),
      margin_bins(std::min(overhang_bins(model), knots.lateral_reach())),
      bins(model.detector.columns + 2 * margin_bins) {
  const std::vector<Point> outline = attenuating_outline(model);
  const int granule = std::min(lanes, image.pitch);
  const int reach = knots.axial_reach();
  depth = granule;
  for (const int stored : order) {
    const ViewGeometry& geometry = model.views[stored];
    const double axis_bin = geometry.axis_column + margin_bins;
    ViewPlan view{.rays = RayGeometry::of(geometry.angle_deg, axis_bin, image.width), .stored = stored};
    view.table = table_around(outline, view.rays, bins);
    set_image_strides(view, image);
    set_distances(view, geometry.radius_mm, axis_bin, model.detector.column_spacing_mm, knots);

    // Of a long image, a view sees only the slices that the blur can bring onto its rows.
    const int first = static_cast<int>(std::floor(-geometry.first_slice_row)) - reach;
    const int end = static_cast<int>(std::ceil(model.detector.rows - geometry.first_slice_row)) + reach;
    view.first_slice = round_down(std::clamp(first, 0, image.depth - 1), granule);
    depth = std::max(depth, round_up(std::clamp(end, 0, image.depth), granule) - view.first_slice);
    views.push_back(view);
  }
  for (ViewPlan& view : views) view.first_slice = std::min(view.first_slice, image.pitch - depth);
  if (knots.stack) size_transforms(model, *this);
}

ProjectionPlan::ProjectionPlan(const SpectModel& model, const std::vector<int>& order, DepthKnots layer_knots,
                               int margin, int layer_depth)
    : knots(std::move(layer_knots)),
      margin_bins(margin),
      bins(model.detector.columns + 2 * margin),
      depth(layer_depth) {
  for (const int stored : order) views.push_back({.stored = stored});
  if (knots.stack) size_transforms(model, *this);
}

BlurPlan::BlurPlan(const SpectModel& model, const ProjectionPlan& plan, Direction direction, int granule) {
  // `response` spreads a point of the layers over the detector. Gathering on the detector takes it mirrored,
  // and the adjoint takes it as it is.
  const auto add = [&](const Taps& response, int start_granule) {
    const Taps gather = direction == Direction::to_detector ? response.mirrored() : response;
    const int start = round_down(gather.first, start_granule);
    const Filter filter{start, round_up(gather.last() + 1 - start, granule), static_cast<int>(taps.size())};
    for (int i = 0; i < filter.count; ++i) taps.push_back(static_cast<float>(gather.at(start + i)));
    return filter;
  };
  // A measured response has been applied already, and comes as a single layer that is a whole plane.
  const bool measured = plan.knots.stack.has_value();
  const std::vector<DepthKnots::Knot> knots =
      measured ? std::vector{DepthKnots::Knot{.axial = Taps().moved(-plan.fft_margin)}} : plan.knots.knots;
  for (const auto& knot : knots) lateral.push_back(add(knot.lateral.moved(-plan.margin_bins), 1));
  for (const ViewPlan& view : plan.views) {
    const ViewGeometry& geometry = model.views[view.stored];
    // In a thin stack, most of the response leads from no slice to any row.
    const int slices =
        measured ? plan.fft_depth : std::min(plan.depth, model.grid.size[2] - view.first_slice);
    for (const auto& knot : knots) {
      const Taps response = knot.axial.moved(geometry.first_slice_row + view.first_slice, geometry.scale);
      axial.push_back(add(response.within(1 - slices, model.detector.rows - 1), granule));
    }
  }
}

std::size_t BlurPlan::bytes() const {
  return (lateral.size() + axial.size()) * sizeof(Filter) + taps.size() * sizeof(float);
}

}  // namespace photopeak::parallel
