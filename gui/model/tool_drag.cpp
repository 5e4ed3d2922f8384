#include "gui/model/tool_drag.hpp"

#include <algorithm>
#include <cmath>

namespace photopeak::gui {
namespace {

/// What a click gives.
std::optional<Shape> first_shape(Tool tool, const Vec3& centre_mm) {
  if (tool == Tool::sphere || tool == Tool::ellipsoid) return ball(centre_mm, 30);
  if (tool == Tool::threshold) return ball(centre_mm, 30, Shape::Kind::threshold);
  if (tool == Tool::grown) return ball(centre_mm, 150, Shape::Kind::grown);
  return std::nullopt;
}

}  // namespace

ToolDrag::ToolDrag(Workspace& workspace, render::Plane plane, const Vec3& pressed_mm, double slack_mm)
    : workspace_(workspace),
      tool_(workspace.display.look().tool),
      plane_(plane),
      pressed_mm_(pressed_mm),
      slack_mm_(slack_mm),
      ct_shift_(workspace.session.ct_shift()) {
  const std::optional<Shape> first = first_shape(tool_, pressed_mm);
  if (first) number_ = workspace.measures.add(*first);
  if (tool_ == Tool::move_region) number_ = workspace.measures.shape_at(pressed_mm);
  if (number_) shape_ = workspace.measures.shapes()[*number_];
  if (first || tool_ == Tool::cursor) workspace.display.move_cursor(pressed_mm);
}

Shape ToolDrag::drawn_to(const Vec3& offset_mm) const {
  Shape shape = shape_;
  if (tool_ == Tool::move_region) {
    shape.centre_mm = moved(shape.centre_mm, 1, offset_mm);
  } else if (tool_ == Tool::ellipsoid) {
    // The mouse is at a corner of its box. It is as deep as it is narrow.
    Vec3& diameters = shape.diameters_mm;
    for (int i = 0; i < 3; ++i) diameters[i] = std::max(2 * std::abs(offset_mm[i]), 1.0);
    const int normal = normal_of(plane_);
    diameters[normal] = std::min(diameters[(normal + 1) % 3], diameters[(normal + 2) % 3]);
  } else {
    shape.diameters_mm.fill(std::max(2 * distance_mm(offset_mm), 1.0));
  }
  return shape;
}

void ToolDrag::move_to(const Vec3& point_mm) {
  if (tool_ == Tool::cursor) return workspace_.display.move_cursor(point_mm);
  const Vec3 offset_mm = moved(point_mm, -1, pressed_mm_);
  if (distance_mm(offset_mm) <= slack_mm_) return;
  slack_mm_ = 0;
  if (number_) workspace_.measures.reshape(*number_, drawn_to(offset_mm));
  if (tool_ == Tool::profile) workspace_.measures.set_line(Line{pressed_mm_, point_mm});
  if (tool_ == Tool::move_ct)
    workspace_.session.drag_ct({moved(ct_shift_.mm, 1, offset_mm), ct_shift_.degrees});
}

void ToolDrag::release() {
  workspace_.session.drop_ct();
}

}  // namespace photopeak::gui
