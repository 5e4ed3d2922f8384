#include "app/render/summary_picture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "app/render/framing.hpp"
#include "app/render/hottest.hpp"
#include "app/render/mip.hpp"
#include "app/render/plane.hpp"
#include "app/render/plot.hpp"
#include "app/render/slice.hpp"
#include "app/render/theme.hpp"
#include "recon/core/error.hpp"
#include "recon/core/sequences.hpp"

namespace photopeak::render {
namespace {

constexpr int margin = 20;
constexpr int header_height = 52;
constexpr int caption_height = 26;
constexpr int colour_bar_width = 104;
constexpr int lower_row_height = 290;
constexpr int thinnest_plane_voxels = 5;

struct Panel {
  Plane plane;
  PlaneGeometry geometry;
};

/// All three planes, or the broadest alone where the others would be slivers.
std::vector<Panel> panels_through(const Grid& grid, Vec3 point_mm) {
  auto panels =
      mapped(all_planes, [&](Plane plane) { return Panel{plane, slice_through(grid, plane, point_mm)}; });
  if (std::ranges::min(grid.size) >= thinnest_plane_voxels) return panels;
  return {std::ranges::max(panels, {},
                           [](const Panel& p) { return std::min(p.geometry.width, p.geometry.height); })};
}

/// The largest box of a true aspect in the middle of `cell`.
Box fitted(Box cell, double width_mm, double height_mm, double pixels_per_mm) {
  const int width = std::max(static_cast<int>(std::lround(width_mm * pixels_per_mm)), 1);
  const int height = std::max(static_cast<int>(std::lround(height_mm * pixels_per_mm)), 1);
  return {cell.left + (cell.width - width) / 2, cell.top + (cell.height - height) / 2, width, height};
}

void draw_side_labels(Canvas& canvas, Box cell, SideLabels sides) {
  const auto label = [&](char side, int x, int y) {
    canvas.draw_text({&side, 1}, x + 1, y + 1, {Rgb{}, 16, Align::centre});
    canvas.draw_text({&side, 1}, x, y, {theme::text, 16, Align::centre});
  };
  const int x = cell.left + cell.width / 2, y = cell.top + cell.height / 2;
  label(sides.left, cell.left + 16, y);
  label(sides.right, cell.right() - 16, y);
  label(sides.top, x, cell.top + 17);
  label(sides.bottom, x, cell.bottom() - 17);
}

/// Marks at the edges that point to where the other planes cut this one, and hide none of the image.
void draw_cut_marks(Canvas& canvas, Box cell, int x, int y) {
  constexpr int length = 7;
  for (const int left : {cell.left, cell.right() - length}) canvas.fill({left, y, length, 1}, theme::cool);
  for (const int top : {cell.top, cell.bottom() - length}) canvas.fill({x, top, 1, length}, theme::cool);
}

void draw_panel(Backend& backend, PictureCanvas& canvas, Box cell, double pixels_per_mm, const Panel& panel,
                const Layers& layers, const Vec3& point_mm) {
  const Box box = fitted(cell, panel.geometry.width_mm(), panel.geometry.height_mm(), pixels_per_mm);
  canvas.fill(cell, Rgb{});
  canvas.paste(render_slice(backend, layers, panel.geometry, box.width, box.height), box.left, box.top);
  const auto [x, y] = panel.geometry.resized(box.width, box.height).pixel_at(point_mm);
  draw_cut_marks(canvas, cell, box.left + static_cast<int>(std::lround(x)),
                 box.top + static_cast<int>(std::lround(y)));
  draw_side_labels(canvas, cell, side_labels(panel.plane));

  const int normal = 2 - static_cast<int>(panel.plane);
  const int caption_y = cell.top - caption_height / 2;
  canvas.draw_text(name_of(panel.plane), cell.left, caption_y, {theme::text, 16});
  canvas.draw_text(fmt::format("{} = {:.1f} mm", "xyz"[normal], point_mm[normal]), cell.right(), caption_y,
                   {theme::faint_text, 14, Align::right});
}

void draw_mip(PictureCanvas& canvas, Box cell, const Layers& layers) {
  const RotatingMip mip(*layers.image);
  const double pixels_per_mm = std::min(cell.width / mip.width_mm(), cell.height / mip.height_mm());
  const Box box = fitted(cell, mip.width_mm(), mip.height_mm(), pixels_per_mm);
  canvas.fill(cell, Rgb{});
  const Bytes levels = apply_window(resize(mip.at(0), box.width, box.height), layers.window);
  canvas.paste(colourise(levels, palette_of(layers.colour_map)), box.left, box.top);
  draw_side_labels(canvas, cell, side_labels(Plane::coronal));
  canvas.draw_text("Maximum intensity", cell.left, cell.top - caption_height / 2, {theme::text, 16});
}

void draw_convergence(Canvas& canvas, Box box, const History& history) {
  ConvergenceCharts charts;
  charts.add(history, {});
  charts.change.series[0].colour = 1;
  charts.gain.x_title = charts.change.x_title = "iteration";
  const int half = box.width / 2;
  draw_chart(canvas, {box.left, box.top, half, box.height}, charts.gain);
  draw_chart(canvas, {box.left + half, box.top, half, box.height}, charts.change);
}

void draw_header(PictureCanvas& canvas, const Grid& grid, int frames, const std::string& title) {
  std::string facts =
      fmt::format("{} x {} x {} voxels of {:.3g} x {:.3g} x {:.3g} mm", grid.size[0], grid.size[1],
                  grid.size[2], grid.spacing_mm[0], grid.spacing_mm[1], grid.spacing_mm[2]);
  if (frames > 1) facts += fmt::format(", mean of {} gates", frames);
  const std::size_t room = (canvas.picture.width - 460) / 11;
  canvas.draw_text(title.size() > room ? title.substr(0, room - 3) + "..." : title, margin, 26,
                   {theme::text, 21});
  canvas.draw_text(facts, canvas.picture.width - margin, 26, {theme::faint_text, 14, Align::right});
  canvas.fill({margin, header_height - 5, canvas.picture.width - 2 * margin, 1}, theme::rule);
}

}  // namespace

Picture summary_picture(Backend& backend, const Image& whole, const History& history,
                        const SummaryOptions& options) {
  if (whole.values.empty()) throw Error("an empty image has no picture");
  const auto content_of = [&](const Image& volume) {
    return cropped(volume, frame_content(volume, options.underlay));
  };
  const Image image = whole.frames == 1 ? content_of(whole) : content_of(mean_of_frames(whole));
  const HotSpot hottest = hottest_region(image);
  const std::vector<Panel> panels = panels_through(image.grid, hottest.position_mm);
  const bool solid = panels.size() > 1;
  Layers layers{.image = &image,
                .window = {0, hottest.peak > 0 ? hottest.peak : 1},
                .colour_map = options.colour_map,
                .underlay = options.underlay,
                .edges = true};
  if (options.underlay != nullptr) layers.underlay_window = anatomy_window(*options.underlay);

  // One scale serves all planes.
  const int cell_width = solid ? 384 : 720;
  double widest_mm = 0, tallest_mm = 0;
  for (const Panel& panel : panels) {
    widest_mm = std::max(widest_mm, panel.geometry.width_mm());
    tallest_mm = std::max(tallest_mm, panel.geometry.height_mm());
  }
  const double pixels_per_mm = std::min(cell_width / widest_mm, (solid ? 480 : 720) / tallest_mm);
  Box cell{margin, header_height + caption_height, cell_width,
           std::max(static_cast<int>(std::lround(tallest_mm * pixels_per_mm)), 200)};

  const int width = margin + static_cast<int>(panels.size()) * (cell_width + margin) + colour_bar_width;
  const int lower_top = cell.bottom() + margin / 2;
  const int height = history.empty() ? cell.bottom() + margin : lower_top + lower_row_height + margin;
  PictureCanvas canvas(width, height, theme::background);
  draw_header(canvas, whole.grid, whole.frames, options.title);
  for (const Panel& panel : panels) {
    draw_panel(backend, canvas, cell, pixels_per_mm, panel, layers, hottest.position_mm);
    cell.left += cell_width + margin;
  }
  canvas.draw_text(options.units, cell.left, cell.top - caption_height / 2, {theme::text, 16});
  draw_colour_bar(canvas, {cell.left, cell.top + 6, 18, cell.height - 12}, legend_of(layers), layers.window);
  if (history.empty()) return std::move(canvas.picture);

  if (solid)
    draw_mip(canvas, {margin, lower_top + caption_height, cell_width, lower_row_height - caption_height},
             layers);
  const int left = solid ? 2 * margin + cell_width : margin;
  draw_convergence(canvas, {left, lower_top, width - left - margin, lower_row_height}, history);
  return std::move(canvas.picture);
}

}  // namespace photopeak::render
