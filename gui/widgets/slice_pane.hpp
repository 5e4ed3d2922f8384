#pragma once

#include "gui/model/tool_drag.hpp"
#include "gui/widgets/pane.hpp"

namespace photopeak::gui {

/// One plane of an image, with the cursor, the regions and the line.
class SlicePane : public Pane {
 public:
  struct Content {
    Scene scene;
    render::Plane plane = render::Plane::axial;
    QString caption;
    QString notice;  ///< Shown when the scene has no image.
  };

  SlicePane(Workspace& workspace, std::function<Content()> content);

  /// Where a point of the patient is in this widget.
  [[nodiscard]] QPointF position_of(const Vec3& point_mm) const;

 private:
  [[nodiscard]] Viewport viewport_of(const Content& content) const;
  [[nodiscard]] Vec3 point_at(QPointF position) const;

  void paint(QPainter& painter) override;
  void draw_cursor(QPainter& painter) const;
  void draw_ellipsoid(QPainter& painter, const Shape& shape, const QColor& colour) const;
  void draw_measures(QPainter& painter) const;

  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

  Workspace& workspace_;
  std::function<Content()> content_;
  // What was last drawn.
  Scene scene_;
  Viewport viewport_;
  render::Picture picture_;

  QPointF last_position_;
  Vec3 pressed_mm_{};
  std::optional<ToolDrag> drag_;
  int wheel_ = 0;
};

}  // namespace photopeak::gui
