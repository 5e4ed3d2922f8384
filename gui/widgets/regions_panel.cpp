#include <QDoubleSpinBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTableWidget>
#include <QToolButton>
#include <QVBoxLayout>

#include "gui/model/figures.hpp"
#include "gui/model/workspace.hpp"
#include "gui/widgets/chart_view.hpp"
#include "gui/widgets/commands.hpp"
#include "gui/widgets/panels.hpp"
#include "gui/widgets/parts.hpp"
#include "gui/widgets/theme.hpp"

namespace photopeak::gui {
namespace {

QDoubleSpinBox* make_number(const char* name, const char* suffix, double most, const char* tooltip) {
  auto* box = named(new QDoubleSpinBox, name, tooltip);
  box->setRange(1, most);
  box->setDecimals(1);
  box->setSuffix(suffix);
  box->setKeyboardTracking(false);
  box->setValue(40);
  return box;
}

class RegionsPanel : public QWidget {
 public:
  RegionsPanel(Workspace& workspace, Commands& commands)
      : workspace_(workspace), measures_(workspace.measures) {
    table_->setObjectName("regions");
    table_->setToolTip(
        "The peak is the highest mean of a 1 mL sphere. The change is the mean's in the last iteration; for "
        "a threshold or grown region, that of its bounds. A click goes to the region.");
    hint_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    auto* controls = new QHBoxLayout;
    name_->setPlaceholderText("Name");
    controls->addWidget(name_, 1);
    for (QDoubleSpinBox* box : numbers()) controls->addWidget(box);
    controls->addWidget(remove_);
    auto* files = new QHBoxLayout;
    files->addWidget(hint_, 1);
    files->addWidget(clear_line_);
    for (QAction* action : commands.regions) files->addWidget(make_button(action));
    auto* grid = lay_out<QGridLayout>(this, {4, 2, 4, 2}, 4);
    grid->addWidget(table_, 0, 0);
    grid->addWidget(profile_, 0, 1);
    grid->addLayout(controls, 1, 0, 1, 2);
    grid->addLayout(files, 2, 0, 1, 2);
    grid->setColumnStretch(0, 3);

    connect(table_, &QTableWidget::cellClicked, this, [this] {
      if (const Shape* shape = chosen()) workspace_.display.move_cursor(shape->centre_mm);
    });
    connect(table_, &QTableWidget::itemSelectionChanged, this, [this] { show_controls(); });
    connect(name_, &QLineEdit::editingFinished, this, [this] {
      if (!name_->isModified()) return;
      name_->setModified(false);
      edit([this](Shape& shape) { shape.name = name_->text().toStdString(); });
    });
    for (int i = 0; i < 3; ++i) {
      connect(diameters_.at(i), &QDoubleSpinBox::valueChanged, this,
              [this, i](double mm) { edit([=](Shape& shape) { shape.diameters_mm[i] = mm; }); });
    }
    connect(threshold_, &QDoubleSpinBox::valueChanged, this,
            [this](double percent) { edit([=](Shape& shape) { shape.share = percent / 100; }); });
    connect(remove_, &QPushButton::clicked, this, [this] {
      if (chosen() != nullptr) measures_.remove(table_->currentRow());
    });
    clear_line_->setText("Remove line");
    connect(clear_line_, &QToolButton::clicked, this, [this] { measures_.set_line({}); });
    follow(this, {&measures_.changed}, [this, grid] {
      refresh();
      grid->setColumnStretch(1, measures_.line() ? 1 : 0);
    });
  }

 private:
  [[nodiscard]] const Shape* chosen() const {
    const int row = table_->currentRow();
    return row >= 0 && row < std::ssize(measures_.shapes()) ? &measures_.shapes()[row] : nullptr;
  }

  [[nodiscard]] std::array<QDoubleSpinBox*, 4> numbers() const {
    return {diameters_[0], diameters_[1], diameters_[2], threshold_};
  }

