#pragma once

#include <vector>

#include "recon/physics/spect_model.hpp"
#include "recon/projectors/parallel/batch.hpp"
#include "recon/projectors/parallel/depth_knots.hpp"

namespace photopeak::parallel {

/// The geometry of a model as the kernels want it, worked out on the host.
struct ProjectionPlan {
  DepthKnots knots;
  int margin_bins = 0;  ///< Beside the detector's columns, on either side.
  int bins = 0;
  int depth = 0;
  std::vector<ViewPlan> views;  ///< In the order asked for, with `TableBox::first_line` still to be set.
  /// For a measured response: the size of its transforms, and how far along z they hold a layer's first
  /// slice.
  int fft_lines = 0;
  int fft_depth = 0;
  int fft_margin = 0;

  ProjectionPlan(const SpectModel& model, const std::vector<int>& order, const Layout& image, int lanes);
  /// For the blur alone, of layers that other kernels fill. Their rows are the model's slices.
  ProjectionPlan(const SpectModel& model, const std::vector<int>& order, DepthKnots layer_knots, int margin,
                 int layer_depth);
};

/// The filters of one direction of the blur.
struct BlurPlan {
  enum class Direction : bool { to_detector, to_layers };

  std::vector<Filter> lateral;
  std::vector<Filter> axial;
  std::vector<float> taps;

  /// Filters are padded with zeros to a multiple of `granule` taps, and axial ones start at such a multiple.
  BlurPlan(const SpectModel& model, const ProjectionPlan& plan, Direction direction, int granule);

  [[nodiscard]] std::size_t bytes() const;
};

}  // namespace photopeak::parallel
