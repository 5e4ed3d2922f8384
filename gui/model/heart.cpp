#include "gui/model/heart.hpp"

#include <cmath>
#include <utility>

#include "app/job/outputs.hpp"
#include "app/job/reoriented.hpp"
#include "recon/core/vec3.hpp"
#include "recon/cpu/backend.hpp"

namespace photopeak::gui {

Heart::Heart(UiQueue& ui_queue, Session& session, Display& display)
    : session_(session), display_(display), worker_(ui_queue) {
  session.opened.connect([this] {
    worker_.cancel();
    sought_ = false;
    ventricle_.reset();
    remark_.clear();
  });
  display.changed.connect([this] { follow_display(); });
}

bool Heart::has_whole_image() const {
  return session_.run() && (session_.run()->finished || !session_.subject());
}

void Heart::set_wanted(bool wanted) {
  wanted_ = wanted;
  follow_display();
}

void Heart::follow_display() {
  if (wanted_ && !sought_ && has_whole_image()) find();
  const SharedImage image = wanted_ && ventricle_ && session_.run() ? session_.run()->image : nullptr;
  if (image == std::exchange(windowed_, image)) return;
  display_.edit(
      [&](Look& look) { look.peak = image ? std::optional(wall_peak(*image, *ventricle_)) : std::nullopt; });
}

void Heart::find() {
  sought_ = true;
  remark_ = "Looking for the left ventricle…";
  worker_.cancel();
  const auto show = [this](const std::optional<Ventricle>& found) {
    ventricle_ = found.value_or(Ventricle{.centre_mm = display_.look().cursor_mm});
    remark_ =
        found ? "Found in the image." : "No left ventricle was found, so the views are round the cursor.";
    windowed_.reset();
    follow_display();
    changed();
  };
  worker_.submit(
      [show, image = session_.run()->image](const Task& task) {
        task.reply([show, found = find_ventricle(*cpu::make_backend(0), *image)] { show(found); });
      },
      [show](const std::string&) { show({}); });
  changed();
}

void Heart::place(const Ventricle& ventricle) {
  worker_.cancel();
  ventricle_ = ventricle;
  remark_ = "Placed by hand.";
  changed();
}

void Heart::save(const std::filesystem::path& path, Action saved) {
  if (!has_whole_image() || !ventricle_) return;
  const auto write = [path, run = session_.run(), ventricle = *ventricle_] {
    if (!run->finished) return write_short_axis(path, *run->image, run->notes, ventricle);
    Reconstruction reconstruction = *run->finished;
    write_short_axis(path, *run->image, notes_of(reconstruction), ventricle);
  };
  session_.save(path, write, std::move(saved));
}

Ventricle dragged(Ventricle ventricle, render::HeartView view, const Vec3& from_mm, const Vec3& to_mm) {
  constexpr double centre_reach_mm = 12;
  const Vec3 from = moved(from_mm, -1, ventricle.centre_mm), to = moved(to_mm, -1, ventricle.centre_mm);
  if (view == render::HeartView::short_axis || distance_mm(from) < centre_reach_mm) {
    ventricle.centre_mm = moved(ventricle.centre_mm, 1, moved(from, -1, to));
  } else if (distance_mm(to) > 1) {
    // The turn that takes `to` onto `from`. The axis lies in their plane.
    const Vec3 sine = cross(unit(to), unit(from));
    ventricle.axis = unit(moved(cross(sine, ventricle.axis), dot(unit(to), unit(from)), ventricle.axis));
  }
  return ventricle;
}

}  // namespace photopeak::gui
