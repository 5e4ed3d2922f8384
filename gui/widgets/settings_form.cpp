#include "gui/widgets/settings_form.hpp"

#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QRegularExpression>
#include <QToolButton>

#include "gui/widgets/dialogs.hpp"
#include "gui/widgets/icons.hpp"
#include "gui/widgets/parts.hpp"
#include "gui/widgets/theme.hpp"
#include "recon/core/error.hpp"
#include "recon/core/words.hpp"

namespace photopeak::gui {

SettingsForm::SettingsForm(std::initializer_list<std::string_view> open_groups,
                           std::function<void(const Job&)> edited)
    : edited_(std::move(edited)) {
  auto* inside = new QWidget;
  auto* column = lay_out<QVBoxLayout>(inside, {4, 2, 6, 4}, 2);
  std::string_view group;
  for (const FormEntry& entry : form_rows()) {
    if (entry.group != std::exchange(group, entry.group))
      column->addWidget(make_group(group, std::ranges::count(open_groups, group) > 0));
  }
  column->addStretch();
  setWidget(inside);
  setWidgetResizable(true);
  setFrameShape(QFrame::NoFrame);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
}

QWidget* SettingsForm::make_group(std::string_view group, bool open) {
  auto* heading = named(new QToolButton, "group-" + qt(group));
  heading->setText(qt(group));
  heading->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  heading->setAutoRaise(true);
  heading->setIconSize({10, 10});
  heading->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  QFont bold = heading->font();
  bold.setBold(true);
  heading->setFont(bold);

  auto* whole = new QWidget;
  auto* body = new QWidget;
  auto* column = lay_out<QVBoxLayout>(whole, {}, 0);
  column->addWidget(heading);
  column->addWidget(body);
  auto* form = lay_out<QFormLayout>(body, {6, 2, 0, 6});
  form->setVerticalSpacing(4);
  form->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
  for (const FormEntry& entry : form_rows()) {
    if (entry.group == group) add_row(entry, form);
  }
  const auto unfold = [=](bool shown) {
    body->setVisible(shown);
    heading->setArrowType(shown ? Qt::DownArrow : Qt::RightArrow);
  };
  connect(heading, &QToolButton::clicked, this, [=] { unfold(body->isHidden()); });
  unfold(open);
  return whole;
}

QWidget* SettingsForm::make_editor(Row& row) {
  const Setting& setting = *row.setting;
  if (setting.is_flag()) {
    row.flag = new QCheckBox;
    connect(row.flag, &QCheckBox::clicked, this, [&](bool on) { commit(row, on ? "true" : "false"); });
    return row.flag;
  }
  if (!setting.choices.empty()) {
    row.choices = new QComboBox;
    // One that can also be typed into shows the words that are typed.
    for (const std::string_view choice : setting.choices)
      row.choices->addItem(qt(setting.value.empty() ? words_for(choice) : choice), qt(choice));
    row.choices->setEditable(!setting.value.empty());
    row.choices->setInsertPolicy(QComboBox::NoInsert);
    connect(row.choices, &QComboBox::activated, this,
            [&](int index) { commit(row, row.choices->itemData(index).toString()); });
    if (setting.value.empty()) return row.choices;
    row.choices->setCompleter(nullptr);
  }
  row.text = row.choices != nullptr ? row.choices->lineEdit() : new QLineEdit;
  connect(row.text, &QLineEdit::editingFinished, this, [&] {
    if (row.text->isModified())
      commit(row, row.text->text().trimmed().replace(QRegularExpression("^auto:.*"), "auto"));
  });
  if (setting.path == PathRole::input) {
    const bool folder = setting.value == "PATH";
    QAction* browse = row.text->addAction(icon(Icon::folder), QLineEdit::TrailingPosition);
    connect(browse, &QAction::triggered, this, [&, folder] {
      ask_for_input(this, qt(row.entry.label), folder ? Pick::folder : Pick::file,
                    [&](const Paths& paths) { commit(row, qt(paths.front())); });
    });
  }
  return row.choices != nullptr ? static_cast<QWidget*>(row.choices) : row.text;
}

void SettingsForm::add_row(const FormEntry& entry, QFormLayout* form) {
  const Setting& setting = *find_setting(settings_, entry.setting);
  Row& row = rows_.emplace_back(Row{.setting = &setting,
                                    .entry = entry,
                                    .usual = join(setting.texts(), ","),
                                    .form = form,
                                    .field = new QWidget});
  auto* line = new QHBoxLayout(row.field);
  line->setContentsMargins({});
  QWidget* editor = named(make_editor(row), "setting-" + qt(setting.name));
  editor->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  if (const Sweep* sweep = sweep_of(setting)) {
    row.slider = named(new QSlider(Qt::Horizontal), "slider-" + qt(setting.name));
    row.slider->setRange(0, Sweep::positions);
    row.slider->setSingleStep(Sweep::positions / 40);
    row.slider->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    connect(row.slider, &QSlider::valueChanged, this,
            [&, sweep](int at) { commit(row, qt(sweep->text_at(at))); });
    line->addWidget(row.slider, sweep->prefix.empty() ? 3 : 1);
  }
  line->addWidget(editor, 3);
  for (QWidget* part : row.field->findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
    part->setFocusPolicy(Qt::StrongFocus);
    part->installEventFilter(this);
  }
  QLabel* label = make_label(qt(entry.label));
  label->setWordWrap(true);
  label->setFixedWidth(fontMetrics().horizontalAdvance("Photopeaks (keV)"));
  for (QWidget* part : {static_cast<QWidget*>(label), row.field}) set_tooltip(part, qt(tooltip_of(setting)));
  form->addRow(label, row.field);
  row.complaint = named(make_paragraph(), "complaint-" + qt(setting.name));
  form->addRow(row.complaint);
  form->setRowVisible(row.complaint, false);
}

void SettingsForm::commit(const Row& row, const QString& text) {
  if (row.text != nullptr) row.text->setModified(false);
  for (const Row& other : rows_) other.form->setRowVisible(other.complaint, false);
  try {
    job_ = with_setting(job_, row.setting->name, text.toStdString());
    edited_(job_);
  } catch (const UsageError& error) {
    QPalette colours;
    colours.setColor(QPalette::WindowText, warning_colour());
    row.complaint->setPalette(colours);
    row.complaint->setText(error.what());
    row.form->setRowVisible(row.complaint, true);
    // The box goes back to the value that is in force.
    if (row.text != nullptr) row.text->setText(qt(join(row.setting->texts(), ",")));
  }
}

void SettingsForm::show_job(const Job& job, const InUse& in_use) {
  job_ = job;
  // A kind that has been asked for may need its sizes before it can be used.
  std::string holes = text_of(job, "collimator-kind");
  if (holes == "auto") holes = in_use.contains("collimator-kind") ? in_use.at("collimator-kind") : "";
  for (const Row& row : rows_) {
    const bool shown = applies(job_, *row.setting) && suits_holes(*row.setting, holes);
    if (shown == row.field->isHidden()) row.form->setRowVisible(row.field, shown);
    const auto known = in_use.find(row.setting->name);
    show_row(row, known != in_use.end() ? known->second : std::string(row.entry.unset));
  }
}

void SettingsForm::point_at_options_in(std::string_view message) {
  bool first = true;
  for (const std::string_view word : split(message, " ,;:.")) {
    const Setting* setting = word.starts_with("--") ? find_setting(settings_, word.substr(2)) : nullptr;
    if (setting == nullptr || !is_in_form(*setting)) continue;
    auto* heading =
        findChild<QToolButton*>("group-" + qt(std::ranges::find(rows_, setting, &Row::setting)->entry.group));
    if (heading->arrowType() == Qt::RightArrow) heading->click();
    if (std::exchange(first, false)) findChild<QWidget*>("setting-" + qt(setting->name))->setFocus();
  }
}

void SettingsForm::show_row(const Row& row, const std::string& in_use) {
  const Setting& setting = *row.setting;
  const std::string value = join(setting.texts(), ",");
  mark_private(row.field, !value.empty() && setting.is_path(value));
  if (row.flag != nullptr) row.flag->setChecked(value == "true");
  const bool is_auto = value == "auto";
  const QString chosen = is_auto && !in_use.empty() ? "auto: " + qt(words_for(in_use)) : qt(value);
  if (row.choices != nullptr && row.text == nullptr) {
    row.choices->setCurrentIndex(row.choices->findData(qt(value)));
    const int automatic = row.choices->findData("auto");
    if (automatic >= 0) row.choices->setItemText(automatic, is_auto ? chosen : "auto");
  }
  if (row.text != nullptr) {
    // A default leaves the box empty, to be typed into.
    const QString text = is_auto && value == row.usual ? "" : chosen;
    if (!row.text->isModified() && row.text->text() != text) row.text->setText(text);
    if (!row.text->hasFocus()) row.text->setCursorPosition(0);
    row.text->setPlaceholderText(qt(in_use));
  }
  const std::string& number = value.empty() || is_auto ? in_use : value;
  if (const Sweep* sweep = sweep_of(setting);
      sweep != nullptr && !row.slider->isSliderDown() && sweep->text_at(row.slider->value()) != number) {
    const QSignalBlocker quiet(row.slider);
    row.slider->setValue(sweep->position_of(number));
  }
}

bool SettingsForm::eventFilter(QObject* watched, QEvent* event) {
  // A letter picks from a list that has the focus, and is not a tool's shortcut there.
  if (event->type() == QEvent::ShortcutOverride && qobject_cast<QComboBox*>(watched) != nullptr) {
    const auto* key = static_cast<QKeyEvent*>(event);
    if (key->modifiers() == Qt::NoModifier && key->key() >= Qt::Key_A && key->key() <= Qt::Key_Z)
      event->accept();
  }
  // The wheel scrolls the form, and must not change whichever setting passes under it.
  if (event->type() != QEvent::Wheel || watched == widget()) return QScrollArea::eventFilter(watched, event);
  event->ignore();
  return true;
}

}  // namespace photopeak::gui
