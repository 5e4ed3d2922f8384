#include <QActionGroup>
#include <QDockWidget>
#include <QHBoxLayout>
#include <QLabel>
#include <QMenuBar>
#include <QProgressBar>
#include <QSettings>
#include <QStatusBar>
#include <QToolBar>

#include "gui/widgets/main_window.hpp"
#include "gui/widgets/panels.hpp"
#include "gui/widgets/parts.hpp"
#include "gui/widgets/theme.hpp"
#include "recon/core/version.hpp"

// The main window's menus, toolbar and status bar.
namespace photopeak::gui {
namespace {

constexpr int most_recent = 10;

constexpr const char* mouse_help =
    "In a slice\n"
    "    Click or drag: use the chosen tool\n"
    "    Wheel, Up, Down, Page Up, Page Down: step through the slices\n"
    "    Ctrl and the wheel: zoom\n"
    "    Drag with the middle button: pan\n"
    "    Drag with the right button: change the window\n"
    "    The same with Shift: change the CT's window\n"
    "    Double click: give it the whole page\n\n"
    "In the MIP\n"
    "    Drag or wheel: rotate\n\n"
    "In a convergence plot\n"
    "    Click or drag: go to that iteration";

}  // namespace

void MainWindow::add_menus() {
  QMenu* file = menuBar()->addMenu("&File");
  file->addActions({commands_.open_file, commands_.open_folder});
  file->addMenu("Open p&hantom")->addActions(commands_.phantoms);
  add_recent_menu(file);
  file->addSeparator();
  file->addAction(commands_.save_image);
  file->addActions(commands_.exports);
  file->addSeparator();
  file->addActions(commands_.regions);
  file->addAction(commands_.heart.back());
  file->addSeparator();
  file->addAction(commands_.add("show-queue", "&Queue several studies", Qt::Key_F9,
                                "Reconstruct a list of studies", [this] {
                                  queue_->show();
                                  queue_->raise();
                                }));
  file->addSeparator();
  file->addAction(commands_.add("quit", "Q&uit", {"Ctrl+Q"}, "Close Photopeak", [this] { close(); }));

  menuBar()->addMenu("&Run")->addActions({commands_.run, commands_.pause, commands_.cancel, commands_.live});
  add_view_menu();
  menuBar()->addMenu("&Tools")->addActions(commands_.tools);
  menuBar()->addMenu("&Compare")->addActions(commands_.references);
  QMenu* help = menuBar()->addMenu("&Help");
  help->addAction("&Mouse and keys", QKeySequence::HelpContents, this,
                  [this] { show_notice(this, "Mouse and keys", mouse_help); });
  help->addAction("&About", this, [this] {
    show_notice(
        this, "About Photopeak",
        qt(fmt::format("Photopeak {}\nIterative SPECT reconstruction, under the Apache 2.0 licence.\n\n"
                       "It is research software, and not a medical device.",
                       version())));
  });
}

void MainWindow::add_recent_menu(QMenu* file) {
  if (memory_ == nullptr) return;
  QMenu* recent = file->addMenu("Open &recent");
  recent->setObjectName("recent");
  workspace_.session.opened.connect([this] {
    QStringList paths;
    for (const std::string& path : workspace_.session.source()) paths.append(qt(path));
    if (paths.empty()) return;
    QStringList entries = memory_->value("recent").toStringList();
    entries.removeAll(paths.join('\n'));
    entries.prepend(paths.join('\n'));
    memory_->setValue("recent", entries.mid(0, most_recent));
  });
  connect(recent, &QMenu::aboutToShow, this, [this, recent] {
    recent->clear();
    const QStringList entries = memory_->value("recent").toStringList();
    for (const QString& entry : entries) {
      Paths paths;
      for (const QString& path : entry.split('\n')) paths.push_back(path.toStdString());
      const QString text = fontMetrics().elidedText(QString(entry).replace('\n', ", "), Qt::ElideMiddle, 500);
      recent->addAction(QString(text).replace('&', "&&"), this, [this, paths] { commands_.open(paths); });
    }
    recent->addSeparator();
    recent->addAction("&Clear this list", this, [this] { memory_->remove("recent"); })
        ->setEnabled(!entries.empty());
  });
}

void MainWindow::add_view_menu() {
  QMenu* view = menuBar()->addMenu("&View");
  int number = 0;
  for (const char* name : {"&Study", "Sc&an", "I&mage", "&Compare", "H&eart"}) {
    const auto page = static_cast<Page>(number++);
    view->addAction(name, QKeySequence(QString("Ctrl+%1").arg(number)), this, [this, page] {
      if (workspace_.session.subject() || page >= Page::image) show_page(page);
    });
  }
  view->addSeparator();
  view->addActions(commands_.navigation);
  view->addSeparator();
  for (const QDockWidget* dock : {settings_, convergence_, regions_, queue_})
    view->addAction(dock->toggleViewAction());
  view->addAction("Reset &layout", this, [this] { reset_layout(); });
  view->addSeparator();
  QAction* dark = commands_.add("dark", "&Dark theme", {"Ctrl+T"}, "Switch between light and dark", [this] {
    apply_theme(!is_dark());
    if (memory_ != nullptr) memory_->setValue("dark", is_dark());
  });
  dark->setCheckable(true);
  dark->setChecked(is_dark());
  view->addAction(dark);
}

void MainWindow::add_toolbar() {
  QToolBar* bar = named(addToolBar("Toolbar"), "Toolbar");
  bar->setMovable(false);
  bar->setIconSize({16, 16});
  bar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  bar->addActions({commands_.open_file, commands_.open_folder, commands_.save_image});
  bar->addSeparator();
  bar->addActions({commands_.run, commands_.pause, commands_.cancel, commands_.live});
  bar->addSeparator();
  bar->addAction(commands_.references.front());

  QLabel* status = named(make_label(), "status");

  status->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  auto* progress = new QProgressBar;
  progress->setTextVisible(false);
  progress->setFixedSize(110, 10);
  // In a widget of their own, or a long text would push them into the toolbar's overflow menu.
  auto* room = new QWidget;
  room->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  auto* row = lay_out<QHBoxLayout>(room, {12, 0, 6, 0});
  row->addWidget(progress);
  row->addWidget(status, 1);
  row->addWidget(make_fit_button(workspace_));
  bar->addWidget(room);
  Session& session = workspace_.session;
  follow(bar, {&session.changed}, [=, &session] {
    const Step step = session.status();
    status->setText(qt(step.activity));
    progress->setMaximum(step.total);
    progress->setValue(step.done);
    progress->setVisible(session.opening() || session.saving() || session.runner().solving() ||
                         session.runner().state() == Runner::State::preparing);
  });
}

void MainWindow::add_status() {
  QLabel* value = named(make_label(), "cursor-value");
  statusBar()->addPermanentWidget(value);
  statusBar()->setSizeGripEnabled(false);
  Display& display = workspace_.display;
  follow(value, {&display.changed}, [=, &display] {
    const Scene scene = display.scene();
    value->setText(scene.image ? qt("Cursor:  " + scene.describe(display.look().cursor_mm) + " ") : "");
  });
}

}  // namespace photopeak::gui
