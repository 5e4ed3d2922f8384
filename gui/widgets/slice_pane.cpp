#include "gui/widgets/slice_pane.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <cmath>

#include "gui/widgets/parts.hpp"
#include "gui/widgets/theme.hpp"
#include "recon/heart/reorient.hpp"

namespace photopeak::gui {

SlicePane::SlicePane(Workspace& workspace, std::function<Content()> content)
    : workspace_(workspace), content_(std::move(content)) {
  setFocusPolicy(Qt::StrongFocus);
  setContextMenuPolicy(Qt::PreventContextMenu);
  follow(this, {&workspace.display.changed, &workspace.measures.changed, &workspace.comparison.changed},
         [this] {
           const Tool tool = workspace_.display.look().tool;
           setCursor(tool >= Tool::pan && tool <= Tool::move_region ? Qt::SizeAllCursor : Qt::CrossCursor);
           update();
         });
}

Viewport SlicePane::viewport_of(const Content& content) const {
  const QSize pixels = size() * devicePixelRatio();
  return {content.scene.image->grid, content.plane, workspace_.display.look(), pixels.width(),
          pixels.height()};
}

QPointF SlicePane::position_of(const Vec3& point_mm) const {
  const render::Point point = viewport_.on_screen(point_mm);
  return QPointF(point.x, point.y) / devicePixelRatio();
}

Vec3 SlicePane::point_at(QPointF position) const {
  return viewport_of(content_())
      .in_patient({position.x() * devicePixelRatio(), position.y() * devicePixelRatio()});
}

void SlicePane::paint(QPainter& painter) {
  const Content content = content_();
  if (!content.scene.image) {
    scene_ = {};
    draw_notice(painter, content.notice);
    return draw_tag(painter, Qt::AlignTop | Qt::AlignLeft, content.caption);
  }
  const Viewport viewport = viewport_of(content);
  if (!content.scene.same_pixels(scene_) || !viewport.same_pixels(viewport_))
    picture_ = workspace_.draw(content.scene, viewport);
  scene_ = content.scene;
  viewport_ = viewport;

  const double ratio = devicePixelRatio();
  const render::Box& box = viewport.box();
  painter.fillRect(rect(), colour_of_zero(scene_.layers));
  painter.drawImage(QRectF(QPointF(box.left, box.top) / ratio, QSizeF(box.width, box.height) / ratio),
                    wrap(picture_));
  draw_cursor(painter);
  draw_measures(painter);
  draw_sides(painter, render::side_labels(content.plane));
  const int normal = normal_of(content.plane);
  draw_tag(painter, Qt::AlignTop | Qt::AlignLeft, content.caption);
  draw_tag(painter, Qt::AlignBottom | Qt::AlignRight,
           qt(fmt::format("{} {:.1f} mm", "xyz"[normal], workspace_.display.look().cursor_mm[normal])), true);
}

void SlicePane::draw_cursor(QPainter& painter) const {
  constexpr int gap = 12;
  const QPoint at = position_of(workspace_.display.look().cursor_mm).toPoint();
  painter.setPen(QPen(QColor(96, 200, 235, 130), 0));
  painter.drawLines(
      QList{QLine(0, at.y(), at.x() - gap, at.y()), QLine(at.x() + gap, at.y(), width(), at.y()),
            QLine(at.x(), 0, at.x(), at.y() - gap), QLine(at.x(), at.y() + gap, at.x(), height())});
}

void SlicePane::draw_ellipsoid(QPainter& painter, const Shape& shape, const QColor& colour) const {
  // In units of its radii it is a unit sphere, which the slice cuts in a circle.
  const auto in_radii = [&](Vec3 mm) {
    for (int i = 0; i < 3; ++i) mm[i] /= shape.diameters_mm[i] / 2;
    return mm;
  };
  const render::PlaneGeometry& slice = viewport_.slice();
  const Vec3 right = unit(in_radii(slice.right_mm)), normal = unit(cross(right, in_radii(slice.down_mm)));
  const double height = dot(normal, in_radii(moved(slice.origin_mm, -1, shape.centre_mm)));
  if (std::abs(height) >= 1) return;
  const double radius = std::sqrt(1 - height * height);
  QPolygonF outline;
  for (int angle = 0; angle < 360; angle += 5) {
    Vec3 point = moved(moved({}, height, normal), radius * std::cos(angle * degree), right);
    point = moved(point, radius * std::sin(angle * degree), cross(normal, right));
    for (int i = 0; i < 3; ++i) point[i] = shape.centre_mm[i] + point[i] * shape.diameters_mm[i] / 2;
    outline << position_of(point);
  }
  painter.setPen(shape.is_picked() ? QPen(colour, 1, Qt::DotLine) : QPen(colour, 1.5));
  painter.drawPolygon(outline);
}

void SlicePane::draw_measures(QPainter& painter) const {
  const Measures& measures = workspace_.measures;
  const Regions& regions = measures.of_run().regions;
  const double ratio = devicePixelRatio();
  const auto depth_mm = [&](const Vec3& point_mm) {
    return Line{point_mm, viewport_.in_patient(viewport_.on_screen(point_mm))}.length_mm();
  };
  painter.setRenderHint(QPainter::Antialiasing);
  for (int i = 0; i < std::ssize(measures.shapes()); ++i)
    draw_ellipsoid(painter, measures.shapes()[i], series_colour(colour_of_region(i), true));
  for (int i = 0; i < std::ssize(regions.members) && regions.grid == scene_.image->grid; ++i) {
    if (i < std::ssize(measures.shapes()) && !measures.shapes()[i].is_picked()) continue;
    QList<QPointF> ends;
    for (const render::Point& end : outline(regions.members[i], regions.grid, viewport_))
      ends.append(QPointF(end.x, end.y) / ratio);
    painter.setPen(QPen(series_colour(colour_of_region(i), true), 1.5));
    painter.drawLines(ends);
  }
  const double half_voxel_mm = std::ranges::max(scene_.image->grid.spacing_mm) / 2;
  if (const auto& line = measures.line();
      line && std::max(depth_mm(line->from_mm), depth_mm(line->to_mm)) < half_voxel_mm) {
    painter.setPen(QPen(series_colour(0, true), 1.5));
    painter.drawLine(position_of(line->from_mm), position_of(line->to_mm));
    painter.drawEllipse(position_of(line->from_mm), 2.5, 2.5);
  }
}

void SlicePane::mousePressEvent(QMouseEvent* event) {
  if (!content_().scene.image) return;
  last_position_ = event->position();
  pressed_mm_ = point_at(event->position());
  constexpr int slack_pixels = 4;
  if (event->button() == Qt::LeftButton)
    drag_.emplace(workspace_, content_().plane, pressed_mm_, slack_pixels / viewport_.pixels_per_mm());
}

void SlicePane::mouseReleaseEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton || !drag_) return;
  drag_->release();
  drag_.reset();
}

