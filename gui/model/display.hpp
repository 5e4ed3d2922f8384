#pragma once

#include <optional>

#include "app/render/slice.hpp"
#include "gui/model/session.hpp"

namespace photopeak::gui {

/// What the left button does in a slice.
enum class Tool : std::uint8_t {
  cursor,
  pan,
  move_ct,
  move_region,
  sphere,
  ellipsoid,
  threshold,
  grown,
  profile
};

/// A CT's window as radiologists give it.
struct CtWindow {
  double width_hu = 1200;
  double level_hu = -200;

  bool operator==(const CtWindow&) const = default;
};

/// The first is that of `render::anatomy_window`.
inline constexpr auto ct_presets = std::to_array<Word<CtWindow>>({{"Whole body", {}},
                                                                  {"Soft tissue", {400, 40}},
                                                                  {"Liver", {150, 60}},
                                                                  {"Lung", {1500, -600}},
                                                                  {"Bone", {1800, 400}},
                                                                  {"Brain", {80, 40}}});

/// How images are shown. All panes share it, which is what links them.
struct Look {
  Tool tool = Tool::cursor;
  render::ColourMap colour_map = render::ColourMap::inferno;
  std::optional<render::Window> window;  ///< Unless it follows the image's peak.
  std::optional<float> peak;             ///< Of a part of the image, for the window to follow instead.
  CtWindow ct_window;                    ///< A mu map is taken as a CT of the same densities.
  bool fusion = true;
  float opacity = 1;
  bool edges = false;
  bool deviation = false;  ///< Shows each voxel's standard deviation, if the run has it.

  Vec3 cursor_mm{};
  Vec3 focus_mm{};        ///< In the middle of each pane.
  Vec3 span_mm{1, 1, 1};  ///< The box round the focus that the panes show whole at a zoom of 1.
  double zoom = 1;

  int gate = 0;
  std::optional<int> iteration;  ///< Unless it follows the latest.
};

/// All that decides the pixels of a slice, wherever it is cut. It keeps its images alive.
struct Scene {
  SharedImage image;  ///< Null when there is nothing to show.
  SharedImage underlay;
  render::Layers layers;
  std::string units;

  [[nodiscard]] bool same_pixels(const Scene& other) const { return layers == other.layers; }
  /// Of the nearest voxel, if the point is inside the image.
  [[nodiscard]] std::optional<float> value_at(const Vec3& point_mm) const;
  /// The position, and the values of both layers there.
  [[nodiscard]] std::string describe(const Vec3& point_mm) const;
};

/// The look, kept in step with what is open.
class Display {
 public:
  explicit Display(Session& session);

  [[nodiscard]] const Look& look() const { return look_; }
  template <class Edit>
  void edit(Edit change) {
    change(look_);
    changed();
  }

  /// The run's image at the chosen iteration.
  [[nodiscard]] Scene scene() const;
  /// Another image, with the same window, colours and underlay.
  [[nodiscard]] Scene scene_of(SharedImage image, std::string units) const;
  [[nodiscard]] render::Window window() const;
  /// The one that is shown; 0 if the run has none.
  [[nodiscard]] int iteration() const;

  /// Goes to the nearest that was kept.
  void go_to_iteration(int iteration);
  /// Puts the cursor on the nearest voxel.
  void move_cursor(const Vec3& point_mm);
  void step_slice(render::Plane plane, int slices);
  /// The point stays where it is on the screen.
  void zoom_about(const Vec3& point_mm, double factor);
  /// Moves the window's bottom by a share of its width, and stretches it by the exponential of another.
  void drag_window(double raise, double stretch);
  /// The same for the CT's level and width.
  void drag_ct_window(double raise, double stretch);
  void go_to_hottest();
  /// Frames the body.
  void fit();

  Signal changed;

 private:
  void follow_session();
  [[nodiscard]] bool shows_deviation() const;

  Session& session_;
  Look look_;
  std::optional<Grid> grid_;  ///< That the cursor and the framing were chosen for.
  std::string units_;
};

}  // namespace photopeak::gui
