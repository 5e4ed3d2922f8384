#pragma once

#include <array>
#include <string_view>

#include "app/render/picture.hpp"

namespace photopeak::render {

/// The values that map to levels 0 and 255.
struct Window {
  float low = 0;
  float high = 1;

  bool operator==(const Window&) const = default;
};

/// Levels from 0 to 255. Values outside the window are clipped, and NaN is 0.
Bytes apply_window(const Raster<float>& values, Window window);

/// `inferno` rises evenly in lightness. `diverging` is for differences, with zero in the window's middle.
enum class ColourMap { grey, inverse_grey, hot, inferno, rainbow, diverging };

inline constexpr std::array all_colour_maps{ColourMap::grey,    ColourMap::inverse_grey,
                                            ColourMap::hot,     ColourMap::inferno,
                                            ColourMap::rainbow, ColourMap::diverging};

std::string_view name_of(ColourMap map);

/// The colour of each level.
using Palette = std::array<Rgb, 256>;

Palette palette_of(ColourMap map);

Picture colourise(const Bytes& levels, const Palette& palette);

/// Colour over a grey underlay of the same size. The upper half of the levels has the given opacity (0 to 1).
/// Below that it falls, to 70% of it at level 0, so that anatomy shows where there is little activity.
Picture fuse(const Bytes& levels, const Palette& palette, const Bytes& underlay, float opacity);

}  // namespace photopeak::render
