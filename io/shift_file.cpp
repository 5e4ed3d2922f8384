#include "io/shift_file.hpp"

#include <algorithm>
#include <cmath>

#include "io/support/files.hpp"
#include "io/support/text.hpp"
#include "recon/core/error.hpp"
#include "recon/core/words.hpp"

namespace photopeak::io {
namespace {

constexpr std::array<std::string_view, 3> column_names{"view", "lateral_mm", "axial_mm"};
constexpr std::size_t largest_file_bytes = 16 << 20;
constexpr double farthest_mm = 200;

using Cells = std::vector<std::string>;

/// A space as the separator stands for any run of blanks.
Cells cells_of(std::string_view line, char separator) {
  Cells cells(1);
  bool quoted = false;
  for (const char letter : separator == ' ' ? trimmed(line) : line) {
    if (letter == '"') {
      quoted = !quoted;
    } else if (quoted || (letter != separator && (separator != ' ' || letter != '\t'))) {
      cells.back() += letter;
    } else if (separator != ' ' || !cells.back().empty()) {
      cells.emplace_back();
    }
  }
  return cells;
}

struct Header {
  char separator = ',';
  std::array<std::size_t, 3> places{};  ///< Of each of `column_names`.
  std::size_t width = 0;
};

std::optional<Header> as_header(std::string_view line) {
  for (const char separator : std::string_view(",;\t| ")) {
    Cells names = cells_of(line, separator);
    std::ranges::transform(names, names.begin(), squash);
    Header header{.separator = separator, .width = names.size()};
    const auto named_once = [&](std::string_view name) {
      return std::ranges::count(names, squash(name)) == 1;
    };
    if (!std::ranges::all_of(column_names, named_once)) continue;
    for (std::size_t i = 0; i < 3; ++i)
      header.places[i] = std::ranges::find(names, squash(column_names[i])) - names.begin();
    return header;
  }
  return std::nullopt;
}

double number_in(const Cells& cells, const Header& header, std::size_t column) {
  const std::size_t place = header.places[column];
  const std::string_view typed = place < cells.size() ? trimmed(cells[place]) : "";
  if (typed.empty()) throw Error("{} is empty", column_names[column]);
  // No shift reaches a thousand, so a comma can only be a decimal one.
  std::string text(typed);
  std::ranges::replace(text, ',', '.');
  constexpr std::string_view typeset_minus = "\u2212";
  if (text.starts_with(typeset_minus)) text.replace(0, typeset_minus.size(), "-");
  if (text.ends_with("mm")) text.resize(text.size() - 2);
  const std::optional<double> number = to_number(trimmed(text));
  if (!number) throw Error("{} is '{}', which is not a number", column_names[column], printable(typed));
  if (column > 0 && std::abs(*number) > farthest_mm)
    throw Error("{} is {}, which is past the limit of {} mm", column_names[column], *number, farthest_mm);
  return *number;
}

void read_row(std::string_view line, const Header& header, std::vector<std::optional<Shift>>& shifts) {
  const Cells cells = cells_of(line, header.separator);
  const auto filled = [](const std::string& cell) { return !trimmed(cell).empty(); };
  if (std::ranges::none_of(cells, filled) || trimmed(cells.front()).starts_with('#')) return;
  const bool units = cells.size() > header.places[1] && squash(cells[header.places[1]]) == "mm";
  if (units) return;
  if (cells.size() > header.width && std::ranges::any_of(std::span(cells).subspan(header.width), filled))
    throw Error("it has more cells than the header; with decimal commas, separate the cells by semicolons");
  const double view = number_in(cells, header, 0);
  if (view != std::floor(view) || view < 0 || view >= static_cast<double>(shifts.size()))
    throw Error("there is no view {}; the scan's are 0 to {}", view, shifts.size() - 1);
  std::optional<Shift>& shift = shifts[static_cast<std::size_t>(view)];
  if (shift) throw Error("view {} is given twice", view);
  shift = {number_in(cells, header, 1), number_in(cells, header, 2)};
}

Shifts parse(std::string_view text, std::size_t views) {
  if (text.find('\0') != std::string_view::npos) throw Error("is not UTF-8 text; save it as CSV");
  std::vector<std::optional<Shift>> given(views);
  std::optional<Header> header;
  const bool has_line_feeds = text.find('\n') != std::string_view::npos;
  for (int number = 0; const std::string_view line : split(text, has_line_feeds ? "\n" : "\r")) {
    ++number;
    try {
      if (header) read_row(line, *header, given);
    } catch (const Error& error) {
      throw Error("line {}: {}", number, error.what());
    }
    if (!header) header = as_header(line);
  }
  if (!header) throw Error("has no header row with the columns view, lateral_mm and axial_mm");
  Shifts shifts;
  for (const std::optional<Shift>& shift : given) {
    if (!shift) throw Error("has no row for view {}; the scan's are 0 to {}", shifts.size(), views - 1);
    shifts.push_back(*shift);
  }
  return shifts;
}

}  // namespace

Shifts as_stored(Shifts shifts, std::span<const Scan> beds) {
  auto shift = shifts.begin();
  for (const Scan& bed : beds) {
    for (const View& view : bed.views) {
      // Subtracting from 0 never gives -0.
      if (view.columns_reversed) shift->lateral_mm = 0 - shift->lateral_mm;
      if (view.rows_reversed) shift->axial_mm = 0 - shift->axial_mm;
      ++shift;
    }
  }
  return shifts;
}

std::string shift_table(const Shifts& shifts, std::span<const Scan> beds) {
  std::string table = join({column_names.begin(), column_names.end()}, ",") + "\n";
  for (int view = 0; const Shift& shift : as_stored(shifts, beds))
    table += fmt::format("{},{},{}\n", view++, shift.lateral_mm, shift.axial_mm);
  return table;
}

Shifts read_shifts(const fs::path& path, std::span<const Scan> beds) {
  return naming(path, [&] {
    const InputFile file(path);
    if (file.size() > largest_file_bytes) throw Error("is too large to be a table of shifts");
    std::size_t views = 0;
    for (const Scan& bed : beds) views += bed.views.size();
    return as_stored(parse(file.text(0, file.size()), views), beds);
  });
}

}  // namespace photopeak::io
