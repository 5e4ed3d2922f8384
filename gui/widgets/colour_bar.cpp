#include <QWidget>

#include "gui/model/figures.hpp"
#include "gui/model/workspace.hpp"
#include "gui/widgets/panels.hpp"
#include "gui/widgets/parts.hpp"
#include "gui/widgets/widget_canvas.hpp"

namespace photopeak::gui {
namespace {

class ColourBar : public QWidget {
 public:
  explicit ColourBar(std::function<Scene()> scene) : scene_(std::move(scene)) {
    setFixedWidth(std::max(24 + fontMetrics().horizontalAdvance("-0.0005"),
                           8 + fontMetrics().horizontalAdvance("kBq/mL SD")));
  }

 private:
  void paintEvent(QPaintEvent* /*event*/) override {
    const Scene scene = scene_();
    if (!scene.image) return;
    WidgetCanvas canvas(*this);
    const render::PlotStyle style = canvas.style();
    const int line = style.title_size;
    const ShownUnits units(scene.units);
    const auto shown = [&](float value) { return static_cast<float>(units.factor * value); };
    canvas.draw_text(units.name, 4, 2 + line / 2, {style.text, line});
    render::draw_colour_bar(canvas, {4, 2 * line, 14, height() - 3 * line}, render::legend_of(scene.layers),
                            {shown(scene.layers.window.low), shown(scene.layers.window.high)}, style);
  }

  std::function<Scene()> scene_;
};

}  // namespace

QWidget* make_colour_bar(Workspace& workspace, std::function<Scene()> scene) {
  auto* bar = new ColourBar(std::move(scene));
  follow(bar, {&workspace.display.changed, &workspace.comparison.changed}, [bar] { bar->update(); });
  return bar;
}

}  // namespace photopeak::gui
