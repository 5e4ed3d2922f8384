#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QToolButton>

#include "gui/model/figures.hpp"
#include "gui/widgets/commands.hpp"
#include "gui/widgets/panels.hpp"
#include "gui/widgets/parts.hpp"
#include "gui/widgets/slice_pane.hpp"

namespace photopeak::gui {
namespace {

QWidget* make_figures(Workspace& workspace, QComboBox* planes) {
  auto* panel = new QWidget;
  panel->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  auto* form = new QFormLayout(panel);
  form->setVerticalSpacing(4);
  form->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
  form->addRow(make_label("Plane", Tone::faint), planes);
  const auto add = [&](const char* name, const char* tooltip, const std::function<std::string()>& text) {
    QLabel* label = named(make_paragraph(), name, tooltip);
    form->addRow(make_label(name, Tone::faint), label);
    follow(label, {&workspace.comparison.changed, &workspace.display.changed},
           [=] { label->setText(qt(text())); });
  };
  const auto add_figure = [&](const char* name, const char* tooltip, double Difference::* figure) {
    add(name, tooltip, [=, &workspace] {
      const Comparison& comparison = workspace.comparison;
      if (!comparison.difference_scene().image) return std::string();
      if (figure == &Difference::largest)
        return ShownUnits(workspace.session.run()->units).text(comparison.figures().largest);
      const bool near_one = figure == &Difference::sum_ratio || figure == &Difference::correlation;
      return fmt::format("{:.{}g}", comparison.figures().*figure, near_one ? 7 : 4);
    });
  };
  const Session& session = workspace.session;
  add("A", "The image that is open", [&session] { return session.run() ? describe(*session.run()) : ""; });
  add("B", "The reference", [&session] { return session.reference() ? describe(*session.reference()) : ""; });
  add_figure("Relative L2", "|A - B| / |B|", &Difference::relative_l2);
  add_figure("Largest", "The largest |A - B| of any voxel", &Difference::largest);
  add_figure("Sum ratio", "sum A / sum B", &Difference::sum_ratio);
  add_figure("Correlation", "Pearson's, over all voxels", &Difference::correlation);
  add("", "", [&workspace] { return workspace.comparison.remark(); });
  return panel;
}

}  // namespace

QWidget* make_compare_page(Workspace& workspace, Commands& commands) {
  auto* page = new QWidget;
  auto* planes = new QComboBox;
  for (const render::Plane plane : render::all_planes) planes->addItem(qt(render::name_of(plane)));
  const auto pane = [&](const char* caption, const char* notice, const std::function<Scene()>& scene) {
    auto* made = new SlicePane(workspace, [=]() -> SlicePane::Content {
      return {scene(), render::all_planes[planes->currentIndex()], caption, notice};
    });
    QObject::connect(planes, &QComboBox::currentIndexChanged, made, [made] { made->update(); });
    return made;
  };
  const auto a = [&workspace] {
    const SharedRun& run = workspace.session.run();
    return run ? workspace.display.scene_of(run->image_at(workspace.display.iteration()), run->units)
               : Scene{};
  };
  const auto difference = [&workspace] { return workspace.comparison.difference_scene(); };

  auto* buttons = new QHBoxLayout;
  buttons->setSpacing(4);
  for (QAction* action : commands.references) buttons->addWidget(make_button(action));
  buttons->addStretch();

  auto* grid = lay_out<QGridLayout>(page, {2, 2, 2, 2}, 2);
  grid->addLayout(buttons, 0, 0, 1, 3);
  grid->addWidget(pane("Image A", "Press Run to reconstruct.", a), 1, 0);
  grid->addWidget(pane("Image B", "Keep this image as B and change a setting, or open a saved image.",
                       [&workspace] { return workspace.comparison.reference_scene(); }),
                  1, 1);
  grid->addWidget(make_colour_bar(workspace, a), 1, 2);
  grid->addWidget(make_figures(workspace, planes), 2, 0);
  grid->addWidget(pane("A − B", "", difference), 2, 1);
  grid->addWidget(make_colour_bar(workspace, difference), 2, 2);
  for (const int i : {0, 1}) {
    grid->setColumnStretch(i, 1);
    grid->setRowStretch(i + 1, 1);
  }
  return page;
}

}  // namespace photopeak::gui
