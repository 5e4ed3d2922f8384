#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QLabel>
#include <QMouseEvent>
#include <QPainter>
#include <QSlider>
#include <QToolButton>

#include "gui/model/figures.hpp"
#include "gui/model/scan_tiles.hpp"
#include "gui/model/workspace.hpp"
#include "gui/widgets/chart_view.hpp"
#include "gui/widgets/pane.hpp"
#include "gui/widgets/panels.hpp"
#include "gui/widgets/parts.hpp"

namespace photopeak::gui {
namespace {

using Kind = ScanCheck::Kind;

/// One picture of the scan. A drag in it picks the view or the row.
class TilePane : public Pane {
 public:
  TilePane(std::function<Tile()> tile, std::function<void(int x, int y)> picked)
      : tile_(std::move(tile)), picked_(std::move(picked)) {}

 private:
  void paint(QPainter& painter) override {
    shown_ = tile_();
    draw_tag(painter, Qt::AlignTop | Qt::AlignLeft, qt(shown_.caption));
    if (shown_.values.values.empty()) return draw_notice(painter, qt(shown_.note));
    const int band = fontMetrics().height() + 10;
    const QRectF room = rect().adjusted(4, band, -4, -band);
    box_ = shown_.aspect > 0 ? fitted({shown_.aspect, 1}, room) : room;
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.drawImage(box_, wrap(shown_.picture));
    painter.setPen(QPen(QColor(96, 200, 235, 150), 0));
    if (const auto x = shown_.marked_x) {
      const double at = box_.left() + (*x + 0.5) * box_.width() / shown_.values.width;
      painter.drawLine(QLineF(at, box_.top(), at, box_.bottom()));
    }
    if (const auto y = shown_.marked_y) {
      const double at = box_.top() + (*y + 0.5) * box_.height() / shown_.values.height;
      painter.drawLine(QLineF(box_.left(), at, box_.right(), at));
    }
    draw_tag(painter, Qt::AlignBottom | Qt::AlignLeft, qt(shown_.note), true);
  }

  void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }
  void mouseMoveEvent(QMouseEvent* event) override {
    const Raster<float>& values = shown_.values;
    if (values.values.empty()) return;
    const QPointF at = event->position() - box_.topLeft();
    const int x = std::clamp(static_cast<int>(at.x() / box_.width() * values.width), 0, values.width - 1);
    const int y = std::clamp(static_cast<int>(at.y() / box_.height() * values.height), 0, values.height - 1);
    tell(qt(fmt::format("{}: {}", shown_.caption, figure(values.at(x, y)))));
    if (event->buttons().testFlag(Qt::LeftButton)) picked_(x, y);
  }

  std::function<Tile()> tile_;
  std::function<void(int, int)> picked_;
  Tile shown_;
  QRectF box_;
};

class ScanPage : public QWidget {
 public:
  explicit ScanPage(Workspace& workspace) : check_(workspace.scan_check) {
    auto* grid = lay_out<QGridLayout>(this, {2, 2, 2, 2}, 2);
    grid->addLayout(make_controls(), 0, 0, 1, 4);
    const auto pick_row = [this](int, int y) { from_top_ = y, redraw(); };
    int column = 0;
    for (const Kind kind : {Kind::measured, Kind::scatter, Kind::modelled, Kind::residual}) {
      const auto tile = [this, kind] {
        const bool steadied = kind == Kind::measured && choice().kind == Kind::steadied;
        return view_tile(check_, choice(steadied ? Kind::steadied : kind));
      };
      grid->setColumnStretch(column, 1);
      grid->addWidget(new TilePane(tile, pick_row), 1, column++);
    }
    grid->addWidget(new TilePane([this] { return sinogram_tile(check_, choice()); },
                                 [this](int, int y) { view_->setValue(y); }),
                    2, 0);
    grid->addWidget(new TilePane([this] { return linogram_tile(check_, choice()); },
                                 [=, this](int x, int y) { view_->setValue(x), pick_row(x, y); }),
                    2, 1);
    grid->addWidget(chart_, 2, 2, 1, 2);
    for (const int row : {1, 2}) grid->setRowStretch(row, 1);
    chart_->picked = [this](double view) { view_->setValue(static_cast<int>(view - 0.5)); };
    workspace.session.opened.connect([this] {
      from_top_.reset();
      seeking_worst_view_ = false;
      kinds_->setCurrentIndex(0);
    });
    check_.residuals_asked_for.connect([this] {
      kinds_->setCurrentIndex(static_cast<int>(Kind::residual));
      seeking_worst_view_ = true;
      refresh();
    });
    follow(this, {&check_.changed}, [this] { refresh(); });
  }

 private:
  QLayout* make_controls() {
    windows_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    kinds_->addItems({"Measured", "Motion removed", "Modelled", "Residual", "Scatter"});
    mask_->setToolTip("Tint the pixels that are left out of the model");
    mask_->setChecked(true);
    QToolButton* play = make_player(
        "Play the views", 70, [this] { view_->setValue((view_->value() + 1) % (view_->maximum() + 1)); });
    play->setObjectName("play-views");
    auto* row = new QHBoxLayout;
    row->setSpacing(6);
    for (QWidget* part : std::initializer_list<QWidget*>{play, view_, windows_, kinds_, mask_})
      row->addWidget(part);
    connect(view_, &QSlider::valueChanged, this, [this] { refresh(); });
    connect(kinds_, &QComboBox::currentIndexChanged, this, [this] { redraw(); });
    connect(mask_, &QCheckBox::toggled, this, [this] { redraw(); });
    connect(windows_, &QComboBox::activated, this, [this](int window) { check_.choose_window(window); });
    return row;
  }

  [[nodiscard]] TileChoice choice(std::optional<Kind> kind = {}) const {
    return {kind.value_or(static_cast<Kind>(kinds_->currentIndex())), view_->value(), from_top_,
            mask_->isChecked()};
  }

  void redraw() {
    for (QWidget* child : findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) child->update();
  }

  void refresh() {
    redraw();
    const ScanCheck::Stack* measured = check_.stack(Kind::measured);
    if (measured == nullptr) return;
    view_->setMaximum(measured->projections.views() - 1);
    if (check_.stack(Kind::residual) != nullptr && std::exchange(seeking_worst_view_, false))
      view_->setValue(check_.worst_view());
    QStringList names;
    for (const std::string& name : check_.window_names()) names.append(qt(name));
    if (names != std::exchange(window_names_, names)) {
      windows_->clear();
      windows_->addItems(names);
    }
    windows_->setCurrentIndex(check_.window());
    chart_->show_chart(check_.chart(), view_->value() + 1);
  }

  void showEvent(QShowEvent* /*event*/) override { check_.set_wanted(true); }
  void hideEvent(QHideEvent* /*event*/) override { check_.set_wanted(false); }

  ScanCheck& check_;
  std::optional<int> from_top_;
  bool seeking_worst_view_ = false;  ///< Until the residuals have been worked out.
  QStringList window_names_;
  QSlider* view_ = named(new QSlider(Qt::Horizontal), "view");
  QComboBox* windows_ = named(new QComboBox, "energy-window", "The energy window to look at");
  QComboBox* kinds_ = named(new QComboBox, "sinogram-of", "What the sinogram and the linogram show");
  QCheckBox* mask_ = new QCheckBox("Mask");
  ChartView* chart_ = new ChartView;
};

}  // namespace

QWidget* make_scan_page(Workspace& workspace) {
  return new ScanPage(workspace);
}

}  // namespace photopeak::gui
