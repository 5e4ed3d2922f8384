#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "app/job/job.hpp"
#include "gui/model/form_labels.hpp"

/// How the table of settings appears as a form.
namespace photopeak::gui {

/// The useful part of a setting's range, for a slider.
struct Sweep {
  static constexpr int positions = 200;

  std::string_view setting;
  double low = 0;
  double high = 1;
  int digits = 2;  ///< Significant ones; 0 for whole numbers.
  bool logarithmic = false;
  std::string_view prefix;  ///< Before the number, as in "gaussian:8".

  [[nodiscard]] std::string text_at(int position) const;
  /// Of the nearest value; the start if the text has none.
  [[nodiscard]] int position_of(std::string_view text) const;
};

/// Null for a setting that has no slider.
const Sweep* sweep_of(const Setting& setting);

/// A row for each setting that a form has, those changed most often first.
std::vector<FormEntry> form_rows();
bool is_in_form(const Setting& setting);
/// Whether the setting has any effect beside the job's others.
bool applies(const Job& job, const Setting& setting);
/// Whether it means anything for a kind of collimator, given by its word. All do while that is not known.
bool suits_holes(const Setting& setting, std::string_view kind);

/// The help, with the unit, the range and the flag.
std::string tooltip_of(const Setting& setting);
/// As it would be typed.
std::string text_of(Job job, std::string_view setting);

std::string to_text(const CtShift& shift);
/// An empty text means the default. Throws a `UsageError` for one that the setting cannot take.
Job with_setting(Job job, std::string_view setting, const std::string& text);

/// What has an effect: a form keeps settings that the chosen algorithm has no use for.
Job effective(Job job);
/// What the viewer runs. It measures drawn regions itself, so only their partial volume needs the run.
Job as_run(Job job);
/// The settings that stay when another study is opened: those of the algorithm and the device.
Job for_next_study(Job job);
/// Without the files and figures that belong to one study, for a queue.
Job for_any_study(Job job);

}  // namespace photopeak::gui