  void edit(const std::function<void(Shape&)>& change) {
    if (chosen() == nullptr) return;
    Shape shape = *chosen();
    change(shape);
    measures_.reshape(table_->currentRow(), shape);
  }

  void show_controls() {
    const Shape* shape = chosen();
    for (QWidget* part :
         std::initializer_list<QWidget*>{name_, diameters_[0], diameters_[1], diameters_[2], remove_})
      part->setEnabled(shape != nullptr);
    threshold_->setEnabled(shape != nullptr && shape->is_picked());
    if (shape == nullptr) return name_->clear();
    if (!name_->isModified()) name_->setText(qt(shape->name));
    for (int i = 0; QDoubleSpinBox * box : numbers()) {
      const double value = box == threshold_ ? 100 * shape->share : shape->diameters_mm[i++];
      const QSignalBlocker quiet(box);
      if (std::abs(box->value() - value) > 0.05) box->setValue(value);
    }
  }

  void add_rows(const Readings& readings, const char* suffix, int& row) {
    for (int i = 0; i < std::ssize(readings.statistics); ++i, ++row) {
      set_cell(table_, row, 0, qt(readings.regions.members[i].name + suffix));
      table_->item(row, 0)->setData(Qt::DecorationRole, series_colour(colour_of_region(i), is_dark()));
      int column = 1;
      for (const std::string& cell : readings.cells(i)) set_cell(table_, row, column++, qt(cell));
    }
  }

  void refresh() {
    const Readings &a = measures_.of_run(), &b = measures_.of_reference();
    table_->setRowCount(static_cast<int>(a.statistics.size() + b.statistics.size()));
    int row = 0;
    add_rows(a, "", row);
    add_rows(b, " in B", row);
    table_->setColumnHidden(table_->columnCount() - 1, a.corrected.empty() && b.corrected.empty());
    const int shapes = std::min<int>(measures_.shapes().size(), a.statistics.size());
    if (shapes > std::exchange(listed_, shapes)) table_->selectRow(shapes - 1);
    show_controls();

    const SharedRun& run = workspace_.session.run();
    const std::string units =
        run && !run->units.empty() ? fmt::format("In {}. ", ShownUnits(run->units).name) : "";
    hint_->setText(qt(row == 0           ? "Drag in a slice with a region tool or the profile tool."
                      : a.errors.empty() ? units + "For error bars, set Resamplings to 20 or so."
                                         : fmt::format("{}± is the standard deviation over {} resamplings.",
                                                       units, a.replicates)));
    if (run) profile_->show_chart(profile_chart(*run, measures_));
    profile_->setVisible(measures_.line().has_value());
    clear_line_->setVisible(measures_.line().has_value());
  }

  Workspace& workspace_;
  Measures& measures_;
  int listed_ = 0;
  QTableWidget* table_ =
      make_table({"Region", "mL", "Mean", "Maximum", "Peak", "Total", "Change", "Measured", "Corrected"});
  ChartView* profile_ = named(new ChartView, "profile");
  QLineEdit* name_ = named(new QLineEdit, "region-name", "The region's name");
  std::array<QDoubleSpinBox*, 3> diameters_{
      make_number("diameter-x", " mm", 2000, "Its width, from right to left"),
      make_number("diameter-y", " mm", 2000, "Its depth, from front to back"),
      make_number("diameter-z", " mm", 2000, "Its height, from feet to head")};
  QDoubleSpinBox* threshold_ =
      make_number("threshold", " %", 100, "The share of the maximum that a voxel must reach");
  QPushButton* remove_ = named(new QPushButton("Remove"), "remove-region");
  QToolButton* clear_line_ = new QToolButton;
  QLabel* hint_ = make_label({}, Tone::faint);
};

}  // namespace

QWidget* make_regions_panel(Workspace& workspace, Commands& commands) {
  return new RegionsPanel(workspace, commands);
}

}  // namespace photopeak::gui
