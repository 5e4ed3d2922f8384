#include "recon/projectors/parallel/spectral_blur.hpp"

#include <algorithm>
#include <limits>

namespace photopeak::parallel {
namespace {

/// A transform's rounding leaves noise in every bin, in proportion to the whole plane. This share of the
/// plane's mean is taken off, so that bins that should hold 0 go negative and can be set to 0. Values of
/// either sign keep their noise.
constexpr double noise_share = 4e-6;

/// For the same reason a model far below the mean count is not to be trusted. `BinRule`'s own floor is 1e-12
/// of that mean.
constexpr float least_model_factor = 1e9;

Layout layout_of_values(const FftBatch& planes) {
  return Layout::of_projections(planes.count, planes.lines, planes.depth, 1);
}

Layout layout_of_terms(const FftBatch& planes) {
  return Layout::of_projections(planes.count, 1, planes.terms_each(), 1);
}

float* as_floats(Buffer<op::Complex>& terms) {
  return &terms.data()->real;
}

}  // namespace

SpectralBlur::SpectralBlur(Backend& backend, Kernels& kernels, const ProjectionPlan& plan, int most_views,
                           Values values)
    : backend_(backend),
      kernels_(kernels),
      lines_(plan.fft_lines),
      depth_(plan.fft_depth),
      least_(values == Values::non_negative ? 0 : -std::numeric_limits<float>::infinity()) {
  const std::size_t knots = plan.knots.count();
  const std::size_t terms = planes(1).terms_each();
  kernel_spectra_ = backend.uninitialised<op::Complex>(knots * terms);
  values_ = backend.uninitialised<float>(knots * most_views * planes(1).values_each());
  layer_spectra_ = backend.uninitialised<op::Complex>(knots * most_views * terms);
  view_spectra_ = backend.uninitialised<op::Complex>(most_views * terms);
  transform_kernels(plan);
}

std::size_t SpectralBlur::bytes(const ProjectionPlan& plan, int most_views) {
  const std::size_t knots = plan.knots.count();
  const std::size_t spectrum_bytes =
      FftBatch{1, plan.fft_lines, plan.fft_depth}.terms_each() * sizeof(op::Complex);
  return (knots + (4 * knots + 3) * most_views) * spectrum_bytes;
}

void SpectralBlur::transform_kernels(const ProjectionPlan& plan) {
  const ResponseStack& stack = *plan.knots.stack;
  const FftBatch all = planes(plan.knots.count());
  const Layout layout = layout_of_values(all);
  // Each kernel's middle goes to line 0, `fft_margin` along it, and what precedes that wraps around.
  const double scale = 1.0 / all.values_each();
  std::vector<float> values(layout.size(), least_ < 0 ? 0 : static_cast<float>(-noise_share * scale * scale));
  const int lateral_reach = std::min(stack.lateral_reach, lines_ - plan.bins);
  const int axial_reach = std::min(stack.axial_reach, depth_ - plan.depth - plan.fft_margin);
  for (int knot = 0; knot < all.count; ++knot) {
    for (int column = -lateral_reach; column <= lateral_reach; ++column) {
      const Taps& taps = stack.kernels[knot].columns[column + stack.lateral_reach];
      for (int row = -axial_reach; row <= axial_reach; ++row) {
        values[layout.index(knot, (column + lines_) % lines_, (row + plan.fft_margin + depth_) % depth_)] +=
            static_cast<float>(scale * taps.at(row));
      }
    }
  }
  backend_.copy_to_device(values.data(), values_.data(), values.size() * sizeof(float));
  kernels_.to_spectra(all, values_.data(), as_floats(kernel_spectra_));
}

Batch SpectralBlur::with_planes_as_layers(Batch batch) {
  batch.bins = lines_;
  batch.depth = depth_;
  batch.knots = 1;
  batch.layers = values_.data();
  return batch;
}

void SpectralBlur::to_detector(const Batch& batch, BinRule rule, float* projections) {
  const FftBatch layers = planes(batch.count * batch.knots);
  const FftBatch views = planes(batch.count);
  backend_.run(op::Reframe{values_.data(), batch.layers, batch.bins, batch.depth, least_},
               layout_of_values(layers));
  kernels_.to_spectra(layers, values_.data(), as_floats(layer_spectra_));
  backend_.run(
      op::SumProducts{view_spectra_.data(), layer_spectra_.data(), kernel_spectra_.data(), batch.knots},
      layout_of_terms(views));
  kernels_.from_spectra(views, as_floats(view_spectra_), values_.data());
  backend_.run(op::Reframe{values_.data(), values_.data(), lines_, depth_, least_}, layout_of_values(views));
  rule.least_model *= least_model_factor;
  kernels_.blur_to_detector(with_planes_as_layers(batch), rule, projections);
}

void SpectralBlur::to_layers(const Batch& batch, const float* projections) {
  const FftBatch layers = planes(batch.count * batch.knots);
  kernels_.blur_to_layers(with_planes_as_layers(batch), projections);
  kernels_.to_spectra(planes(batch.count), values_.data(), as_floats(view_spectra_));
  backend_.run(
      op::ConjugateProducts{layer_spectra_.data(), view_spectra_.data(), kernel_spectra_.data(), batch.knots},
      layout_of_terms(layers));
  kernels_.from_spectra(layers, as_floats(layer_spectra_), values_.data());
  backend_.run(op::Reframe{batch.layers, values_.data(), lines_, depth_, least_},
               layout_of_values({layers.count, batch.bins, batch.depth}));
}

}  // namespace photopeak::parallel
