#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "recon/core/words.hpp"

namespace photopeak {

enum class PathRole : std::uint8_t { none, input, output };

/// Describes one variable that users can set. Flags, files, forms and the manual are all made from these.
struct Setting {
  /// A variable of any type that takes one of the `choices`, by its place among them.
  struct Choice {
    std::function<std::size_t()> get;
    std::function<void(std::size_t)> set;
  };
  using Field = std::variant<bool*, int*, double*, std::optional<int>*, std::optional<double>*, std::string*,
                             std::vector<double>*, std::vector<std::string>*, Choice>;

  std::string_view name;   ///< The flag without its dashes, and the key in a file.
  Field field;             ///< What it holds before anything is set is the default.
  std::string_view value;  ///< Stands for the value in help, and gives its unit: "MM".
  std::string_view help;
  double least = -1e30;  ///< Of a number, or of each in a list.
  double most = 1e30;
  /// With no `value`, all that a text may be. With one, words that it may be besides, such as "auto".
  std::vector<std::string_view> choices;
  /// For an optional number whose "auto" is not the same as leaving it unset: where that is kept.
  bool* automatic = nullptr;
  PathRole path = PathRole::none;
  bool positional = false;
  bool required = false;
  std::string_view group = "Options";

  [[nodiscard]] bool is_flag() const { return std::holds_alternative<bool*>(field); }
  [[nodiscard]] bool is_text() const;
  /// Whether it says only where a result goes.
  [[nodiscard]] bool is_about_output() const { return group == "Output"; }
  /// Whether it is a number that is now "auto".
  [[nodiscard]] bool is_automatic() const;
  [[nodiscard]] bool is_list() const;
  /// Whether one of its texts names a file, as opposed to being one of the choices.
  [[nodiscard]] bool is_path(std::string_view text) const;
  /// What may be typed, such as "FILE|auto|none".
  [[nodiscard]] std::string syntax() const;

  /// The value as it would be typed: one text, one for each item of a list, or none if it is not set.
  [[nodiscard]] std::vector<std::string> texts() const;
  /// The inverse of `texts`. Throws a `UsageError` that starts with the setting's name, and changes nothing.
  void assign(const std::vector<std::string>& texts) const;
};

using Settings = std::vector<Setting>;

/// A setting that is typed as one of the `words`, which must outlive it.
template <class Value>
Setting one_of(std::string_view name, Value& variable,
               std::type_identity_t<std::span<const Word<Value>>> words, std::string_view help) {
  const auto get = [&variable, words] {
    return std::ranges::find(words, variable, &Word<Value>::value) - words.begin();
  };
  const auto set = [&variable, words](std::size_t place) { variable = words[place].value; };
  Setting setting{.name = name, .field = Setting::Choice{get, set}, .help = help};
  for (const Word<Value>& word : words) setting.choices.push_back(word.text);
  return setting;
}

/// Null if there is none of that name.
const Setting* find_setting(const Settings& settings, std::string_view name);

void add_group(Settings& settings, std::string_view group, Settings members);

/// The arguments, quoted for a POSIX shell, that turn `defaults` into `settings`.
std::string to_arguments(const Settings& settings, const Settings& defaults);

}  // namespace photopeak
