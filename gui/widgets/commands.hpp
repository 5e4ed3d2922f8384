#pragma once

#include <QKeySequence>
#include <QList>
#include <functional>
#include <optional>

#include "gui/widgets/dialogs.hpp"
#include "gui/widgets/icons.hpp"

class QAction;
class QMainWindow;

namespace photopeak::gui {

struct Workspace;

/// Everything that a menu, a button or a shortcut can do. Each action is enabled while it makes sense.
class Commands {
 public:
  Commands(QMainWindow& window, Workspace& workspace);

  /// Asks first if that would lose a result.
  void open(const Paths& paths);
  /// Offers the settings of a scan that could not be opened.
  void retry_opening();
  /// Calls `then` once the result has been saved or given up.
  void when_safe(const std::function<void()>& then);

  QAction* add(const char* name, const QString& text, const QKeySequence& keys, const QString& tooltip,
               const std::function<void()>& triggered, std::optional<Icon> picture = {});

  QAction* open_file = nullptr;
  QAction* open_folder = nullptr;
  QList<QAction*> phantoms;
  QAction* save_image = nullptr;
  QList<QAction*> exports;

  QAction* run = nullptr;
  QAction* pause = nullptr;
  QAction* cancel = nullptr;
  QAction* live = nullptr;
  QList<QAction*> references;
  QList<QAction*> regions;
  QList<QAction*> heart;

  QList<QAction*> tools;
  QAction* fit = nullptr;
  QList<QAction*> navigation;

  /// What "Save picture" takes.
  std::function<QWidget*()> current_page;

 private:
  void add_opening();
  void add_saving();
  void add_region_files();
  void add_heart();
  void add_running();
  void add_comparing();
  void add_viewing();
  void enable_when(QAction* action, const std::function<bool()>& condition);
  void ask_to_save_image(const std::function<void()>& then);
  /// Asks for a file, and hands it to `save`. `name` is such as "curves".
  using Save = std::function<void(Workspace&, const std::string& path, std::function<void()> saved)>;
  std::function<void()> saving(const QString& name, const QStringList& formats, const Save& save);
  std::function<void()> saying(const QString& message);

  QMainWindow& window_;
  Workspace& workspace_;
};

}  // namespace photopeak::gui
