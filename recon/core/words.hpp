#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace photopeak {

/// The pieces between any of the `separators`, empty ones included.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

std::string join(const std::vector<std::string>& pieces, std::string_view separator);

/// Only the letters and digits, in lower case: "Tc-99m" and "TC 99M" are both "tc99m".
std::string squash(std::string_view text);

/// A finite number that is the whole of `text`, but for spaces around it. It has at most one sign, and reads
/// the same in any locale.
std::optional<double> to_number(std::string_view text);

/// "1 view", "60 views".
std::string count_of(std::size_t count, std::string_view noun);

/// Headers and file names may hold line ends and terminal escapes. Each becomes a question mark.
std::string without_controls(std::string_view text);

/// What users call one value of an option.
template <class Value>
struct Word {
  std::string_view text;
  Value value;
};

/// `words` must have one for the value.
template <class Words, class Value>
std::string_view word_for(const Value& value, const Words& words) {
  return std::ranges::find(words, value, &Words::value_type::value)->text;
}

}  // namespace photopeak
