#pragma once

#include <array>

#include "recon/backend/backend.hpp"
#include "recon/physics/taps.hpp"

namespace photopeak::scatter {

/// A Gaussian blur of each view on a device. What it carries past the edges is lost.
class ViewBlur {
 public:
  ViewBlur(Backend& backend, const Layout& layout, const Vec3& cell_mm, double sigma_mm)
      : backend_(backend),
        layout_(layout),
        taps_{taps(sigma_mm / cell_mm[0], layout.width), taps(sigma_mm / cell_mm[2], layout.depth)} {}

  /// In place. `spare` is overwritten.
  void operator()(Buffer<float>& views, Buffer<float>& spare) const {
    using Across = op::Convolve::Across;
    const auto radius = [&](int axis) { return static_cast<int>(taps_[axis].size() / 2); };
    backend_.run(op::Convolve{spare.data(), views.data(), taps_[0].data(), radius(0), Across::columns},
                 layout_);
    backend_.run(op::Convolve{views.data(), spare.data(), taps_[1].data(), radius(1), Across::rows}, layout_);
  }

 private:
  [[nodiscard]] Buffer<float> taps(double sigma_pixels, int pixels) const {
    return backend_.upload(FloatTaps::gaussian(sigma_pixels, 3).within(1 - pixels, pixels - 1).weights);
  }

  Backend& backend_;
  Layout layout_;
  std::array<Buffer<float>, 2> taps_;
};

}  // namespace photopeak::scatter
