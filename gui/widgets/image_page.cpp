#include <QGridLayout>
#include <QLabel>
#include <QMouseEvent>
#include <QPainter>
#include <QSlider>
#include <QToolButton>

#include "gui/widgets/panels.hpp"
#include "gui/widgets/parts.hpp"
#include "gui/widgets/slice_pane.hpp"

namespace photopeak::gui {
namespace {

/// The patient's sides at the left and right of a projection, to the nearest quarter turn.
render::SideLabels sides_at(double angle_deg) {
  const auto quarter = static_cast<int>(std::lround(angle_deg / 90));
  return {"RALP"[quarter % 4], "RALP"[(quarter + 2) % 4], 'S', 'I'};
}

class MipPane : public Pane {
 public:
  explicit MipPane(Workspace& workspace) : workspace_(workspace) {
    setObjectName("mip");
    setCursor(Qt::SizeHorCursor);
    QToolButton* spin = make_player("Rotate", 50, [this] { workspace_.spinner.turn_by(4); });
    spin->setObjectName("spin");
    spin->setAutoRaise(false);
    (new QGridLayout(this))->addWidget(spin, 0, 0, Qt::AlignBottom | Qt::AlignLeft);
    follow(this, {&workspace.spinner.changed, &workspace.display.changed}, [this, spin] {
      spin->setVisible(workspace_.session.run() != nullptr);
      update();
    });
  }

 private:
  void paint(QPainter& painter) override {
    const Spinner::Projection& projection = workspace_.spinner.projection();
    if (!projection.values.values.empty()) {
      const Look& look = workspace_.display.look();
      const auto picture =
          render::colourise(render::apply_window(projection.values, workspace_.display.window()),
                            render::palette_of(look.colour_map));
      // As large as the slices are before they are zoomed, and level with them.
      const double scale = Viewport::fitting_scale(look, width(), height());
      QRectF box(0, 0, scale * projection.width_mm, scale * projection.height_mm);
      box.moveCenter(QRectF(rect()).center() +
                     QPointF(0, scale * (look.focus_mm[2] - projection.middle_z_mm)));
      painter.fillRect(
          rect(), colour_of_zero({.window = workspace_.display.window(), .colour_map = look.colour_map}));
      painter.setRenderHint(QPainter::SmoothPixmapTransform);
      painter.drawImage(box, wrap(picture));
      draw_sides(painter, sides_at(projection.angle_deg));
      draw_tag(painter, Qt::AlignBottom | Qt::AlignRight, qt(fmt::format("{:.0f}°", projection.angle_deg)),
               true);
    }
    draw_tag(painter, Qt::AlignTop | Qt::AlignLeft, "MIP");
  }

  void mousePressEvent(QMouseEvent* event) override { last_x_ = event->position().x(); }
  void mouseMoveEvent(QMouseEvent* event) override {
    const double moved = event->position().x() - std::exchange(last_x_, event->position().x());
    if (event->buttons().testFlag(Qt::LeftButton)) workspace_.spinner.turn_by(-moved);
  }
  void wheelEvent(QWheelEvent* event) override { workspace_.spinner.turn_by(event->angleDelta().y() / 12.0); }

  Workspace& workspace_;
  double last_x_ = 0;
};

/// A double click gives one pane the whole page, or gives the others back.
class ImagePage : public QWidget {
 public:
  explicit ImagePage(Workspace& workspace) : workspace_(workspace) {
    for (const render::Plane plane : render::all_planes) {
      auto* pane = new SlicePane(workspace, [&workspace, plane]() -> SlicePane::Content {
        return {workspace.display.scene(), plane, qt(render::name_of(plane)),
                workspace.session.runner().solving() ? "Reconstructing…" : "Press Run to reconstruct."};
      });
      pane->setObjectName(qt(render::name_of(plane)).toLower());
      panes_.push_back(pane);
    }
    panes_.push_back(new MipPane(workspace));

    auto* four = new QGridLayout;
    four->setSpacing(2);
    for (int i = 0; i < 4; ++i) {
      four->addWidget(panes_[i], i / 2, i % 2);
      panes_[i]->installEventFilter(this);
    }
    auto* page = lay_out<QGridLayout>(this, {2, 2, 2, 2}, 2);
    page->addLayout(four, 0, 0);
    page->addWidget(make_colour_bar(workspace, [&workspace] { return workspace.display.scene(); }), 0, 1);
    page->addWidget(make_gate_bar(workspace, "play-gates"), 1, 0, 1, 2);
    // Of an image with a few slices, the other planes would be slivers.
    follow(this, {&workspace.session.changed}, [this] {
      const SharedRun& run = workspace_.session.run();
      const bool thin = run && run->image->grid.size[render::patient_axes(run->image->grid)[2].index] < 5;
      if (thin != std::exchange(thin_, thin)) enlarge(thin ? panes_.front() : nullptr);
    });
  }

 private:
  /// Null shows all four.
  void enlarge(const QObject* pane) {
    enlarged_ = pane != nullptr;
    for (QWidget* other : panes_) other->setVisible(!enlarged_ || other == pane);
  }

  bool eventFilter(QObject* pane, QEvent* event) override {
    if (event->type() != QEvent::MouseButtonDblClick) return false;
    if (workspace_.display.look().tool <= Tool::pan) enlarge(enlarged_ ? nullptr : pane);
    return true;
  }

  Workspace& workspace_;
  std::vector<QWidget*> panes_;
  bool enlarged_ = false;
  bool thin_ = false;
};

}  // namespace

QWidget* make_gate_bar(Workspace& workspace, const char* player_name) {
  auto* bar = new QWidget;
  auto* slider = named(new QSlider(Qt::Horizontal), "gate");
  QLabel* label = make_label();
  QToolButton* play = make_player("Play the gates as a loop", 100, [slider] {
    slider->setValue((slider->value() + 1) % (slider->maximum() + 1));
  });
  play->setObjectName(player_name);
  auto* row = lay_out<QHBoxLayout>(bar, {4, 0, 4, 0});
  for (QWidget* part : std::initializer_list<QWidget*>{play, slider, label}) row->addWidget(part);
  QObject::connect(slider, &QSlider::valueChanged, bar, [&workspace](int gate) {
    workspace.display.edit([gate](Look& look) { look.gate = gate; });
  });
  follow(bar, {&workspace.display.changed}, [=, &workspace] {
    const Scene scene = workspace.display.scene();
    const int gates = scene.image ? scene.image->frames : 1;
    const QSignalBlocker quiet(slider);
    slider->setMaximum(gates - 1);
    slider->setValue(scene.layers.frame);
    label->setText(qt(fmt::format("Gate {} of {}", scene.layers.frame + 1, gates)));
    if (bar->parent() != nullptr || gates == 1) bar->setVisible(gates > 1);
  });
  return bar;
}

QWidget* make_image_page(Workspace& workspace) {
  return new ImagePage(workspace);
}

}  // namespace photopeak::gui
