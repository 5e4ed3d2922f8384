#pragma once

#include "recon/backend/backend.hpp"
#include "recon/projectors/parallel/kernels.hpp"
#include "recon/projectors/parallel/plan.hpp"
#include "recon/projectors/projector.hpp"

namespace photopeak::parallel {

/// The blur of a measured response, whose kernels have any shape. It convolves a view's layers by FFT and
/// sums them into one plane. The separable blur, given that plane as its only layer, does what is left: the
/// view's axial shift and scale, and the rule.
class SpectralBlur {
 public:
  SpectralBlur(Backend& backend, Kernels& kernels, const ProjectionPlan& plan, int most_views, Values values);

  /// What one of these takes, the FFT library's own work area included.
  static std::size_t bytes(const ProjectionPlan& plan, int most_views);

  void to_detector(const Batch& batch, BinRule rule, float* projections);
  void to_layers(const Batch& batch, const float* projections);

 private:
  [[nodiscard]] FftBatch planes(int count) const { return {count, lines_, depth_}; }
  [[nodiscard]] Batch with_planes_as_layers(Batch batch);
  void transform_kernels(const ProjectionPlan& plan);

  Backend& backend_;
  Kernels& kernels_;
  int lines_;
  int depth_;
  float least_;  ///< Of any value that is passed on.
  Buffer<op::Complex> kernel_spectra_;
  Buffer<float> values_;
  Buffer<op::Complex> layer_spectra_;
  Buffer<op::Complex> view_spectra_;
};

}  // namespace photopeak::parallel
