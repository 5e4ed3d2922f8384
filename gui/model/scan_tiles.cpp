#include "gui/model/scan_tiles.hpp"

#include <algorithm>
#include "gui/model/figures.hpp"

namespace photopeak::gui {
namespace {

using Kind = ScanCheck::Kind;

std::string why_absent(const ScanCheck& check, Kind kind) {
  if (kind == Kind::measured) return "Reading…";
  if (kind == Kind::steadied) return "Set Motion to auto for this.";
  if (kind == Kind::scatter)
    return check.awaits_scatter() || check.busy() ? "Simulating…" : "No scatter is modelled in this window.";
  return check.has_model() ? "Projecting the image…" : "Shown for the photopeak, once a run has finished.";
}

int row_from_top(const ScanCheck& check, const TileChoice& choice) {
  const Raster<float>& linogram = check.stack(Kind::measured)->projections.linogram();
  const auto brightest = std::ranges::max_element(linogram.values) - linogram.values.begin();
  return std::min(choice.row_from_top.value_or(brightest / linogram.width), linogram.height - 1);
}

/// Null if the stack is not there, and then the tile says why.
const ScanCheck::Stack* stack_for(const ScanCheck& check, const TileChoice& choice, Tile& tile) {
  const ScanCheck::Stack* stack = check.stack(choice.kind);
  if (stack != nullptr && check.stack(Kind::measured) != nullptr && choice.view < stack->projections.views())
    return stack;
  tile.note = why_absent(check, choice.kind);
  return nullptr;
}

void colour(Tile& tile, Kind kind, render::Window window) {
  const auto map = kind == Kind::residual ? render::ColourMap::diverging : render::ColourMap::grey;
  tile.picture = render::colourise(render::apply_window(tile.values, window), render::palette_of(map));
}

}  // namespace

Tile view_tile(const ScanCheck& check, const TileChoice& choice) {
  constexpr std::array captions{"Measured", "Motion removed", "Modelled", "Residual", "Scatter"};
  Tile tile{.caption = captions[static_cast<int>(choice.kind)]};
  const ScanCheck::Stack* stack = stack_for(check, choice, tile);
  if (stack == nullptr) return tile;
  const Detector& detector = stack->projections.detector();
  tile.values = stack->projections.view(choice.view);
  // A few rows are stretched, or they could not be seen.
  tile.aspect = std::min(
      detector.columns * detector.column_spacing_mm / (detector.rows * detector.row_spacing_mm), 8.0);
  tile.marked_y = row_from_top(check, choice);
  const render::Window window =
      choice.kind >= Kind::residual ? stack->window : check.stack(Kind::measured)->window;
  colour(tile, choice.kind, window);
  if (choice.kind == Kind::residual) {
    tile.note = fmt::format("±{:g} SD; χ² {:.3g} a bin", window.high, check.misfit());
  } else if (choice.kind == Kind::modelled) {
    tile.note = fmt::format("0 to {}, as measured", figure(window.high, 3));
  } else if (choice.kind == Kind::scatter) {
    const double counts = check.stack(Kind::measured)->totals[choice.view];
    tile.note = fmt::format("0 to {}; {:.0f}% of counts", figure(window.high, 3),
                            counts > 0 ? 100 * stack->totals[choice.view] / counts : 0);
  } else {
    tile.note = fmt::format("View {} of {}, {:.1f}°", choice.view + 1, stack->projections.views(),
                            check.angle_deg(choice.view));
  }
  const Bytes dead = choice.mask ? check.dead_pixels(choice.view) : Bytes{};
  // Blue means less than the model in a residual.
  const render::Rgb tint = choice.kind == Kind::residual ? render::Rgb{} : render::Rgb{40, 90, 170};
  for (std::size_t i = 0; i < dead.values.size() && dead.values.size() == tile.picture.values.size(); ++i) {
    if (dead.values[i] != 0) tile.picture.values[i] = render::blend(tile.picture.values[i], tint, 110);
  }
  return tile;
}

Tile sinogram_tile(const ScanCheck& check, const TileChoice& choice) {
  Tile tile{.caption = "Sinogram"};
  const ScanCheck::Stack* stack = stack_for(check, choice, tile);
  if (stack == nullptr) return tile;
  tile.values =
      stack->projections.sinogram(stack->projections.detector().rows - 1 - row_from_top(check, choice));
  tile.marked_y = choice.view;
  tile.note = "The marked row of each view";
  colour(tile, choice.kind,
         choice.kind == Kind::residual ? stack->window : render::Window{0, bright_level(tile.values.values)});
  return tile;
}

Tile linogram_tile(const ScanCheck& check, const TileChoice& choice) {
  Tile tile{.caption = "Linogram"};
  const ScanCheck::Stack* stack = stack_for(check, choice, tile);
  if (stack == nullptr) return tile;
  tile.values = stack->projections.linogram();
  tile.marked_x = choice.view;
  tile.note = "Motion shows as a step";
  colour(tile, choice.kind, stack->linogram_window);
  return tile;
}

}  // namespace photopeak::gui
