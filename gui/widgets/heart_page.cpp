#include <QGridLayout>
#include <QLabel>
#include <QMouseEvent>
#include <QPainter>
#include <QToolButton>

#include "gui/model/workspace.hpp"
#include "gui/widgets/commands.hpp"
#include "gui/widgets/pane.hpp"
#include "gui/widgets/panels.hpp"
#include "gui/widgets/parts.hpp"

namespace photopeak::gui {
namespace {

using render::HeartView;

/// One of the three standard views, with the axis or the centre marked. A drag takes hold of the image.
class HeartPane : public Pane {
 public:
  HeartPane(Workspace& workspace, HeartView view) : workspace_(workspace), view_(view) {
    setObjectName(qt(render::labels_of(view).name).toLower().replace(' ', '-'));
    setCursor(Qt::OpenHandCursor);
    follow(this, {&workspace.display.changed, &workspace.heart.changed}, [this] { update(); });
  }

 private:
  [[nodiscard]] QRectF box() const { return fitted({1, 1}, rect()); }

  /// In the slice through the centre.
  [[nodiscard]] Vec3 point_at(const Ventricle& ventricle, QPointF position) const {
    const QPointF share = (position - box().topLeft()) / box().width();
    return render::heart_plane(ventricle, view_, 1).position_mm(share.x() - 0.5, share.y() - 0.5);
  }

  void paint(QPainter& painter) override {
    const render::HeartLabels labels = render::labels_of(view_);
    const Scene scene = workspace_.display.scene();
    if (const std::optional<Ventricle>& ventricle = workspace_.heart.ventricle(); ventricle && scene.image) {
      // Voxels are far coarser than this, so the screen's own interpolation does for the rest.
      constexpr int pixels = 256;
      const render::Picture picture =
          workspace_.draw(scene, render::heart_plane(*ventricle, view_, pixels, offset_mm_));
      painter.fillRect(rect(), colour_of_zero(scene.layers));
      painter.setRenderHint(QPainter::SmoothPixmapTransform);
      painter.drawImage(box(), wrap(picture));
      draw_axis(painter);
      draw_tag(painter, Qt::AlignLeft | Qt::AlignVCenter, qt(labels.left), true);
      draw_tag(painter, Qt::AlignRight | Qt::AlignVCenter, qt(labels.right), true);
      draw_tag(painter, Qt::AlignTop | Qt::AlignHCenter, qt(labels.top), true);
      draw_tag(painter, Qt::AlignBottom | Qt::AlignHCenter, qt(labels.bottom), true);
      draw_tag(painter, Qt::AlignBottom | Qt::AlignRight, qt(fmt::format("{:+.0f} mm", offset_mm_)), true);
    }
    draw_tag(painter, Qt::AlignTop | Qt::AlignLeft, qt(labels.name));
  }

  void draw_axis(QPainter& painter) const {
    const QPointF centre = box().center();
    const double reach = 0.4 * box().width();
    const QPointF along = view_ == HeartView::vertical_long_axis ? QPointF(reach, 0) : QPointF(0, reach);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(QColor(96, 200, 235, 170), 1));
    painter.drawEllipse(centre, 5, 5);
    if (view_ != HeartView::short_axis) painter.drawLine(centre - along, centre + along);
  }

  void mousePressEvent(QMouseEvent* event) override {
    held_ = workspace_.heart.ventricle();
    pressed_ = event->position();
  }

  void mouseMoveEvent(QMouseEvent* event) override {
    if (!held_ || !event->buttons().testFlag(Qt::LeftButton)) return;
    workspace_.heart.place(
        dragged(*held_, view_, point_at(*held_, pressed_), point_at(*held_, event->position())));
  }

  void wheelEvent(QWheelEvent* event) override {
    constexpr double step_mm = 3, farthest_mm = 90;
    offset_mm_ =
        std::clamp(offset_mm_ + step_mm * event->angleDelta().y() / int{QWheelEvent::DefaultDeltasPerStep},
                   -farthest_mm, farthest_mm);
    update();
  }

  Workspace& workspace_;
  HeartView view_;
  double offset_mm_ = 0;
  std::optional<Ventricle> held_;  ///< As it was at the press.
  QPointF pressed_;
};

QWidget* make_controls(Heart& heart, Signal& session_changed, Commands& commands) {
  auto* panel = new QWidget;
  panel->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  auto* column = new QVBoxLayout(panel);
  QLabel* state = named(make_paragraph(), "heart-axis");
  column->addWidget(state);
  column->addWidget(
      make_paragraph("Drag the apex onto the line in both long-axis views. Drag from the circle, or in the "
                     "short-axis view, to "
                     "move the centre. The wheel steps through the slices.",
                     Tone::faint));
  for (QAction* action : commands.heart) column->addWidget(make_button(action));
  column->addStretch();
  follow(state, {&heart.changed, &session_changed}, [state, &heart] {
    const std::string axis = heart.ventricle() ? " As shown, " + describe(*heart.ventricle()) + "." : "";
    state->setText(heart.remark().empty() ? "The left ventricle is looked for once a run has finished."
                                          : qt(heart.remark() + axis));
  });
  return panel;
}

class HeartPage : public QWidget {
 public:
  HeartPage(Workspace& workspace, Commands& commands) : heart_(workspace.heart) {
    auto* grid = lay_out<QGridLayout>(this, {2, 2, 2, 2}, 2);
    for (const HeartView view : render::all_heart_views)
      grid->addWidget(new HeartPane(workspace, view), static_cast<int>(view) / 2, static_cast<int>(view) % 2);
    grid->addWidget(make_controls(heart_, workspace.session.changed, commands), 1, 1);
    grid->addWidget(make_colour_bar(workspace, [&workspace] { return workspace.display.scene(); }), 0, 2, 2,
                    1);
    grid->addWidget(make_gate_bar(workspace, "play-heart"), 2, 0, 1, 3);
    for (const int i : {0, 1}) {
      grid->setColumnStretch(i, 1);
      grid->setRowStretch(i, 1);
    }
  }

 private:
  void showEvent(QShowEvent* /*event*/) override { heart_.set_wanted(true); }
  void hideEvent(QHideEvent* /*event*/) override { heart_.set_wanted(false); }

  Heart& heart_;
};

}  // namespace

QWidget* make_heart_page(Workspace& workspace, Commands& commands) {
  return new HeartPage(workspace, commands);
}

}  // namespace photopeak::gui
