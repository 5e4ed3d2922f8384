#pragma once

#include <QScrollArea>
#include <deque>
#include <functional>

#include "gui/model/form.hpp"
#include "gui/model/in_use.hpp"

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLabel;
class QLineEdit;
class QSlider;

namespace photopeak::gui {

/// A row for each setting of the job's table, in groups that fold.
class SettingsForm : public QScrollArea {
 public:
  /// `edited` is told of each change that the user makes.
  SettingsForm(std::initializer_list<std::string_view> open_groups, std::function<void(const Job&)> edited);

  /// Settings that `job` leaves to their defaults show faintly what is in use.
  void show_job(const Job& job, const InUse& in_use);
  /// Unfolds the groups of the options that a message names, and gives the first of them the focus.
  void point_at_options_in(std::string_view message);
  [[nodiscard]] const Job& job() const { return job_; }

 private:
  struct Row {
    const Setting* setting = nullptr;
    FormEntry entry;
    std::string usual;  ///< Its default, as it would be typed.
    QFormLayout* form = nullptr;
    QWidget* field = nullptr;
    QCheckBox* flag = nullptr;
    QComboBox* choices = nullptr;
    QLineEdit* text = nullptr;
    QSlider* slider = nullptr;
    QLabel* complaint = nullptr;
  };

  QWidget* make_group(std::string_view group, bool open);
  QWidget* make_editor(Row& row);
  void add_row(const FormEntry& entry, QFormLayout* form);
  void show_row(const Row& row, const std::string& in_use);
  void commit(const Row& row, const QString& text);
  bool eventFilter(QObject* watched, QEvent* event) override;

  Job job_;
  Settings settings_ = settings_of(job_);
  std::deque<Row> rows_;
  std::function<void(const Job&)> edited_;
};

}  // namespace photopeak::gui
