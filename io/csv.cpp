#include "io/csv.hpp"

#include <fstream>

#include "recon/core/words.hpp"

namespace photopeak::io {

std::string csv_text(std::span<const CsvRow> rows) {
  std::string text;
  for (const CsvRow& row : rows) text += join(row, ",") + "\n";
  return text;
}

std::vector<CsvRow> read_csv(const std::filesystem::path& path) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  std::ifstream file(path);
  std::string text(std::istreambuf_iterator<char>(file), {});
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  std::vector<CsvRow> rows;
  for (const std::string& line : split_outside_quotes(text, "\r\n")) {
    if (!line.empty()) rows.push_back(split_outside_quotes(line, ","));
  }
  return rows;
}

std::string text_cell(std::string_view text) {
  // Spreadsheets take a leading apostrophe to mean that the rest is text.
  const bool active = text.find_first_of("=+-@ \t\r\n0123456789") == 0;
  const std::vector<std::string_view> pieces = split(text, "\"");
  return (active ? "\"'" : "\"") + join({pieces.begin(), pieces.end()}, "\"\"") + "\"";
}

std::vector<std::string> split_outside_quotes(std::string_view text, std::string_view separators) {
  std::vector<std::string> pieces(1);
  for (bool quoted = false; const char letter : text) {
    if (letter == '"') quoted = !quoted;
    if (quoted || separators.find(letter) == std::string_view::npos) {
      pieces.back() += letter;
    } else {
      pieces.emplace_back();
    }
  }
  return pieces;
}

std::string without_quotes(std::string cell) {
  std::erase(cell, '"');
  return cell;
}

}  // namespace photopeak::io
