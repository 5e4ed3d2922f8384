#include "recon/projectors/parallel/depth_knots.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "recon/physics/support.hpp"

namespace photopeak {
namespace {

using Knot = DepthKnots::Knot;

/// Proportional to sigma for a wide Gaussian, and 1 for a single pixel.
double width(const Knot& knot) {
  const auto energy = [](const Taps& taps) {
    return std::inner_product(taps.weights.begin(), taps.weights.end(), taps.weights.begin(), 0.0);
  };
  return 1 / std::sqrt(energy(knot.lateral) * energy(knot.axial));
}

/// The largest difference between `exact` and its mix of `near` and `far`, over its peak.
double mixing_error(const Knot& near, const Knot& exact, const Knot& far) {
  const double t = (exact.distance_mm - near.distance_mm) / (far.distance_mm - near.distance_mm);
  const double share = far_share(t, width(near), width(far));
  const auto value = [](const Knot& knot, int column, int row) {
    return knot.lateral.at(column) * knot.axial.at(row);
  };
  double worst = 0;
  for (int row = 0; row <= far.axial.last(); ++row) {
    for (int column = 0; column <= far.lateral.last(); ++column) {
      const double mixed = std::lerp(value(near, column, row), value(far, column, row), share);
      worst = std::max(worst, std::abs(mixed - value(exact, column, row)));
    }
  }
  return worst / value(exact, 0, 0);
}

/// The farthest node that can follow `near` as a knot. The error is largest about half way.
int next_knot(const std::vector<Knot>& nodes, int near, double tolerance) {
  int far = near + 1;
  while (far + 1 < std::ssize(nodes) &&
         mixing_error(nodes[near], nodes[(near + far + 1) / 2], nodes[far + 1]) <= tolerance) {
    ++far;
  }
  return far;
}

/// With no knots yet, and `intervals` between its nodes over the distances that the model's samples can have.
DepthKnots spanning(const SpectModel& model, int intervals) {
  const auto [closest, widest] = std::ranges::minmax(model.views, {}, &ViewGeometry::radius_mm);
  const double reach_mm = cylinder_mm(model.grid) + model.grid.spacing_mm[0];
  const double nearest_mm = std::max(closest.radius_mm - reach_mm, 0.0);
  const double span_mm = std::max(widest.radius_mm, 0.0) + reach_mm - nearest_mm;
  return {.nearest_mm = nearest_mm, .node_mm = span_mm / intervals};
}

DepthKnots knots_for(const SpectModel& /*model*/, std::monostate /*perfect*/) {
  return {.knots = {Knot{}}, .knot_at_node = {0, 0}};
}

DepthKnots knots_for(const SpectModel& model, const MeasuredResponse& response) {
  // Finely, since these knots fall between nodes.
  constexpr int intervals = 1024;
  DepthKnots result = spanning(model, intervals);
  const ResponseStack& stack = result.stack.emplace(response, model.detector, result.nearest_mm,
                                                    result.nearest_mm + intervals * result.node_mm);
  for (int i = 0; i <= intervals; ++i) {
    result.knot_at_node.push_back(static_cast<float>(stack.knot_at(result.nearest_mm + i * result.node_mm)));
  }
  return result;
}

DepthKnots knots_for(const SpectModel& model, const GaussianResponse& response) {
  const Detector& detector = model.detector;
  constexpr int intervals = 256;
  const DepthKnots span = spanning(model, intervals);
  std::vector<Knot> nodes;
  for (int i = 0; i <= intervals; ++i) {
    const double distance_mm = span.nearest_mm + i * span.node_mm;
    const double sigma_mm = response.sigma_mm(distance_mm);
    nodes.push_back({distance_mm, Taps::gaussian(sigma_mm / detector.column_spacing_mm, knot_reach_sigmas),
                     Taps::gaussian(sigma_mm / detector.row_spacing_mm, knot_reach_sigmas)});
  }
  return DepthKnots::among(nodes, knot_tolerance);
}

}  // namespace

DepthKnots DepthKnots::among(const std::vector<Knot>& nodes, double tolerance) {
  const int intervals = static_cast<int>(nodes.size()) - 1;
  DepthKnots result{.nearest_mm = nodes.front().distance_mm,
                    .node_mm = (nodes.back().distance_mm - nodes.front().distance_mm) / intervals};
  for (int near = 0, far = 0; near < intervals; near = far) {
    far = next_knot(nodes, near, tolerance);
    const double near_width = width(nodes[near]);
    const double far_width = width(nodes[far]);
    for (int i = near; i < far; ++i) {
      const double share = far_share(static_cast<double>(i - near) / (far - near), near_width, far_width);
      result.knot_at_node.push_back(static_cast<float>(result.knots.size() + share));
    }
    result.knots.push_back(nodes[near]);
  }
  result.knot_at_node.push_back(static_cast<float>(result.knots.size()));
  result.knots.push_back(nodes.back());
  return result;
}

DepthKnots DepthKnots::of(const SpectModel& model) {
  return std::visit([&](const auto& response) { return knots_for(model, response); }, model.response);
}

int DepthKnots::count() const {
  return static_cast<int>(stack ? stack->kernels.size() : knots.size());
}

int DepthKnots::lateral_reach() const {
  return stack ? stack->lateral_reach : knots.back().lateral.last();
}

int DepthKnots::axial_reach() const {
  return stack ? stack->axial_reach : knots.back().axial.last();
}

}  // namespace photopeak
