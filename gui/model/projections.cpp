#include "gui/model/projections.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "app/render/plane.hpp"
#include "recon/core/sequences.hpp"
#include "recon/physics/problem.hpp"

namespace photopeak::gui {

Projections::Projections(const Detector& detector, std::vector<float> values)
    : detector_(detector),
      values_(std::move(values)),
      linogram_(Raster<float>::filled(static_cast<int>(values_.size() / detector.pixels()), detector.rows)) {
  const float* line = values_.data();
  for (int view = 0; view < views(); ++view) {
    for (int row = 0; row < detector.rows; ++row, line += detector.columns)
      linogram_.at(view, detector.rows - 1 - row) =
          std::reduce(line, line + detector.columns) / detector.columns;
  }
}

Raster<float> Projections::view(int view) const {
  auto picture = Raster<float>::filled(detector_.columns, detector_.rows);
  for (int row = 0; row < detector_.rows; ++row) {
    std::copy_n(&values_[view * detector_.pixels() + row * detector_.columns], detector_.columns,
                picture.row(detector_.rows - 1 - row));
  }
  return picture;
}

Raster<float> Projections::sinogram(int row) const {
  auto picture = Raster<float>::filled(detector_.columns, views());
  for (int view = 0; view < views(); ++view)
    std::copy_n(&values_[view * detector_.pixels() + row * detector_.columns], detector_.columns,
                picture.row(view));
  return picture;
}

Projections Projections::unshifted(const Shifts& shifts) const {
  const Image stack{{.size = {detector_.columns, detector_.rows, views()}}, values_};
  std::vector<float> moved;
  moved.reserve(values_.size());
  for (int view = 0; view < views(); ++view) {
    const Vec3 corner{shifts[view].lateral_mm / detector_.column_spacing_mm,
                      shifts[view].axial_mm / detector_.row_spacing_mm, 1.0 * view};
    const Raster<float> one =
        render::extract(stack, {detector_.columns, detector_.rows, corner, {1, 0, 0}, {0, 1, 0}});
    moved.insert(moved.end(), one.values.begin(), one.values.end());
  }
  return {detector_, std::move(moved)};
}

float bright_level(std::span<const float> values) {
  std::vector<float> sample;
  // The stride is odd, so that the sample does not keep to a few columns.
  for (std::size_t i = 0; i < values.size(); i += values.size() / 200'000 | 1) {
    if (values[i] != 0) sample.push_back(std::abs(values[i]));
  }
  return sample.empty() ? 1 : quantile(std::move(sample), 0.999);
}

std::vector<float> residuals(std::span<const float> measured, std::span<const float> modelled) {
  std::vector<float> result(measured.size());
  std::ranges::transform(measured, modelled, result.begin(), [](float y, float m) {
    return y != not_measured && m > 0 ? (y - m) / std::sqrt(m) : 0;
  });
  return result;
}

}  // namespace photopeak::gui
