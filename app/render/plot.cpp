#include "app/render/plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ranges>

namespace photopeak::render {
namespace {

constexpr int gap = 6;

std::string short_number(double value) {
  if (std::abs(value) >= 1e6) return fmt::format("{:.8g} M", value / 1e6);
  return std::abs(value) >= 1e3 ? fmt::format("{:.8g} k", value / 1e3) : fmt::format("{:.8g}", value + 0.0);
}

/// A little wider than the values, or whole decades, and never empty.
Axis axis_over(double low, double high, bool logarithmic) {
  if (!(low <= high)) return {};
  if (logarithmic) return {std::ceil(low) - 1, std::floor(high) + 1};
  const double margin = high > low ? 0.06 * (high - low) : low != 0 ? 0.5 * std::abs(low) : 1;
  return {low - margin, high + margin};
}

std::array<Axis, 2> axes_of(const Chart& chart) {
  Point low{HUGE_VAL, HUGE_VAL}, high{-HUGE_VAL, -HUGE_VAL};
  for (const Series& series : chart.series) {
    for (const Point& point : series.points) {
      const double error = &point == &series.points.back() ? series.error : 0;
      low = {std::min(low.x, point.x), std::min(low.y, point.y - error)};
      high = {std::max(high.x, point.x), std::max(high.y, point.y + error)};
    }
  }
  return {axis_over(low.x, high.x, chart.logarithmic_x),
          axis_over(std::max(low.y, chart.floor.value_or(low.y)), high.y, chart.logarithmic_y)};
}

std::vector<Tick> ticks_of(const Axis& axis, int room, double min_step, bool logarithmic) {
  std::vector<Tick> ticks =
      round_ticks(axis.low, axis.high, std::clamp(room, 4, 7), logarithmic ? 1 : min_step);
  if (!logarithmic) return ticks;
  for (Tick& tick : ticks) tick.label = fmt::format("{:g}", std::pow(10, tick.value));
  return ticks;
}

int nearest_pixel(const Axis& axis, double value) {
  return static_cast<int>(std::lround(axis.pixel_of(value)));
}

/// The title, and to its right a piece of each named curve with its name.
void draw_heading(Canvas& canvas, Box box, const Chart& chart, const PlotStyle& style) {
  constexpr int sample_length = 18;
  const int y = box.top + box.height / 2;
  canvas.draw_text(chart.title, box.left, y, {style.text, style.title_size});
  if (chart.series.size() < 2) return;
  for (int right = box.right(); const Series& series : std::views::reverse(chart.series)) {
    if (series.name.empty()) continue;
    const int width = gap + sample_length + gap + canvas.text_width(series.name, style.title_size);
    const Rgb colour = theme::series_colour(series.colour, style.dark);
    const double start = right - width + gap;
    // In a narrow chart the legend covers the end of the title.
    canvas.fill({right - width, box.top, width + gap, box.height}, style.background);
    canvas.draw_line(std::array{Point{start, 1.0 * y}, Point{start + sample_length, 1.0 * y}},
                     {colour, 1.8, series.dashed});
    canvas.draw_text(series.name, right, y, {colour, style.title_size, Align::right});
    right -= width + gap;
  }
}

void draw_series(Canvas& canvas, const Series& series, const Axis& x, const Axis& y, Rgb colour) {
  constexpr std::size_t most_dots = 16;
  constexpr std::size_t most_points = 400;  // Longer curves are thinned, or they would hold up the window.
  const std::size_t count = series.points.size();
  std::vector<Point> line;
  for (std::size_t i = 0; i < count; ++i) {
    if (i % (count / most_points + 1) == 0 || i + 1 == count)
      line.push_back({x.pixel_of(series.points[i].x), y.pixel_of(series.points[i].y)});
  }
  canvas.draw_line(line, {colour, 1.8, series.dashed});
  if (count <= most_dots) {
    for (const Point& dot : line) canvas.draw_line({&dot, 1}, {colour, 5.5});
  }
  if (series.error == 0) return;
  const double at = line.back().x, cap = 4;
  const double low = y.pixel_of(series.points.back().y - series.error);
  const double high = y.pixel_of(series.points.back().y + series.error);
  const std::array<Point, 6> bar{
      {{at - cap, low}, {at + cap, low}, {at, low}, {at, high}, {at - cap, high}, {at + cap, high}}};
  canvas.draw_line(bar, {colour, 1.2});
}

}  // namespace

std::vector<Tick> round_ticks(double low, double high, int most, double min_step) {
  if (!(high > low) || !std::isfinite(high - low)) return {};
  const double least = std::max((high - low) / most, min_step);
  const double decade = std::pow(10, std::floor(std::log10(least)));
  const double step = decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
  std::vector<Tick> ticks;
  for (int i = 0; i <= most; ++i) {
    const double value = (std::ceil(low / step - 1e-9) + i) * step;
    if (value <= high + 1e-9 * step) ticks.push_back({value, short_number(value)});
  }
  return ticks;
}

Axis draw_chart(Canvas& canvas, Box box, const Chart& chart, const PlotStyle& style) {
  const int line = style.label_size;
  const auto label = [&](std::string_view text, int x, int y, Align align) {
    canvas.draw_text(text, x, y, {style.faint_text, line, align});
  };
  auto [x, y] = axes_of(chart);
  const int top = box.top + style.title_size + 3 * gap;
  const int bottom = box.bottom() - (chart.x_title.empty() ? 1 : 2) * (line + gap);
  const std::vector<Tick> y_ticks = ticks_of(y, (bottom - top) / (3 * line / 2), 0, chart.logarithmic_y);
  int left = box.left;
  for (const Tick& tick : y_ticks)
    left = std::max(left, box.left + canvas.text_width(tick.label, line) + 2 * gap);
  const int right = box.right() - 2 * gap;
  const std::vector<Tick> x_ticks = ticks_of(x, (right - left) / (3 * line), 1, chart.logarithmic_x);
  x = {x.low, x.high, 1.0 * left, 1.0 * right};
  y = {y.low, y.high, 1.0 * bottom, 1.0 * top};

  for (const Tick& tick : x_ticks)
    canvas.fill({nearest_pixel(x, tick.value), top, 1, bottom - top}, style.rule);
  for (const Tick& tick : y_ticks)
    canvas.fill({left, nearest_pixel(y, tick.value), right - left, 1}, style.rule);
  for (const Series& series : chart.series)
    draw_series(canvas, series, x, y, theme::series_colour(series.colour, style.dark));
  if (chart.marker) canvas.fill({nearest_pixel(x, *chart.marker), top, 1, bottom - top}, style.marker);
  if (chart.floor) canvas.fill({box.left, bottom + 1, box.width, box.bottom() - bottom}, style.background);

  draw_heading(canvas, {box.left + gap, box.top, box.width - 2 * gap, style.title_size + gap}, chart, style);
  for (const Tick& tick : y_ticks) label(tick.label, left - gap, nearest_pixel(y, tick.value), Align::right);
  for (const Tick& tick : x_ticks)
    label(tick.label, nearest_pixel(x, tick.value), bottom + (gap + line) / 2 + 2, Align::centre);
  label(chart.x_title, (left + right) / 2, box.bottom() - line / 2, Align::centre);
  return x;
}

void draw_colour_bar(Canvas& canvas, Box box, const Palette& palette, Window window, const PlotStyle& style) {
  const int last = box.height - 1;
  canvas.fill({box.left - 1, box.top - 1, box.width + 2, box.height + 2}, style.rule);
  for (int y = 0; y <= last; ++y)
    canvas.fill({box.left, box.top + y, box.width, 1}, palette[255 * (last - y) / std::max(last, 1)]);
  const Axis axis{window.low, window.high, 1.0 * box.top + last, 1.0 * box.top};
  for (const Tick& tick : round_ticks(axis.low, axis.high, std::clamp(last / (3 * style.label_size), 3, 9))) {
    const int y = nearest_pixel(axis, tick.value);
    canvas.fill({box.right(), y, 4, 1}, style.faint_text);
    // A prefix would clash with that of the units, as in kBq/mL.
    const bool is_short = std::max(window.high, -window.low) < 1e5;
    canvas.draw_text(is_short ? fmt::format("{:.8g}", tick.value + 0.0) : tick.label, box.right() + gap, y,
                     {style.faint_text, style.label_size});
  }
}

}  // namespace photopeak::render