void SlicePane::mouseMoveEvent(QMouseEvent* event) {
  const Scene scene = content_().scene;
  if (!scene.image) return;
  Display& display = workspace_.display;
  const Vec3 point_mm = point_at(event->position());
  const QPointF moved = event->position() - std::exchange(last_position_, event->position());
  const bool left = event->buttons().testFlag(Qt::LeftButton);
  if (event->buttons().testFlag(Qt::MiddleButton) || (left && display.look().tool == Tool::pan)) {
    display.edit([&](Look& look) {
      for (int i = 0; i < 3; ++i) look.focus_mm[i] += pressed_mm_[i] - point_mm[i];
    });
  } else if (event->buttons().testFlag(Qt::RightButton)) {
    const bool of_ct = event->modifiers().testFlag(Qt::ShiftModifier);
    (display.*(of_ct ? &Display::drag_ct_window : &Display::drag_window))(moved.x() / 400, moved.y() / 200);
  } else if (left && drag_) {
    drag_->move_to(point_mm);
  }
  tell(qt(scene.describe(point_mm)));
}

void SlicePane::wheelEvent(QWheelEvent* event) {
  const Content content = content_();
  if (!content.scene.image) return;
  constexpr int notch = QWheelEvent::DefaultDeltasPerStep;
  if (event->modifiers().testFlag(Qt::ControlModifier))
    return workspace_.display.zoom_about(point_at(event->position()),
                                         std::pow(1.2, 1.0 * event->angleDelta().y() / notch));
  wheel_ += event->angleDelta().y();
  workspace_.display.step_slice(content.plane, wheel_ / notch);
  wheel_ %= notch;
  tell(qt(content.scene.describe(point_at(event->position()))));
}

void SlicePane::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  const int slices = (key == Qt::Key_Up) - (key == Qt::Key_Down) +
                     10 * ((key == Qt::Key_PageUp) - (key == Qt::Key_PageDown));
  if (slices == 0) return Pane::keyPressEvent(event);
  workspace_.display.step_slice(content_().plane, slices);
}

}  // namespace photopeak::gui
