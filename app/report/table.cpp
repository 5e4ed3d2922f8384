#include "app/report/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "app/report/json.hpp"
#include "io/csv.hpp"
#include "recon/core/sequences.hpp"
#include "recon/core/words.hpp"

namespace photopeak {
namespace {

std::string shown(const Table::Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell)) return without_controls(*text);
  if (const auto* whole = std::get_if<int>(&cell)) return std::to_string(*whole);
  const auto* number = std::get_if<double>(&cell);
  if (number == nullptr) return "-";
  const bool long_but_plain = std::abs(*number) >= 1e4 && std::abs(*number) < 1e12;
  return long_but_plain ? fmt::format("{:.0f}", *number) : fmt::format("{:#.5g}", *number);
}

std::string csv_cell(const Table::Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell)) return io::text_cell(*text);
  if (const auto* number = std::get_if<double>(&cell)) return fmt::format("{:.8g}", *number);
  return std::holds_alternative<int>(cell) ? shown(cell) : "";
}

struct ToJson {
  Json operator()(std::monostate /*empty*/) const { return {}; }
  Json operator()(const auto& value) const { return value; }
};

}  // namespace

std::string Table::text() const {
  std::vector<std::vector<std::string>> lines{columns};
  for (const std::vector<Cell>& row : rows) lines.push_back(mapped(row, shown));
  for (std::size_t column = 0; column < columns.size(); ++column) {
    std::size_t width = 0;
    for (const auto& line : lines) width = std::max(width, line[column].size());
    const bool words = !rows.empty() && std::holds_alternative<std::string>(rows.front()[column]);
    for (auto& line : lines)
      line[column] =
          words ? fmt::format("{:<{}}", line[column], width) : fmt::format("{:>{}}", line[column], width);
  }
  std::string all;
  for (const auto& line : lines) {
    all += join(line, "  ");
    all.erase(all.find_last_not_of(' ') + 1) += '\n';
  }
  return all;
}

std::string Table::csv() const {
  std::vector<io::CsvRow> lines{columns};
  for (const std::vector<Cell>& row : rows) lines.push_back(mapped(row, csv_cell));
  return io::csv_text(lines);
}

Json Table::json() const {
  return mapped(rows, [&](const std::vector<Cell>& row) {
    Json members;
    for (std::size_t i = 0; i < columns.size(); ++i) members[columns[i]] = std::visit(ToJson(), row[i]);
    return members;
  });
}

}  // namespace photopeak
