#include "gui/model/display.hpp"

#include <algorithm>
#include <cmath>

#include "app/render/framing.hpp"
#include "gui/model/figures.hpp"

namespace photopeak::gui {
namespace {

Vec3 nearest_voxel(const Grid& grid, const Vec3& point_mm) {
  Vec3 voxel = grid.voxel_at(point_mm);
  for (double& index : voxel) index = std::round(index);
  return voxel;
}

std::optional<float> voxel_value(const Image& image, int frame, const Vec3& point_mm) {
  const Vec3 voxel = nearest_voxel(image.grid, point_mm);
  for (int i = 0; i < 3; ++i) {
    if (voxel[i] != std::clamp<double>(voxel[i], 0, image.grid.size[i] - 1)) return std::nullopt;
  }
  const auto index = [&](int i) { return static_cast<int>(voxel[i]); };
  return image.values[frame * image.grid.voxels() + image.grid.index(index(0), index(1), index(2))];
}

/// `whole_body` is the first preset in the underlay's own values.
render::Window in_own_values(const CtWindow& window, const render::Window& whole_body) {
  const auto value = [&](double side) {
    constexpr CtWindow usual;
    const double hu = window.level_hu + side * window.width_hu / 2;
    return std::lerp(whole_body.low, whole_body.high,
                     static_cast<float>(0.5 + (hu - usual.level_hu) / usual.width_hu));
  };
  return {value(-1), value(1)};
}

}  // namespace

std::optional<float> Scene::value_at(const Vec3& point_mm) const {
  return image ? voxel_value(*image, layers.frame, point_mm) : std::nullopt;
}

std::string Scene::describe(const Vec3& point_mm) const {
  std::string text = fmt::format("x {:.1f}  y {:.1f}  z {:.1f} mm", point_mm[0], point_mm[1], point_mm[2]);
  if (const auto value = value_at(point_mm)) {
    const bool negligible = std::abs(*value) < 1e-6 * (layers.window.high - layers.window.low);
    text += "     " + ShownUnits(units).text(negligible ? 0 : *value);
  }
  if (!underlay) return text;
  const Grid& shown = layers.underlay_moved_to ? *layers.underlay_moved_to : underlay->grid;
  if (const auto value = voxel_value(*underlay, 0, underlay->grid.position_mm(shown.voxel_at(point_mm)))) {
    const bool hounsfield = layers.edge_window && layers.edge_window->low < 0;
    text += hounsfield ? fmt::format("     {:.0f} HU", *value) : fmt::format("     mu {:.3f} /cm", *value);
  }
  return text;
}

Display::Display(Session& session) : session_(session) {
  session.opened.connect([this] {
    grid_.reset();
    look_.window.reset();
    look_.iteration.reset();
    look_.gate = 0;
  });
  session.changed.connect([this] { follow_session(); });
}

void Display::follow_session() {
  if (const SharedRun& run = session_.run()) {
    if (run->units != units_) look_.window.reset();
    units_ = run->units;
    if (look_.iteration >= run->iterations()) look_.iteration.reset();
    if (grid_ != run->image->grid) {
      grid_ = run->image->grid;
      look_.cursor_mm = run->hottest.position_mm;
      fit();
    }
  }
  changed();
}

bool Display::shows_deviation() const {
  return look_.deviation && session_.run()->deviation;
}

int Display::iteration() const {
  const SharedRun& run = session_.run();
  return run ? run->nearest_kept(look_.iteration.value_or(run->iterations())) : 0;
}

render::Window Display::window() const {
  const SharedRun& run = session_.run();
  if (look_.window || !run) return look_.window.value_or(render::Window{});
  // A reconstruction's noise is a small part of its peak.
  const float peak = look_.peak.value_or(run->hottest.peak) * (shows_deviation() ? 0.15F : 1);
  return {0, peak > 0 ? peak : 1};
}

Scene Display::scene() const {
  const SharedRun& run = session_.run();
  if (!run) return {};
  if (shows_deviation()) return scene_of(run->deviation, run->units + " SD");
  return scene_of(run->image_at(iteration()), run->units);
}

Scene Display::scene_of(SharedImage image, std::string units) const {
  Scene scene{.image = std::move(image), .units = std::move(units)};
  if (!scene.image) return scene;
  scene.layers = {.image = scene.image.get(),
                  .frame = look_.gate % scene.image->frames,
                  .window = window(),
                  .colour_map = look_.colour_map};
  if (const Anatomy anatomy = session_.anatomy(); anatomy.image && (look_.fusion || look_.edges)) {
    scene.underlay = anatomy.image;
    scene.layers.underlay = anatomy.image.get();
    scene.layers.underlay_moved_to = anatomy.moved_to;
    scene.layers.underlay_window = in_own_values(look_.ct_window, anatomy.window);
    scene.layers.edge_window = anatomy.window;
    scene.layers.opacity = look_.opacity;
    scene.layers.fused = look_.fusion;
    scene.layers.edges = look_.edges;
  }
  return scene;
}

void Display::go_to_iteration(int iteration) {
  const SharedRun& run = session_.run();
  if (!run) return;
  look_.iteration = run->nearest_kept(iteration);
  if (look_.iteration == run->iterations()) look_.iteration.reset();
  changed();
}

void Display::move_cursor(const Vec3& point_mm) {
  if (!grid_) return;
  Vec3 voxel = nearest_voxel(*grid_, point_mm);
  for (int i = 0; i < 3; ++i) voxel[i] = std::clamp<double>(voxel[i], 0, grid_->size[i] - 1);
  look_.cursor_mm = grid_->position_mm(voxel);
  changed();
}

void Display::step_slice(render::Plane plane, int slices) {
  if (!grid_) return;
  const render::GridAxis normal = render::patient_axes(*grid_)[2 - static_cast<int>(plane)];
  Vec3 voxel = grid_->voxel_at(look_.cursor_mm);
  voxel[normal.index] += normal.reversed ? -slices : slices;
  move_cursor(grid_->position_mm(voxel));
}

void Display::zoom_about(const Vec3& point_mm, double factor) {
  const double zoom = std::clamp(look_.zoom * factor, 0.25, 16.0);
  for (int i = 0; i < 3; ++i)
    look_.focus_mm[i] = std::lerp(point_mm[i], look_.focus_mm[i], look_.zoom / zoom);
  look_.zoom = zoom;
  changed();
}

void Display::drag_window(double raise, double stretch) {
  const auto [low, high] = window();
  const double width = high - low;
  const double new_low = std::clamp<double>(low + raise * width, std::min(low, 0.F), high - width / 2);
  look_.window = {static_cast<float>(new_low),
                  static_cast<float>(new_low + (high - new_low) * std::exp(stretch))};
  changed();
}

void Display::drag_ct_window(double raise, double stretch) {
  auto& [width_hu, level_hu] = look_.ct_window;
  level_hu = std::clamp(level_hu + raise * width_hu, -1000.0, 3000.0);
  width_hu = std::clamp(width_hu * std::exp(stretch), 10.0, 4000.0);
  changed();
}

void Display::go_to_hottest() {
  if (session_.run()) move_cursor(session_.run()->hottest.position_mm);
}

void Display::fit() {
  const SharedRun& run = session_.run();
  if (!run) return;
  const Grid& grid = run->image->grid;
  const auto axes = render::patient_axes(grid);
  const render::VoxelBox content = render::frame_content(*run->image, scene().underlay.get());
  Vec3 middle{};
  for (int i = 0; i < 3; ++i) {
    const int axis = axes[i].index;
    middle[axis] = (content.first[axis] + content.end[axis] - 1) / 2.0;
    look_.span_mm[i] = (content.end[axis] - content.first[axis]) * grid.spacing_mm[axis];
  }
  look_.focus_mm = grid.position_mm(middle);
  look_.zoom = 1;
  changed();
}

}  // namespace photopeak::gui
