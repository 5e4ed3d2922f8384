#include "app/batch/summary_file.hpp"

#include <algorithm>
#include <map>

#include "app/batch/slot.hpp"
#include "io/csv.hpp"
#include "io/output.hpp"
#include "recon/core/sequences.hpp"
#include "recon/core/words.hpp"

namespace photopeak::batch {
namespace {

namespace fs = std::filesystem;

using io::CsvRow;
using io::without_quotes;

constexpr int study_column = 0;
constexpr int status_column = 1;
constexpr int input_column = 2;

CsvRow header() {
  Outcome unused;
  return mapped(columns_of(unused), [](const Setting& column) { return std::string(column.name); });
}

CsvRow row_of(Outcome outcome) {
  return mapped(columns_of(outcome), [](const Setting& column) {
    const std::string value = join(column.texts(), "");
    return column.is_text() ? io::text_cell(value) : value;
  });
}

/// The rows under the header, with the columns that were added since left empty. Nothing if the file is not a
/// summary.
std::optional<std::vector<CsvRow>> read_summary(const fs::path& path) {
  std::vector<CsvRow> rows = io::read_csv(path);
  if (rows.empty()) return std::nullopt;
  const CsvRow& found = rows.front();
  const CsvRow names = header();
  if (found.size() <= input_column ||
      std::ranges::mismatch(found, names, {}, without_quotes).in1 != found.end())
    return std::nullopt;
  rows.erase(rows.begin());
  for (CsvRow& row : rows) row.resize(names.size());
  return rows;
}

/// Two batches' studies may share a name. The one whose outputs are in the folder then keeps its row.
bool supersedes(const CsvRow& fresh, const CsvRow& earlier) {
  return without_quotes(fresh[input_column]) == without_quotes(earlier[input_column]) ||
         without_quotes(fresh[status_column]) == "done" || without_quotes(earlier[status_column]) != "done";
}

}  // namespace

SummaryFile::SummaryFile(fs::path path, bool replace) : path_(std::move(path)) {
  io::check_output(path_, io::OutputKind::any,
                   replace || (fs::is_regular_file(path_) && read_summary(path_)));
}

void SummaryFile::update(std::span<const Outcome> outcomes, std::span<const Outcome> elsewhere) const {
  std::map<std::string, CsvRow> of_this_batch;
  for (const std::span<const Outcome> some : {outcomes, elsewhere}) {
    for (const Outcome& outcome : some)
      of_this_batch[without_quotes(io::text_cell(outcome.study))] = row_of(outcome);
  }
  const FileLock lock(state_folder(path_.parent_path()) / path_.filename());
  std::vector<CsvRow> rows{header()};
  for (const CsvRow& earlier : read_summary(path_).value_or(std::vector<CsvRow>())) {
    const auto fresh = of_this_batch.find(without_quotes(earlier[study_column]));
    if (fresh == of_this_batch.end() || !supersedes(fresh->second, earlier)) rows.push_back(earlier);
  }
  for (const Outcome& outcome : outcomes) rows.push_back(row_of(outcome));
  io::write_text(path_, io::csv_text(rows));
}

}  // namespace photopeak::batch
