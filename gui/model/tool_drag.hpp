#pragma once

#include "gui/model/workspace.hpp"

namespace photopeak::gui {

/// What the chosen tool does in a slice, from the press of the button to its release.
class ToolDrag {
 public:
  /// Moves shorter than `slack_mm` are those of a hand that meant to click.
  ToolDrag(Workspace& workspace, render::Plane plane, const Vec3& pressed_mm, double slack_mm);

  void move_to(const Vec3& point_mm);
  void release();

 private:
  [[nodiscard]] Shape drawn_to(const Vec3& offset_mm) const;

  Workspace& workspace_;
  Tool tool_;
  render::Plane plane_;
  Vec3 pressed_mm_;
  double slack_mm_;
  std::optional<int> number_;  ///< Of the shape that is drawn or moved.
  // As they were at the press.
  Shape shape_;
  CtShift ct_shift_;
};

}  // namespace photopeak::gui
