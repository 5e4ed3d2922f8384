#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QSlider>
#include <QToolBar>

#include "gui/model/figures.hpp"
#include "gui/model/workspace.hpp"
#include "gui/widgets/commands.hpp"
#include "gui/widgets/panels.hpp"
#include "gui/widgets/parts.hpp"
#include "recon/core/words.hpp"

namespace photopeak::gui {
namespace {

void add_colour_maps(QToolBar* bar, Display& display) {
  auto* maps = named(new QComboBox, "colour-map", "The colour map");
  for (const render::ColourMap map : render::all_colour_maps) maps->addItem(qt(render::name_of(map)));
  QObject::connect(maps, &QComboBox::activated, bar, [&display](int index) {
    display.edit([index](Look& look) { look.colour_map = render::all_colour_maps[index]; });
  });
  follow(maps, {&display.changed},
         [=, &display] { maps->setCurrentIndex(static_cast<int>(display.look().colour_map)); });
  bar->addWidget(maps);
}

void add_window_end(QToolBar* bar, Display& display, float render::Window::* end) {
  const bool top = end == &render::Window::high;
  auto* box = named(new QLineEdit, top ? "window-high" : "window-low");
  box->setFixedWidth(box->fontMetrics().horizontalAdvance(top ? "0.0008888" : "-8888") + 8);
  QObject::connect(box, &QLineEdit::editingFinished, bar, [=, &display] {
    if (!box->isModified()) return;
    box->setModified(false);
    render::Window window = display.window();
    const std::optional<double> value = to_number(box->text().toStdString());
    if (value) window.*end = static_cast<float>(*value / ShownUnits(display.scene().units).factor);
    display.edit([&](Look& look) {
      if (box->text().isEmpty()) look.window.reset();
      if (value && window.low < window.high) look.window = window;
    });
  });
  follow(box, {&display.changed}, [=, &display] {
    const ShownUnits units(display.scene().units);
    if (!box->isModified()) box->setText(qt(figure(units.factor * (display.window().*end))));
    box->setCursorPosition(box->hasFocus() ? box->cursorPosition() : 0);
    set_tooltip(box, qt(fmt::format(
                         "The {} of the window ({}). Empty it to follow the image's peak, or drag in a slice "
                         "with the right button.",
                         top ? "top" : "bottom", units.name)));
  });
  bar->addWidget(box);
}

QAction* add_ct_windows(QToolBar* bar, Display& display) {
  auto* presets = named(new QComboBox, "ct-window",
                        "The CT's window. To set another, drag in a slice with Shift and the right button.");
  for (const auto& [name, window] : ct_presets) presets->addItem(qt(name));
  presets->setMinimumContentsLength(10);
  QObject::connect(presets, &QComboBox::activated, bar, [&display](int index) {
    display.edit([index](Look& look) { look.ct_window = ct_presets.at(index).value; });
  });
  follow(presets, {&display.changed}, [=, &display] {
    const CtWindow& window = display.look().ct_window;
    const auto* preset = std::ranges::find(ct_presets, window, &Word<CtWindow>::value);
    presets->setPlaceholderText(qt(fmt::format("W {:.0f} L {:.0f}", window.width_hu, window.level_hu)));
    presets->setCurrentIndex(preset == ct_presets.end() ? -1 : static_cast<int>(preset - ct_presets.begin()));
  });
  return bar->addWidget(presets);
}

void add_fusion(QToolBar* bar, Workspace& workspace) {
  Display& display = workspace.display;
  const auto add_switch = [&](const char* name, const char* tooltip, bool Look::* field) {
    auto* box = named(new QCheckBox(name), QString(name).toLower(), tooltip);
    QObject::connect(box, &QCheckBox::clicked, bar,
                     [=, &display](bool on) { display.edit([=](Look& look) { look.*field = on; }); });
    follow(box, {&display.changed}, [=, &display] { box->setChecked(display.look().*field); });
    return bar->addWidget(box);
  };
  QAction* fusion = add_switch("Fusion", "Show the CT or mu map under the image", &Look::fusion);
  auto* slider = named(new QSlider(Qt::Horizontal), "opacity",
                       "The image's opacity over the CT or mu map, from 0 to 100%");
  slider->setRange(0, 100);
  slider->setValue(100);
  slider->setFixedWidth(80);
  QObject::connect(slider, &QSlider::valueChanged, bar, [&display](int percent) {
    display.edit([=](Look& look) { look.opacity = static_cast<float>(percent) / 100; });
  });
  QAction* opacity = bar->addWidget(slider);
  QAction* presets = add_ct_windows(bar, display);
  bar->addWidget(make_label("  "));
  QAction* edges = add_switch("Edges", "Outline skin, lung and bone, to check the alignment", &Look::edges);
  QAction* deviation = add_switch("SD", "Show each voxel's standard deviation", &Look::deviation);
  follow(bar, {&display.changed}, [=, &workspace] {
    const Session& session = workspace.session;
    const bool anatomy = session.anatomy().image != nullptr;
    fusion->setEnabled(anatomy);
    for (QAction* fused : {opacity, presets}) fused->setEnabled(anatomy && workspace.display.look().fusion);
    edges->setEnabled(anatomy);
    deviation->setVisible(session.run() && session.run()->deviation);
  });
}

}  // namespace

QWidget* make_tool_bar(Commands& commands) {
  auto* bar = new QToolBar;
  bar->setOrientation(Qt::Vertical);
  bar->setIconSize({16, 16});
  bar->addActions(commands.tools);
  bar->addAction(commands.fit);
  return bar;
}

QWidget* make_display_bar(Workspace& workspace) {
  auto* bar = new QToolBar;
  add_colour_maps(bar, workspace.display);
  add_window_end(bar, workspace.display, &render::Window::low);
  bar->addWidget(make_label(" to ", Tone::faint));
  add_window_end(bar, workspace.display, &render::Window::high);
  bar->addSeparator();
  add_fusion(bar, workspace);
  return bar;
}

}  // namespace photopeak::gui
