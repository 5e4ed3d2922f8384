#pragma once

#include <span>
#include <string_view>

namespace photopeak::gui {

/// Where a setting stands in the form, and what a physicist calls it.
struct FormEntry {
  std::string_view group;
  std::string_view setting;
  std::string_view label;
  std::string_view unset = "none";  ///< What is in use while it has no value, unless the study says more.
};

/// In the form's order, which has the usual ones first.
std::span<const FormEntry> form_entries();

/// The words for a choice such as "fbp".
std::string_view words_for(std::string_view choice);

}  // namespace photopeak::gui
