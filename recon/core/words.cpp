#include "recon/core/words.hpp"

#include <fmt/ranges.h>

#include <cctype>
#include <charconv>
#include <cmath>

namespace photopeak {

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (;;) {
    const std::size_t end = text.find_first_of(separators);
    pieces.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  return fmt::format("{}", fmt::join(pieces, separator));
}

std::string squash(std::string_view text) {
  std::string squashed;
  for (const unsigned char letter : text) {
    if (letter < 128 && std::isalnum(letter) != 0) squashed += static_cast<char>(std::tolower(letter));
  }
  return squashed;
}

std::optional<double> to_number(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  // from_chars takes only a minus sign.
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  double value = 0;
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), value);
  if (fault != std::errc{} || end != text.end() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string without_controls(std::string_view text) {
  std::string safe(text);
  std::ranges::replace_if(safe, [](unsigned char byte) { return byte < ' ' || byte == 127; }, '?');
  return safe;
}

}  // namespace photopeak
