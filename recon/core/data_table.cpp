#include "recon/core/data_table.hpp"

#include "recon/core/sequences.hpp"
#include "recon/core/words.hpp"

namespace photopeak {

double DataRow::number(std::string_view column) const {
  return to_number(text(column)).value();
}

std::vector<std::string_view> DataRow::list(std::string_view column) const {
  if (text(column).empty()) return {};
  return split(text(column), "|");
}

std::vector<double> DataRow::numbers(std::string_view column) const {
  return mapped(list(column), [](std::string_view item) { return to_number(item).value(); });
}

std::vector<DataRow> read_data_table(std::string_view csv) {
  std::vector<std::string_view> columns;
  std::vector<DataRow> rows;
  for (const std::string_view line : split(csv, "\n")) {
    if (line.empty() || line.starts_with('#')) continue;
    const std::vector<std::string_view> fields = split(line, ",");
    if (columns.empty()) {
      columns = fields;
      continue;
    }
    DataRow& row = rows.emplace_back();
    for (std::size_t i = 0; i < columns.size(); ++i) row.fields[columns[i]] = fields.at(i);
  }
  return rows;
}

}  // namespace photopeak
