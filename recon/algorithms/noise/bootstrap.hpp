#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "recon/algorithms/device_data.hpp"
#include "recon/core/image.hpp"

namespace photopeak {

struct BootstrapSettings {
  int replicates = 2;
  std::uint64_t seed = 0;
  std::span<const ScatterWindows> scatter;  ///< For each photopeak; or empty.
};

/// The most that `bootstrap` takes on the device.
inline constexpr int bootstrap_projection_copies = 7;
inline constexpr int bootstrap_images = 2;

/// Each voxel's standard deviation over scans drawn with the raw counts in `data` as their Poisson means.
/// `reconstruct` is called while `data` holds each such scan, and gives its image on `grid`, in `layout`.
Image bootstrap(Backend& backend, DeviceData& data, const Grid& grid, const Layout& layout,
                const BootstrapSettings& settings, const std::function<const Buffer<float>&()>& reconstruct);

}  // namespace photopeak
