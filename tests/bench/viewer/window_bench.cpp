// viewer_window_bench SCAN times the real window while it opens, runs and scrolls through a scan. Without a
// display, set QT_QPA_PLATFORM=offscreen.

#include <QApplication>
#include <QKeyEvent>

#include "gui/model/form.hpp"
#include "gui/widgets/main_window.hpp"
#include "gui/widgets/parts.hpp"
#include "gui/widgets/theme.hpp"
#include "recon/core/error.hpp"
#include "tests/bench/viewer/timings.hpp"

namespace photopeak::bench {
namespace {

using namespace gui;

/// Each pass of the event loop is a time in which the window could not answer.
void settle(Workspace& workspace, Timings& passes) {
  for (int quiet = 0; quiet < 4; quiet = workspace.busy() ? 0 : quiet + 1) {
    passes.time([] { QApplication::processEvents(); });
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  if (const auto& failure = workspace.session.failure()) throw Error("{}", failure->message);
}

void time_scrolling(Viewer& viewer, render::Plane plane) {
  Timings timings(CLOCK_THREAD_CPUTIME_ID);
  auto* pane = viewer.window.findChild<QWidget*>(qt(render::name_of(plane)).toLower());
  for (int step = 0; step < 80; ++step) {
    QKeyEvent key(QEvent::KeyPress, step / 20 % 2 == 0 ? Qt::Key_Up : Qt::Key_Down, {});
    timings.time([&] {
      QApplication::sendEvent(pane, &key);
      // One pass refreshes the panels, and the next paints them.
      for (int pass = 0; pass < 2; ++pass) QApplication::processEvents();
    });
  }
  timings.print(fmt::format("from a key to the redrawn window, {}", render::name_of(plane)));
}

void run(const std::string& scan) {
  apply_theme(true);
  Viewer viewer({}, nullptr);
  Session& session = viewer.workspace.session;
  viewer.window.show();
  Timings starting(CLOCK_THREAD_CPUTIME_ID);
  settle(viewer.workspace, starting);
  Timings::print_headings();
  const auto watch = [&](const char* name, const auto& action) {
    Timings passes(CLOCK_THREAD_CPUTIME_ID);
    passes.time(action);
    settle(viewer.workspace, passes);
    passes.print(fmt::format("the UI thread, while {}", name));
  };
  watch("opening", [&] { session.open({scan}); });
  watch("running", [&] { session.start(); });
  for (const render::Plane plane : render::all_planes) time_scrolling(viewer, plane);
  watch("running with a region and B", [&] {
    viewer.workspace.measures.add(ball(session.run()->hottest.position_mm, 60, Shape::Kind::threshold));
    session.keep_as_reference();
    session.set_job(with_setting(session.job(), "iterations", "3"));
  });
  watch("showing the comparison", [&] { viewer.window.show_page(MainWindow::Page::compare); });
  watch("checking the scan", [&] { viewer.window.show_page(MainWindow::Page::scan); });
}

}  // namespace
}  // namespace photopeak::bench

int main(int argc, char** argv) {
  const QApplication application(argc, argv);
  try {
    if (argc != 2) throw photopeak::UsageError("give one scan");
    photopeak::bench::run(argv[1]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "viewer_window_bench: %s\n", error.what());
    return 1;
  }
}
