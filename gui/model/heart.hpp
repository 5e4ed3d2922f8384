#pragma once

#include "app/render/heart_views.hpp"
#include "gui/model/display.hpp"

namespace photopeak::gui {

/// The left ventricle of the image that is shown. Once it is placed, it stays there through later runs.
class Heart {
 public:
  Heart(UiQueue& ui_queue, Session& session, Display& display);

  /// It is looked for when someone first looks. Until they stop, the window follows its wall.
  void set_wanted(bool wanted);
  void find();
  void place(const Ventricle& ventricle);
  /// Writes short-axis slices or their picture, as `photopeak reorient` would.
  void save(const std::filesystem::path& path, Action saved = {});

  [[nodiscard]] const std::optional<Ventricle>& ventricle() const { return ventricle_; }
  /// How it was placed, or why it is not.
  [[nodiscard]] const std::string& remark() const { return remark_; }
  /// Whether there is an image that will change no more.
  [[nodiscard]] bool has_whole_image() const;
  [[nodiscard]] bool busy() const { return worker_.busy(); }

  Signal changed;

 private:
  void follow_display();

  Session& session_;
  Display& display_;
  bool wanted_ = false;
  bool sought_ = false;
  std::optional<Ventricle> ventricle_;
  std::string remark_;
  SharedImage windowed_;  ///< The image whose wall the window follows.
  Worker worker_;
};

/// The ventricle after a drag in one of its views, such that what lay at `from_mm` is shown where `to_mm`
/// was. That turns it about its centre, unless the drag is in the short-axis view or starts at the centre.
Ventricle dragged(Ventricle ventricle, render::HeartView view, const Vec3& from_mm, const Vec3& to_mm);

}  // namespace photopeak::gui
