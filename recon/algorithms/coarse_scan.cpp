#include "recon/algorithms/coarse_scan.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "recon/backend/layout.hpp"
#include "recon/physics/taps.hpp"

namespace photopeak {
namespace {

FloatTaps gaussian_around(double centre, double sigma) {
  const double reach = 2.5 * sigma + 0.5;
  const auto first = static_cast<int>(std::ceil(centre - reach));
  return FloatTaps::sampled_gaussian(centre, sigma,
                                     {first, static_cast<int>(std::floor(centre + reach)) + 1});
}

/// A Gaussian blur of `image`, of `sigma` pixels, sampled at `first` and every `step` pixels from there. The
/// edges are replicated.
struct Sampling {
  std::array<double, 2> first{};
  int step = 1;
  double sigma = 1;
  double gain = 1;

  void apply(const float* image, Extent from, float* samples, Extent to) const;
};

void Sampling::apply(const float* image, Extent from, float* samples, Extent to) const {
  const FloatTaps across = gaussian_around(first[0], sigma).normalised();
  const FloatTaps down = gaussian_around(first[1], sigma).normalised(gain);
  const int before = std::max(0, -across.first);
  const int last_read = across.first + (to.width - 1) * step + static_cast<int>(across.weights.size());
  std::vector<float> padded(before + std::max(from.width, last_read));
  float* line = &padded[before];
  for (int y = 0; y < to.height; ++y) {
    std::fill_n(line, from.width, 0);
    for (int row = down.first + y * step; const float weight : down.weights) {
      const float* source = image + from.index(0, std::clamp(row++, 0, from.height - 1));
#pragma omp simd
      for (int x = 0; x < from.width; ++x) line[x] += weight * source[x];
    }
    std::fill_n(padded.begin(), before, line[0]);
    std::fill(padded.begin() + before + from.width, padded.end(), line[from.width - 1]);
    float* out = samples + to.index(0, y);
    std::fill_n(out, to.width, 0);
    for (const float* source = line + across.first; const float weight : across.weights) {
      const std::ptrdiff_t stride = step;
#pragma omp simd
      for (int x = 0; x < to.width; ++x) out[x] += weight * source[x * stride];
      ++source;
    }
  }
}

/// The pixels that hold all that any view measured.
Overlap live_box(const Detector& detector, std::span<const float> counts) {
  std::vector<float> most(detector.pixels(), not_measured);
  for (std::size_t view = 0; view < counts.size(); view += most.size())
    std::ranges::transform(most, counts.subspan(view), most.begin(), std::ranges::max);
  Overlap box{detector.columns, detector.rows, 0, 0};
  for (int y = 0; y < detector.rows; ++y) {
    for (int x = 0; x < detector.columns; ++x) {
      if (most[y * detector.columns + x] == not_measured) continue;
      box = {std::min(box.left, x), std::min(box.top, y), std::max(box.right, x + 1), y + 1};
    }
  }
  return box;
}

std::vector<float> cropped(std::span<const float> views, const Detector& detector, const Overlap& box) {
  std::vector<float> kept;
  kept.reserve(views.size() / detector.pixels() * box.pixels());
  for (std::size_t view = 0; view < views.size(); view += detector.pixels()) {
    for (int y = box.top; y < box.bottom; ++y) {
      const float* row = &views[view + std::size_t{1} * y * detector.columns];
      kept.insert(kept.end(), row + box.left, row + box.right);
    }
  }
  return kept;
}

/// Gives each dead pixel a live neighbour's counts, so that it makes no edge that stays put.
void patch_dead_pixels(std::span<float> view, std::ptrdiff_t columns) {
  if (std::ranges::find(view, not_measured) == view.end()) return;
  const auto size = std::ssize(view);
  const auto copy = [&](std::ptrdiff_t to, std::ptrdiff_t from) {
    if (view[to] == not_measured) view[to] = view[from];
  };
  for (std::ptrdiff_t row = 0; row < size; row += columns) {
    for (std::ptrdiff_t i = row + 1; i < row + columns; ++i) copy(i, i - 1);
    for (std::ptrdiff_t i = row + columns - 2; i >= row; --i) copy(i, i + 1);
  }
  for (std::ptrdiff_t i = columns; i < size; ++i) copy(i, i - columns);
  for (std::ptrdiff_t i = size - columns - 1; i >= 0; --i) copy(i, i + columns);
  std::ranges::replace(view, not_measured, 0.F);
}

std::vector<float> binned_mu(const SpectModel& fine, const Grid& grid, int factor) {
  const Extent from{fine.grid.size[0], fine.grid.size[1]};
  const Extent to{grid.size[0], grid.size[1]};
  const double first = (from.width - 1 - factor * (to.width - 1)) / 2.0;
  const Sampling sampling{{first, first}, factor, 0.3 * factor, 1.0 / factor};
  std::vector<float> mu(grid.voxels());
  std::vector<float> sum(from.pixels());
  for (int z = 0; z < grid.size[2]; ++z) {
    std::ranges::fill(sum, 0);
    for (int k = z * factor; k < (z + 1) * factor; ++k) {
      const float* slice = &fine.mu_per_cm[fine.grid.index(0, 0, std::min(k, fine.grid.size[2] - 1))];
      std::transform(sum.begin(), sum.end(), slice, sum.begin(), std::plus());
    }
    sampling.apply(sum.data(), from, &mu[grid.index(0, 0, z)], to);
  }
  return mu;
}

SpectModel binned_model(const SpectModel& fine, const Overlap& box, int factor) {
  const auto binned = [&](int size) { return divide_up(size, factor); };
  const Detector detector{binned(box.right - box.left), binned(box.bottom - box.top),
                          factor * fine.detector.column_spacing_mm, factor * fine.detector.row_spacing_mm};
  const auto [x, y, z] = fine.grid.size;
  SpectModel model{.detector = detector,
                   .grid = Grid::centred(
                       {binned(x), binned(y), binned(z)},
                       {detector.column_spacing_mm, detector.column_spacing_mm, detector.row_spacing_mm}),
                   .views = fine.views,
                   .response = fine.response};
  const Vec3 centre_mm = fine.grid.centre_mm();
  model.grid.origin_mm = {model.grid.origin_mm[0] + centre_mm[0], model.grid.origin_mm[1] + centre_mm[1],
                          fine.grid.origin_mm[2] + (factor - 1) / 2.0 * fine.grid.spacing_mm[2]};
  for (ViewGeometry& view : model.views) {
    view.axis_column = (view.axis_column - box.left - (factor - 1) / 2.0) / factor;
    view.first_slice_row = (view.first_slice_row - box.top) / factor;
  }
  if (!fine.mu_per_cm.empty()) model.mu_per_cm = binned_mu(fine, model.grid, factor);
  return model;
}

}  // namespace

CoarseScan::CoarseScan(const SpectModel& model, const Measurement& measurement, int most_columns,
                       double sigma)
    : fine_(model.detector),
      box_(live_box(model.detector, measurement.counts)),
      factor_(divide_up(model.detector.columns, most_columns)),
      // Under 0.55 pixel, the samples of a Gaussian no longer have their centre where it has.
      sigma_pixels_(std::max(sigma * factor_, 0.55)),
      model_(binned_model(model, box_, factor_)) {
  fine_.columns = box_.right - box_.left;
  fine_.rows = box_.bottom - box_.top;
  counts_ = cropped(measurement.counts, model.detector, box_);
  additive_ = cropped(measurement.additive, model.detector, box_);

  std::size_t bin = 0;
  for (std::size_t view = 0; view < model.views.size(); ++view) {
    const std::span counts = std::span(counts_).subspan(view * fine_.pixels(), fine_.pixels());
    // A view that was lost would leave a misfit that hides any motion.
    const bool blank = std::ranges::none_of(counts, [](float count) { return count > 0; });
    blank_.push_back(blank);
    for (int y = 0; y < fine_.rows; y += factor_) {
      for (int x = 0; x < fine_.columns; x += factor_, ++bin) {
        if (blank || counts[y * fine_.columns + x] == not_measured) dead_bins_.push_back(bin);
      }
    }
    patch_dead_pixels(counts, fine_.columns);
  }
}

Overlap CoarseScan::fine_pixels(int column, int row) const {
  const int left = box_.left + column * factor_;
  const int top = box_.top + row * factor_;
  return {left, top, left + factor_, top + factor_};
}

double CoarseScan::noise_left() const {
  return std::pow(factor_ / sigma_pixels_, 2) / (4 * std::numbers::pi);
}

Measurement CoarseScan::undoing(std::span<const Shift> shifts) const {
  const auto bin = [&](const std::vector<float>& fine) {
    std::vector<float> coarse(fine.empty() ? 0 : shifts.size() * extent().pixels());
    const double middle = (factor_ - 1) / 2.0;
    for (std::size_t view = 0; view < shifts.size() && !fine.empty(); ++view) {
      const Sampling sampling{{middle + shifts[view].lateral_mm / fine_.column_spacing_mm,
                               middle + shifts[view].axial_mm / fine_.row_spacing_mm},
                              factor_,
                              sigma_pixels_,
                              1.0 * factor_ * factor_};
      sampling.apply(&fine[view * fine_.pixels()], {fine_.columns, fine_.rows},
                     &coarse[view * extent().pixels()], extent());
    }
    return coarse;
  };
  Measurement measurement{bin(counts_), bin(additive_)};
  for (const std::size_t dead : dead_bins_) measurement.counts[dead] = not_measured;
  return measurement;
}

}  // namespace photopeak
