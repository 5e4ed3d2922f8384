
#include <cmath>
#include <numbers>

#include "app/render/plot.hpp"
#include "app/render/slice.hpp"
#include "app/render/theme.hpp"
#include "app/report/region_tables.hpp"
#include "io/image_file.hpp"
#include "recon/core/vec3.hpp"
#include "recon/cpu/backend.hpp"

namespace photopeak {
namespace {

using namespace render;

constexpr int side = 440;
constexpr int margin = 20;
constexpr int top = 56;
constexpr double field_mm = 340;

void draw_circle(Canvas& canvas, Point centre, double radius) {
  constexpr int sides = 48;
  std::vector<Point> corners;
  for (int i = 0; i <= sides; ++i) {
    const double angle = 2 * std::numbers::pi * i / sides;
    corners.push_back({centre.x + radius * std::cos(angle), centre.y + radius * std::sin(angle)});
  }
  canvas.draw_line(corners, {theme::cool});
}

void draw_slice(PictureCanvas& canvas, const Image& image, std::span<const NemaSphere> spheres) {
  Vec3 middle{};
  for (const NemaSphere& found : spheres) middle = moved(middle, 1.0 / 6, found.sphere.centre_mm);
  const double pixel_mm = field_mm / side;
  const PlaneGeometry plane{
      side, side, moved(middle, -field_mm / 2, {1, 1, 0}), {pixel_mm, 0, 0}, {0, pixel_mm, 0}};
  const Window window{0, static_cast<float>(spheres.back().statistics.peak)};
  canvas.paste(render_slice(*cpu::make_backend(1), {.image = &image, .window = window}, plane, side, side),
               margin, top);
  for (const NemaSphere& found : spheres) {
    const auto [x, y] = plane.pixel_at(found.sphere.centre_mm);
    draw_circle(canvas, {margin + x, top + y}, found.sphere.diameter_mm / 2 / pixel_mm);
  }
}

std::vector<Chart> charts_of(std::span<const NemaSphere> spheres, const NemaFilling& filling) {
  std::vector<Chart> charts{{.title = "Recovery of the mean", .series = {{.colour = 0}}},
                            {.title = "Contrast, %", .series = {{.colour = 0}}},
                            {.title = "Background variability, %", .series = {{.colour = 1}}}};
  for (const NemaSphere& found : spheres) {
    const NemaFigures figures = figures_of(found, spheres.back(), filling);
    const double diameter_mm = found.sphere.diameter_mm;
    if (!figures.recovery_mean) charts[0].title = "Mean";
    charts[0].series[0].add(diameter_mm, figures.recovery_mean.value_or(found.statistics.mean));
    if (figures.contrast_percent) charts[1].series[0].add(diameter_mm, *figures.contrast_percent);
    if (figures.variability_percent) charts[2].series[0].add(diameter_mm, *figures.variability_percent);
  }
  std::erase_if(charts, [](const Chart& chart) { return chart.series[0].points.empty(); });
  for (Chart& chart : charts) chart.x_title = "diameter, mm";
  return charts;
}

}  // namespace

void write_nema_picture(const std::string& path, const Image& image, std::span<const NemaSphere> spheres,
                        const NemaFilling& filling) {
  constexpr int plot_width = 360;
  const std::vector<Chart> charts = charts_of(spheres, filling);
  const int width = 2 * margin + side + plot_width * static_cast<int>(charts.size());
  PictureCanvas canvas(width, top + side + margin, theme::background);
  canvas.draw_text("NEMA image quality phantom", margin, 28, {theme::text, 21});
  draw_slice(canvas, image, spheres);
  for (Box box{2 * margin + side, top, plot_width, side}; const Chart& chart : charts) {
    draw_chart(canvas, box, chart);
    box.left += plot_width;
  }
  io::write_png(path, width, canvas.picture.height, rgb_bytes(canvas.picture));
}

}  // namespace photopeak
