#include "app/render/heart_views.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "app/render/framing.hpp"
#include "app/render/plot.hpp"
#include "app/render/slice.hpp"
#include "recon/core/vec3.hpp"
#include "recon/heart/reorient.hpp"

namespace photopeak::render {
namespace {

constexpr int margin = 20;
constexpr int header_height = 52;
constexpr int caption_height = 30;
constexpr int colour_bar_width = 104;
constexpr int tile = 148;
constexpr int slices = 9;

void draw_row(Backend& backend, PictureCanvas& canvas, int top, const Layers& layers,
              const Ventricle& ventricle, HeartView view) {
  const double span_mm = view == HeartView::short_axis ? ventricle.length_mm : 2 * ventricle.radius_mm;
  const double step_mm = span_mm / (slices - 1);
  for (int i = 0; i < slices; ++i) {
    const PlaneGeometry plane = heart_plane(ventricle, view, tile - 2, i * step_mm - span_mm / 2);
    canvas.paste(render_slice(backend, layers, plane, plane.width, plane.height), margin + i * tile, top);
  }
  const HeartLabels labels = labels_of(view);
  const int y = top - caption_height / 2;
  canvas.draw_text(fmt::format("{}, {}", labels.name, labels.order), margin, y, {theme::text, 16});
  canvas.draw_text(
      fmt::format("{} at the top, {} on the right; every {:.1f} mm", labels.top, labels.right, step_mm),
      margin + slices * tile - 2, y, {theme::faint_text, 14, Align::right});
}

}  // namespace

HeartLabels labels_of(HeartView view) {
  constexpr std::array<HeartLabels, 3> labels{
      {{"Short axis", "septal", "lateral", "anterior", "inferior", "from the apex to the base"},
       {"Vertical long axis", "base", "apex", "anterior", "inferior", "from the septum to the lateral wall"},
       {"Horizontal long axis", "septal", "lateral", "apex", "base",
        "from the inferior wall to the anterior"}}};
  return labels[static_cast<int>(view)];
}

PlaneGeometry heart_plane(const Ventricle& ventricle, HeartView view, int pixels, double offset_mm) {
  const auto [lateral, inferior, basal] = short_axes(ventricle.axis);
  const std::array<std::array<Vec3, 3>, 3> frames{{{lateral, inferior, basal},
                                                   {ventricle.axis, inferior, lateral},
                                                   {lateral, basal, moved({}, -1, inferior)}}};
  const auto& [right, down, onwards] = frames[static_cast<int>(view)];
  const double width_mm = 60 + std::max(ventricle.length_mm, 2 * ventricle.radius_mm);
  PlaneGeometry plane{pixels, pixels, moved(ventricle.centre_mm, offset_mm, onwards),
                      moved({}, width_mm / pixels, right), moved({}, width_mm / pixels, down)};
  plane.origin_mm = plane.position_mm((1 - pixels) / 2.0, (1 - pixels) / 2.0);
  return plane;
}

Picture heart_picture(Backend& backend, const Image& image, const Ventricle& ventricle,
                      const std::string& units) {
  const Image mean = mean_of_frames(image);
  const float peak = wall_peak(mean, ventricle);
  const Layers layers{.image = &mean, .window = {0, peak > 0 ? peak : 1}};
  constexpr int row = caption_height + tile, right = margin + slices * tile;
  PictureCanvas canvas(right + margin + colour_bar_width, header_height + 3 * row + margin,
                       theme::background);

  canvas.draw_text("Left ventricle", margin, 26, {theme::text, 21});
  canvas.draw_text(
      describe(ventricle) + (image.frames > 1 ? fmt::format("; mean of {} gates", image.frames) : ""),
      canvas.picture.width - margin, 26, {theme::faint_text, 14, Align::right});
  canvas.fill({margin, header_height - 5, canvas.picture.width - 2 * margin, 1}, theme::rule);
  constexpr int top = header_height + caption_height;
  for (const HeartView view : all_heart_views)
    draw_row(backend, canvas, top + static_cast<int>(view) * row, layers, ventricle, view);
  canvas.draw_text(units, right + margin, top - caption_height / 2, {theme::text, 16});
  draw_colour_bar(canvas, {right + margin, top + 6, 18, 2 * row + tile - 12}, legend_of(layers),
                  layers.window);
  return std::move(canvas.picture);
}

}  // namespace photopeak::render
