#include "gui/widgets/commands.hpp"

#include <QActionGroup>
#include <QMainWindow>

#include "gui/model/workspace.hpp"
#include "gui/widgets/parts.hpp"

namespace photopeak::gui {

Commands::Commands(QMainWindow& window, Workspace& workspace) : window_(window), workspace_(workspace) {
  add_opening();
  add_saving();
  add_region_files();
  add_heart();
  add_running();
  add_comparing();
  add_viewing();
}

QAction* Commands::add(const char* name, const QString& text, const QKeySequence& keys,
                       const QString& tooltip, const std::function<void()>& triggered,
                       std::optional<Icon> picture) {
  auto* action = new QAction(text, &window_);
  action->setObjectName(name);
  action->setShortcut(keys);
  action->setStatusTip(tooltip);
  action->setToolTip(keys.isEmpty() ? tooltip
                                    : tooltip + " (" + keys.toString(QKeySequence::NativeText) + ")");
  if (picture) action->setIcon(icon(*picture));
  QObject::connect(action, &QAction::triggered, &window_, triggered);
  return action;
}

void Commands::enable_when(QAction* action, const std::function<bool()>& condition) {
  follow(action, {&workspace_.session.changed, &workspace_.measures.changed, &workspace_.heart.changed},
         [=] { action->setEnabled(condition()); });
}

void Commands::add_running() {
  Session& session = workspace_.session;
  Runner& runner = session.runner();
  run =
      add("run", "&Run", Qt::Key_F5, "Reconstruct with these settings", [&] { session.start(); }, Icon::play);
  pause = add(
      "pause", "&Pause", Qt::Key_F6, "Pause after this iteration, or continue",
      [&] { runner.set_paused(runner.state() != Runner::State::paused); }, Icon::pause);
  cancel = add("cancel", "&Cancel", Qt::Key_Escape, "Stop the run", [&] { session.cancel(); }, Icon::stop);
  live = add(
      "live", "&Live", {"Ctrl+L"}, "Restart the run whenever a setting changes",
      [&] { session.set_live(!session.live()); }, Icon::live);
  live->setCheckable(true);
  follow(run, {&session.changed}, [&] {
    const bool paused = runner.state() == Runner::State::paused;
    run->setEnabled(session.subject() != nullptr);
    pause->setEnabled(runner.solving());
    pause->setText(paused ? "C&ontinue" : "&Pause");
    pause->setIcon(icon(paused ? Icon::play : Icon::pause));
    cancel->setEnabled(runner.solving() || session.opening());
    live->setChecked(session.live());
  });
}

void Commands::add_comparing() {
  Session& session = workspace_.session;
  const auto offer = [&](QAction* action, const std::function<bool()>& condition) {
    references.append(action);
    enable_when(action, condition);
  };
  const auto has_image = [&session] { return session.run() != nullptr; };
  offer(add(
            "keep", "&Keep as B", {"Ctrl+B"}, "Keep this image as the reference, B, for later runs",
            [&] { session.keep_as_reference(); }, Icon::keep),
        has_image);
  offer(add("open-reference", "&Open as B…", {"Ctrl+Shift+B"}, "Compare with a saved image",
            [&] {
              ask_for_input(&window_, "Open an image as B", Pick::file,
                            [&](const Paths& paths) { session.open_reference(paths.front()); });
            }),
        has_image);
  offer(add("truth", "&Truth as B", {}, "Compare with the activity that a simulated scan was made from",
            [&] { session.open_reference(session.job().scans.front()); }),
        [&] { return session.run() && session.subject() && session.subject()->study->scans.front().truth; });
  offer(add("devices", "CPU against &GPU", {}, "Keep this result as B, and run its job on the other device",
            [this] { workspace_.compare_devices(); }),
        [&] { return session.result() != nullptr; });
  offer(
      add("clear-reference", "&Clear B", {}, "Forget the reference", [&] { session.set_reference(nullptr); }),
      [&] { return session.reference() != nullptr; });
}

void Commands::add_viewing() {
  Display& display = workspace_.display;
  auto* group = new QActionGroup(&window_);
  const auto add_tool = [&](Tool tool, const char* name, const char* text, const char* key,
                            const char* tooltip, Icon picture) {
    QAction* action = add(
        name, text, {key}, tooltip,
        [&display, tool] { display.edit([tool](Look& look) { look.tool = tool; }); }, picture);
    action->setCheckable(true);
    follow(action, {&display.changed}, [=, &display] { action->setChecked(display.look().tool == tool); });
    tools.append(group->addAction(action));
  };
  add_tool(Tool::cursor, "tool-cursor", "&Cursor", "C",
           "Cursor: click to move it, and scroll through the slices", Icon::cursor);
  add_tool(Tool::pan, "tool-pan", "Pa&n", "M", "Pan: drag the image. Ctrl and the wheel zoom", Icon::pan);
  add_tool(Tool::move_ct, "tool-move-ct", "&Align the CT", "A",
           "Align the CT: drag it, and the image follows", Icon::move_ct);
  enable_when(tools.back(), [this] { return workspace_.session.can_move_ct(); });
  add_tool(Tool::move_region, "tool-move-region", "Mo&ve a region", "V", "Move a region: drag from inside it",
           Icon::move_region);
  add_tool(Tool::sphere, "tool-sphere", "&Sphere region", "S", "Sphere region: drag from its centre",
           Icon::sphere);
  add_tool(Tool::ellipsoid, "tool-ellipsoid", "&Ellipsoid region", "E",
           "Ellipsoid region: drag from its centre to a corner", Icon::ellipsoid);
  add_tool(Tool::threshold, "tool-threshold", "&Threshold region", "T",
           "Threshold region: drag a sphere round a hot spot", Icon::threshold);
  add_tool(Tool::grown, "tool-grown", "&Grown region", "G",
           "Grown region: click on a hot spot, or drag out its bounds", Icon::grown);
  add_tool(Tool::profile, "tool-profile", "Line &profile", "P", "Line profile: drag along the line",
           Icon::profile);

  const auto zoom = [&display](double factor) {
    return [&display, factor] { display.zoom_about(display.look().cursor_mm, factor); };
  };
  fit = add(
      "fit", "&Reset zoom and window", {"Ctrl+0"}, "Reset the zoom and the window",
      [&display] {
        display.edit([](Look& look) { look.window.reset(); });
        display.fit();
      },
      Icon::fit);
  navigation = {add("zoom-in", "Zoom &in", QKeySequence::ZoomIn, "Zoom in on the cursor", zoom(1.25)),
                add("zoom-out", "Zoom &out", QKeySequence::ZoomOut, "Zoom out from the cursor", zoom(0.8)),
                fit,
                add("hottest", "Go to the &hottest spot", {"H"}, "Put the cursor on the highest uptake",
                    [&display] { display.go_to_hottest(); })};
}

}  // namespace photopeak::gui
