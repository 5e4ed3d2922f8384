#pragma once

#include <optional>

#include "app/render/colour.hpp"
#include "app/render/plane.hpp"

namespace photopeak {
class Backend;
}

namespace photopeak::render {

/// What a slice shows.
struct Layers {
  const Image* image = nullptr;
  int frame = 0;
  Window window;
  ColourMap colour_map = ColourMap::inferno;
  /// Irons out the creases of interpolation, by the 5 x 5 binomial filter on screen pixels.
  bool smooth = true;

  const Image* underlay = nullptr;        ///< A mu map or CT in grey, on any grid.
  std::optional<Grid> underlay_moved_to;  ///< In place of its own grid.
  Window underlay_window;
  std::optional<Window> edge_window;  ///< If the edges have another than `underlay_window`.
  bool fused = true;                  ///< Whether the underlay itself shows. If not, it only gives the edges.
  float opacity = 1;                  ///< Of the image over the underlay. See `fuse`.
  bool edges = false;  ///< Outlines the underlay's tissues, where it crosses 30% and 82% of its window.

  bool operator==(const Layers&) const = default;
};

/// From a fifth of water's density to 1.4 times it, for a CT in Hounsfield units or a mu map. Edges then
/// follow the skin, the lungs and the bones.
Window anatomy_window(const Image& underlay);

/// The colours that the image's levels have where the underlay is black, for a colour bar.
Palette legend_of(const Layers& layers);

/// The display path: extracts a plane, scales it to `width` x `height`, windows, smooths, colours and fuses
/// it, and draws the edges. One thread uses a back end at a time, so a viewer keeps one for its display.
Picture render_slice(Backend& backend, const Layers& layers, const PlaneGeometry& plane, int width,
                     int height);

}  // namespace photopeak::render
