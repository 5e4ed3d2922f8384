#pragma once

#include <utility>
#include <vector>

#include "recon/backend/backend.hpp"
#include "recon/physics/taps.hpp"

namespace photopeak {

/// A blur of each view on a device. What it carries past the edges is lost.
class ViewBlur {
 public:
  /// Each list of taps has an odd length.
  ViewBlur(Backend& backend, const Layout& layout, std::vector<float> column_taps,
           std::vector<float> row_taps)
      : backend_(backend),
        layout_(layout),
        column_taps_(with_margins(std::move(column_taps))),
        row_taps_(with_margins(std::move(row_taps))) {}

  /// A Gaussian, on pixels as wide and as high as these voxels.
  ViewBlur(Backend& backend, const Layout& layout, const Vec3& voxel_mm, double sigma_mm)
      : ViewBlur(backend, layout, gaussian(sigma_mm / voxel_mm[0], layout.width),
                 gaussian(sigma_mm / voxel_mm[2], layout.depth)) {}

  /// In place. `spare` is overwritten.
  void operator()(Buffer<float>& views, Buffer<float>& spare) const {
    convolve(views, column_taps_, op::Convolve::Across::columns, spare);
    convolve(spare, row_taps_, op::Convolve::Across::rows, views);
  }

 private:
  static constexpr int margin = op::Convolve::margin;

  static std::vector<float> gaussian(double sigma_pixels, int pixels) {
    return FloatTaps::gaussian(sigma_pixels, 3).within(1 - pixels, pixels - 1).weights;
  }

  [[nodiscard]] Buffer<float> with_margins(std::vector<float> taps) const {
    taps.insert(taps.begin(), margin, 0);
    taps.insert(taps.end(), margin, 0);
    return backend_.upload(taps);
  }

  void convolve(const Buffer<float>& in, const Buffer<float>& taps, op::Convolve::Across across,
                Buffer<float>& out) const {
    const int radius = static_cast<int>(taps.size() / 2) - margin;
    backend_.run(op::Convolve{out.data(), in.data(), taps.data() + margin, radius, across}, layout_);
  }

  Backend& backend_;
  Layout layout_;
  Buffer<float> column_taps_;
  Buffer<float> row_taps_;
};

}  // namespace photopeak
