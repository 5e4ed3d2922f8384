#pragma once

#include <QMainWindow>

#include "gui/model/workspace.hpp"
#include "gui/widgets/commands.hpp"

class QSettings;
class QStackedWidget;
class QTabBar;

namespace photopeak::gui {

/// The pages in the middle, the panels round them, and what is remembered of both.
class MainWindow : public QMainWindow {
 public:
  /// With no `memory`, it starts as new and leaves no trace.
  MainWindow(Workspace& workspace, QSettings* memory);

  enum class Page : std::uint8_t { study, scan, image, compare, heart };
  void show_page(Page page);

 private:
  QWidget* make_centre();
  void add_docks();
  QDockWidget* add_dock(const char* title, QWidget* content, Qt::DockWidgetArea area);
  void reset_layout();
  void follow_session();

  // In menus.cpp.
  void add_menus();
  void add_recent_menu(QMenu* file);
  void add_view_menu();
  void add_toolbar();
  void add_status();

  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

  Workspace& workspace_;
  QSettings* memory_;
  Commands commands_;
  QTabBar* tabs_ = nullptr;
  QWidget* display_bar_ = nullptr;
  QWidget* tool_bar_ = nullptr;
  QStackedWidget* pages_ = nullptr;
  QDockWidget* settings_ = nullptr;
  QDockWidget* convergence_ = nullptr;
  QDockWidget* regions_ = nullptr;
  QDockWidget* queue_ = nullptr;
  bool was_solving_ = false;
  bool may_close_ = false;
};

/// A window with its workspace, which it must not outlive.
struct Viewer {
  Viewer(const SessionOptions& options, QSettings* memory);

  QObject postman;
  Workspace workspace;
  MainWindow window;
};

}  // namespace photopeak::gui
