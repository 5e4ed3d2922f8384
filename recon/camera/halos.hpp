#pragma once

#include <array>

#include "recon/camera/detection.hpp"

namespace photopeak {

/// The outer radii of the rings in which counts outside the core are summed.
inline constexpr std::array<double, 12> ring_radii_mm{10, 16, 24, 36, 54, 80, 115, 155, 200, 262, 340, 450};

using Rings = std::array<float, ring_radii_mm.size()>;
using Halos = decltype(Detection::halos);

/// The halos, none of them negative, whose counts within each radius are nearest to those of the rings.
Halos fit_halos(const Rings& rings);

}  // namespace photopeak
