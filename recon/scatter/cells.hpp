#pragma once

#include <span>
#include <vector>

#include "recon/core/image.hpp"
#include "recon/prepare/geometry.hpp"

namespace photopeak::scatter {

/// The way between a camera's pixels and the coarse ones on which scatter is simulated: about 70 across the
/// field, so 9 mm wide on most cameras.
class Cells {
 public:
  Cells(const CameraGeometry& camera, const Grid& modelled);

  /// Its grid holds that of `mu_per_cm`, whose values may be empty.
  [[nodiscard]] SpectModel model(const Image& mu_per_cm) const;
  /// Sums counts [view][row][column]. A bin of which over half is `not_measured` becomes so, and another is
  /// made up from the rest.
  [[nodiscard]] std::vector<float> bin(std::span<const float> counts) const;
  /// Shares the bins out among the camera's pixels, by bilinear interpolation.
  [[nodiscard]] std::vector<float> refine(std::span<const float> binned) const;

 private:
  Detector fine_;
  int columns_in_bin_;
  int rows_in_bin_;
  CameraGeometry coarse_;
};

}  // namespace photopeak::scatter
