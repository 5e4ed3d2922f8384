#include "app/batch/regions_file.hpp"

#include <algorithm>
#include <map>

#include "app/batch/slot.hpp"
#include "io/csv.hpp"
#include "io/output.hpp"

namespace photopeak::batch {
namespace {

namespace fs = std::filesystem;

using io::CsvRow;

/// A row's cells by the names of their columns.
using Record = std::map<std::string, std::string>;

CsvRow first_columns() {
  return {"study", "hours_after_injection"};
}

/// Adds to `columns` those that it lacks.
std::vector<Record> read_records(const fs::path& path, CsvRow& columns) {
  const std::vector<CsvRow> rows = io::read_csv(path);
  std::vector<Record> records(std::max<std::size_t>(rows.size(), 1) - 1);
  for (std::size_t column = 0; !rows.empty() && column < rows.front().size(); ++column) {
    const std::string name = io::without_quotes(rows.front()[column]);
    if (std::ranges::count(columns, name) == 0) columns.push_back(name);
    for (std::size_t i = 0; i < records.size(); ++i)
      records[i][name] = column < rows[i + 1].size() ? rows[i + 1][column] : "";
  }
  return records;
}

bool is_regions_file(const fs::path& path) {
  CsvRow columns;
  if (fs::is_regular_file(path)) read_records(path, columns);
  columns.resize(first_columns().size());
  return columns == first_columns();
}

}  // namespace

RegionsFile::RegionsFile(fs::path path, bool replace) : path_(std::move(path)) {
  io::check_output(path_, io::OutputKind::any, replace || is_regions_file(path_));
}

void RegionsFile::update(const fs::path& summary) const {
  const fs::path folder = path_.parent_path();
  const FileLock lock(state_folder(folder) / summary.filename());
  // A cell is not always the name that it stands for, so the files' names are made into cells.
  std::map<std::string, fs::path> tables;
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (const std::string name = file.filename(); name.ends_with(regions_suffix))
      tables[io::without_quotes(io::text_cell(name.substr(0, name.size() - regions_suffix.size())))] = file;
  }
  CsvRow columns = first_columns();
  std::vector<Record> regions;
  for (CsvRow unused; Record & study : read_records(summary, unused)) {
    const auto table = tables.find(io::without_quotes(study["study"]));
    if (table == tables.end() || io::without_quotes(study["status"]) != "done") continue;
    for (Record& region : read_records(table->second, columns)) {
      for (const std::string& column : first_columns()) region[column] = study[column];
      regions.push_back(std::move(region));
    }
  }
  std::vector<CsvRow> rows{columns};
  for (Record& region : regions) {
    CsvRow& row = rows.emplace_back();
    for (const std::string& column : columns) row.push_back(region[column]);
  }
  io::write_text(path_, io::csv_text(rows));
}

}  // namespace photopeak::batch
