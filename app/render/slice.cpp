#include "app/render/slice.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "app/render/theme.hpp"
#include "recon/core/sequences.hpp"
#include "recon/core/vec3.hpp"
#include "recon/imaging/filters.hpp"

namespace photopeak::render {
namespace {

/// The plane in pixels as fine as the grid's voxels, but no finer than the screen's.
PlaneGeometry sampled_for(const Grid& grid, const PlaneGeometry& plane, int width, int height) {
  const auto pixels = [&](int own, const Vec3& end_mm, int screen) {
    const double voxels = distance_mm(grid.voxel_at(plane.origin_mm), grid.voxel_at(end_mm));
    return std::max(own, static_cast<int>(std::min<double>(std::round(voxels), screen)));
  };
  return plane.resized(pixels(plane.width, plane.position_mm(plane.width, 0), width),
                       pixels(plane.height, plane.position_mm(0, plane.height), height));
}

/// The plane that cuts the underlay where it lies as this one does where it has been moved to.
PlaneGeometry in_unmoved_underlay(const Layers& layers, const PlaneGeometry& plane) {
  if (!layers.underlay_moved_to) return plane;
  const auto back = [&](double x, double y) {
    return layers.underlay->grid.position_mm(layers.underlay_moved_to->voxel_at(plane.position_mm(x, y)));
  };
  const Vec3 origin = back(0, 0);
  return {plane.width, plane.height, origin, moved(back(1, 0), -1, origin), moved(back(0, 1), -1, origin)};
}

/// Sorts the underlay into air, soft tissue and bone on screen pixels, so that the gradient is a thin line
/// whatever the zoom. Smoothing before that rounds off the voxels' steps, and after it the pixels'.
void draw_edges(Backend& backend, const Bytes& voxel_levels, Picture& picture) {
  const Bytes rounded = smooth(backend, voxel_levels);
  const Raster<float> levels =
      resize({rounded.width, rounded.height, {rounded.values.begin(), rounded.values.end()}}, picture.width,
             picture.height);
  auto tissues = Bytes::filled(picture.width, picture.height);
  std::ranges::transform(levels.values, tissues.values.begin(), [](float level) {
    return (level > 0.30F * 255 ? 127 : 0) + (level > 0.82F * 255 ? 127 : 0);
  });
  const Raster<std::int16_t> gradients = sobel(backend, smooth(backend, tissues));
  constexpr int faintest = 190;  // A straight step between tissues reaches 317.
  for (std::size_t i = 0; i < picture.values.size(); ++i) {
    const int opacity = std::min(gradients.values[i] - faintest, 150);
    if (opacity > 0) picture.values[i] = blend(picture.values[i], theme::cool, opacity);
  }
}

}  // namespace

Window anatomy_window(const Image& underlay) {
  // A sample is enough. The stride is odd, so that it does not keep to a few columns.
  const std::size_t stride = underlay.grid.voxels() / 20'000 | 1;
  std::vector<float> tissue;
  for (std::size_t i = 0; i < underlay.grid.voxels(); i += stride) {
    const float value = underlay.values[i];
    if (value < -500) return {-800, 400};  // Only Hounsfield units go that low.
    if (value > 0 && std::isfinite(value)) tissue.push_back(value);
  }
  if (tissue.empty()) return {};
  // Without air and lung, most of a body is like water.
  std::erase_if(tissue, [lightest = 0.3F * quantile(tissue, 0.99)](float value) { return value < lightest; });
  const float water = quantile(tissue, 0.5);
  return {0.2F * water, 1.4F * water};
}

Palette legend_of(const Layers& layers) {
  Palette palette = palette_of(layers.colour_map);
  if (layers.underlay == nullptr || !layers.fused) return palette;
  auto levels = Bytes::filled(palette.size(), 1);
  std::iota(levels.values.begin(), levels.values.end(), 0);
  std::ranges::copy(fuse(levels, palette, Bytes::filled(palette.size(), 1), layers.opacity).values,
                    palette.begin());
  return palette;
}

Picture render_slice(Backend& backend, const Layers& layers, const PlaneGeometry& plane, int width,
                     int height) {
  Bytes levels =
      apply_window(resize(extract(*layers.image, plane, layers.frame), width, height), layers.window);
  // With less zoom than this there are no creases, and smoothing would lower real peaks.
  constexpr int least_zoom = 3;
  if (layers.smooth && width >= least_zoom * plane.width && height >= least_zoom * plane.height) {
    levels = smooth(backend, levels);
  }
  const Palette palette = palette_of(layers.colour_map);
  if (layers.underlay == nullptr) return colourise(levels, palette);

  const Window window = layers.underlay_window, edge_window = layers.edge_window.value_or(window);
  const PlaneGeometry cut =
      sampled_for(layers.underlay->grid, in_unmoved_underlay(layers, plane), width, height);
  const Raster<float> anatomy = extract(*layers.underlay, cut, 0, std::min(window.low, edge_window.low));
  Picture picture =
      !layers.fused
          ? colourise(levels, palette)
          : fuse(levels, palette, apply_window(resize(anatomy, width, height), window), layers.opacity);
  if (layers.edges) draw_edges(backend, apply_window(anatomy, edge_window), picture);
  return picture;
}

}  // namespace photopeak::render
