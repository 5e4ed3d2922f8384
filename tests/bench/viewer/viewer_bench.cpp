// viewer_bench [cpu|cuda] times the viewer's model on the standard study. It needs no display and no Qt.

#include <cmath>

#include "gui/model/form.hpp"
#include "gui/model/workspace.hpp"
#include "recon/core/error.hpp"
#include "tests/bench/viewer/timings.hpp"

namespace photopeak::bench {
namespace {

using namespace gui;

constexpr int repeats = 7;

void settle(Workspace& workspace) {
  workspace.ui_queue.deliver_until([&] { return !workspace.busy(); });
  if (const auto& failure = workspace.session.failure()) throw Error("{}", failure->message);
}

void set(Session& session, const char* setting, const char* text) {
  session.set_job(with_setting(session.job(), setting, text));
}

/// From another value back to the default, which gives the 4 x 8 image.
void time_change(Workspace& workspace, const char* name, const char* setting, const char* other) {
  Session& session = workspace.session;
  Timings timings(CLOCK_PROCESS_CPUTIME_ID);
  for (int i = 0; i < repeats; ++i) {
    set(session, setting, other);
    settle(workspace);
    timings.time([&] {
      set(session, setting, "");
      workspace.ui_queue.deliver_until([&] { return !session.runner().solving(); });
    });
    settle(workspace);
  }
  timings.print(name);
}

/// From a move of the mouse to the new image, with its three planes drawn over the moved mu map.
void time_dragging_ct(Workspace& workspace) {
  Timings timings(CLOCK_PROCESS_CPUTIME_ID);
  for (int i = 1; i <= 3 * repeats; ++i) {
    const SharedRun before = workspace.session.run();
    timings.time([&] {
      workspace.session.drag_ct({.mm = {0.4 * i, 0.7 * i, 0}});
      workspace.ui_queue.deliver_until(
          [&] { return workspace.session.run() != before || workspace.session.failure(); });
      const Scene scene = workspace.display.scene();
      for (const render::Plane plane : render::all_planes)
        workspace.draw(scene, {scene.image->grid, plane, workspace.display.look(), 400, 300});
    });
    settle(workspace);
  }
  timings.print("to the 4 x 8 image, drawn: CT dragged");
  workspace.session.drop_ct();
  set(workspace.session, "ct-shift", "");
  settle(workspace);
}

/// At moments that are spread over the set-up and the iterations.
void time_cancel(Workspace& workspace) {
  Session& session = workspace.session;
  Timings timings(CLOCK_PROCESS_CPUTIME_ID);
  set(session, "iterations", "100000");
  for (int i = 0; i < 20; ++i) {
    set(session, "collimator", i % 2 == 0 ? "ge-lehr" : "");
    std::this_thread::sleep_for(std::chrono::milliseconds(1 + 2 * i * i));
    timings.time([&] {
      session.cancel();
      workspace.ui_queue.deliver_until([&] { return session.runner().state() == Runner::State::idle; });
    });
  }
  timings.print("cancel, until the solver has stopped");
}

/// A 256^3 image over a 512 x 512 x 256 CT, in a pane of 800 x 600.
void time_scrolling(Workspace& workspace) {
  const auto filled = [](const Grid& grid, float low, float high) {
    Image image = Image::zeros(grid);
    for (std::size_t i = 0; i < image.values.size(); ++i)
      image.values[i] = std::lerp(low, high, static_cast<float>(i * 2654435761U % 1024) / 1024);
    return image;
  };
  const Image image = filled(Grid::centred({256, 256, 256}, {2.2, 2.2, 2.2}), 0, 1);
  const Image ct = filled(Grid::centred({512, 512, 256}, {0.98, 0.98, 2}), -1000, 1000);
  const Scene scene{
      .layers = {.image = &image, .underlay = &ct, .underlay_window = render::anatomy_window(ct)}};
  for (const render::Plane plane : render::all_planes) {
    Timings timings(CLOCK_THREAD_CPUTIME_ID);
    Look look{.span_mm = {563, 563, 563}};
    for (int slice = -100; slice < 100; ++slice) {
      look.cursor_mm[normal_of(plane)] = 2.2 * slice;
      timings.time([&] { workspace.draw(scene, {image.grid, plane, look, 800, 600}); });
    }
    timings.print(fmt::format("a fused 256^3 slice at 800 x 600, {}", render::name_of(plane)));
  }
}

void run(const std::string& device) {
  Workspace workspace({.phantom_folder = scan_folder()});
  workspace.session.open_phantom("torso", with_setting({}, "device", device));
  settle(workspace);
  workspace.session.start();
  settle(workspace);
  fmt::print("{}\n", describe(*workspace.session.run()));
  Timings::print_headings();
  time_change(workspace, "to the 4 x 8 image: iterations changed", "iterations", "3");
  time_change(workspace, "to the 4 x 8 image: subsets changed (new tables)", "subsets", "6");
  time_change(workspace, "to the 4 x 8 image: collimator changed (new model)", "collimator", "none");
  time_dragging_ct(workspace);
  time_cancel(workspace);
  time_scrolling(workspace);
}

}  // namespace
}  // namespace photopeak::bench

int main(int argc, char** argv) {
  try {
    photopeak::bench::run(argc > 1 ? argv[1] : "auto");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "viewer_bench: %s\n", error.what());
    return 1;
  }
}
