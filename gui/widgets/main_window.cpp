#include "gui/widgets/main_window.hpp"

#include <QAction>
#include <QCloseEvent>
#include <QDockWidget>
#include <QMimeData>
#include <QSettings>
#include <QStackedWidget>
#include <QTabBar>
#include <QVBoxLayout>

#include "gui/widgets/panels.hpp"
#include "gui/widgets/parts.hpp"
#include "gui/widgets/settings_form.hpp"

namespace photopeak::gui {
namespace {

constexpr int welcome_page = 5;

Paths paths_in(const QMimeData& data) {
  Paths paths;
  for (const QUrl& url : data.urls()) {
    if (url.isLocalFile()) paths.push_back(url.toLocalFile().toStdString());
  }
  return paths;
}

QString study_tab_text(const Session& session) {
  const auto doubts = std::ranges::count_if(session.findings(),
                                            [](const Finding& f) { return f.kind != Finding::Kind::found; });
  return doubts == 0 ? "Study" : qt(fmt::format("Study ({} to check)", doubts));
}

}  // namespace

Viewer::Viewer(const SessionOptions& options, QSettings* memory)
    : workspace(options,
                [this] {
                  QMetaObject::invokeMethod(
                      &postman, [this] { workspace.ui_queue.deliver(); }, Qt::QueuedConnection);
                }),
      window(workspace, memory) {}

MainWindow::MainWindow(Workspace& workspace, QSettings* memory)
    : workspace_(workspace), memory_(memory), commands_(*this, workspace) {
  setWindowIcon(icon(Icon::logo));
  setAcceptDrops(true);
  setCentralWidget(make_centre());
  add_docks();
  add_menus();
  add_toolbar();
  add_status();
  resize(1366, 720);  // What a 1366 x 768 screen has left.
  reset_layout();
  if (memory != nullptr) {
    restoreGeometry(memory->value("geometry").toByteArray());
    restoreState(memory->value("layout").toByteArray());
  }

  Session& session = workspace.session;
  commands_.current_page = [this] { return pages_->currentWidget(); };
  session.opened.connect([this, &session] {
    const bool warned = std::ranges::count(session.findings(), Finding::Kind::warning, &Finding::kind) > 0;
    show_page(session.subject() || warned ? Page::study : Page::image);
  });
  workspace.scan_check.residuals_asked_for.connect([this] { show_page(Page::scan); });
  follow(this, {&session.changed}, [this] { follow_session(); });
  for (QAction* action : commands_.references.mid(1, 3))
    connect(action, &QAction::triggered, this, [this] { show_page(Page::compare); });
  session.changed.connect([this, &session, named = false]() mutable {
    const bool now = session.job().regions.any();
    if (!std::exchange(named, now) && now) regions_->show();
  });
  // With the tool and not with the first region, since the slices must not move under a drag.
  for (QAction* tool : commands_.tools.mid(static_cast<int>(Tool::move_region))) {
    connect(tool, &QAction::triggered, this, [this] {
      regions_->show();
      regions_->raise();
    });
  }
}

QWidget* MainWindow::make_centre() {
  tabs_ = named(new QTabBar, "pages");
  tabs_->setExpanding(false);
  tabs_->setDocumentMode(true);
  for (const char* name : {"Study", "Scan", "Image", "Compare", "Heart"}) tabs_->addTab(name);
  pages_ = new QStackedWidget;
  for (QWidget* page : {make_study_page(workspace_, commands_), make_scan_page(workspace_),
                        make_image_page(workspace_), make_compare_page(workspace_, commands_),
                        make_heart_page(workspace_, commands_), make_welcome_page(commands_)})
    pages_->addWidget(page);
  display_bar_ = make_display_bar(workspace_);
  tool_bar_ = make_tool_bar(commands_);
  connect(tabs_, &QTabBar::currentChanged, this, [this] { follow_session(); });

  auto* centre = new QWidget;
  auto* column = lay_out<QVBoxLayout>(centre, {0, 2, 0, 0}, 2);
  column->addWidget(make_banner(workspace_, commands_));
  column->addWidget(tabs_);
  column->addWidget(display_bar_);
  auto* row = new QHBoxLayout;
  row->addWidget(tool_bar_);
  row->addWidget(pages_, 1);
  column->addLayout(row, 1);
  return centre;
}

QDockWidget* MainWindow::add_dock(const char* title, QWidget* content, Qt::DockWidgetArea area) {
  auto* dock = named(new QDockWidget(title), title);
  dock->setWidget(content);
  addDockWidget(area, dock);
  return dock;
}

void MainWindow::add_docks() {
  Session& session = workspace_.session;
  auto* form = new SettingsForm({"Reconstruction", "Corrections", "Activity"},
                                [&session](const Job& job) { session.set_job(job); });
  follow(form, {&session.changed},
         [form, &session] { form->show_job(session.job(), values_in_use(session)); });
  settings_ = add_dock("Settings", form, Qt::LeftDockWidgetArea);
  convergence_ = add_dock("Convergence", make_convergence_panel(workspace_), Qt::RightDockWidgetArea);
  regions_ = add_dock("Regions", make_regions_panel(workspace_, commands_), Qt::BottomDockWidgetArea);
  queue_ = add_dock("Queue", make_queue_panel(workspace_), Qt::BottomDockWidgetArea);
  setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
  setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
}

void MainWindow::reset_layout() {
  for (QDockWidget* dock : {settings_, convergence_, regions_, queue_}) {
    dock->setFloating(false);
    dock->setVisible(dock == settings_ || dock == convergence_);
    addDockWidget(dock == settings_      ? Qt::LeftDockWidgetArea
                  : dock == convergence_ ? Qt::RightDockWidgetArea
                                         : Qt::BottomDockWidgetArea,
                  dock);
  }
  tabifyDockWidget(regions_, queue_);
  const int line = fontMetrics().height();
  resizeDocks({settings_, convergence_}, {21 * line, 17 * line}, Qt::Horizontal);
  resizeDocks({regions_}, {12 * line}, Qt::Vertical);
}

void MainWindow::show_page(Page page) {
  tabs_->setTabEnabled(static_cast<int>(page), true);
  tabs_->setCurrentIndex(static_cast<int>(page));
}

void MainWindow::follow_session() {
  Session& session = workspace_.session;
  const SharedSubject& subject = session.subject();
  const bool has_content = subject || session.run();
  setWindowTitle(has_content ? qt(subject ? subject->title() : "Saved image") + "[*] – Photopeak"
                             : "Photopeak[*]");
  setWindowModified(session.unsaved());
  // The first run is worth watching. Later ones leave the user where they are.
  const bool solving = session.runner().solving() || session.run();
  if (!std::exchange(was_solving_, solving) && solving && subject && tabs_->currentIndex() == 0)
    show_page(Page::image);

  tabs_->setVisible(has_content);
  tabs_->setTabText(0, study_tab_text(session));
  for (const int tab : {0, 1}) {
    const bool enabled = subject || !has_content || (tab == 0 && !session.findings().empty());
    if (tabs_->isTabEnabled(tab) != enabled) tabs_->setTabEnabled(tab, enabled);
  }
  pages_->setCurrentIndex(has_content ? tabs_->currentIndex() : welcome_page);
  display_bar_->setVisible(has_content && tabs_->currentIndex() >= static_cast<int>(Page::image));
  tool_bar_->setVisible(!display_bar_->isHidden() && tabs_->currentIndex() != static_cast<int>(Page::heart));
}

void MainWindow::closeEvent(QCloseEvent* event) {
  const bool queued = workspace_.queue.running();
  if (!may_close_ && (queued || workspace_.session.unsaved())) {
    event->ignore();
    const auto leave = [this] {
      may_close_ = true;
      // Not from within a dialog's own closing.
      QMetaObject::invokeMethod(this, [this] { close(); }, Qt::QueuedConnection);
    };
    const auto keep_result = [=, this] { commands_.when_safe(leave); };
    return queued ? ask_before_losing(this, "The queue has not finished.", {}, keep_result) : keep_result();
  }
  workspace_.session.cancel();
  workspace_.queue.cancel();
  // A file that is being written is finished first.
  workspace_.ui_queue.deliver_until([this] { return !workspace_.session.saving(); });
  if (memory_ == nullptr) return;
  memory_->setValue("geometry", saveGeometry());
  memory_->setValue("layout", saveState());
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (!paths_in(*event->mimeData()).empty()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  const Paths paths = paths_in(*event->mimeData());
  const bool on_queue = queue_->isVisible() && queue_->geometry().contains(event->position().toPoint());
  on_queue && !workspace_.queue.running() ? workspace_.queue.add(paths) : commands_.open(paths);
}

}  // namespace photopeak::gui
