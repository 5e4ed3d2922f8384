#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace photopeak::io {

/// Cells as they stand in a file, quotes included.
using CsvRow = std::vector<std::string>;

std::string csv_text(std::span<const CsvRow> rows);

/// The rows that are not empty; none if there is no such file.
std::vector<CsvRow> read_csv(const std::filesystem::path& path);

/// A cell that no spreadsheet takes for a formula, a number or a date.
std::string text_cell(std::string_view text);

/// The pieces between those of the `separators` that are not in quotes: a file's rows, or a row's cells.
std::vector<std::string> split_outside_quotes(std::string_view text, std::string_view separators);

/// For comparing and parsing cells, since a spreadsheet saves only the quotes that it needs.
std::string without_quotes(std::string cell);

}  // namespace photopeak::io
