#include "app/cli/table_output.hpp"

#include "app/cli/command.hpp"
#include "app/report/json.hpp"
#include "io/output.hpp"
#include "recon/core/error.hpp"

namespace photopeak::cli {

Settings TableOutput::after(Settings own, std::string_view output_help) {
  own.push_back({.name = "csv", .field = &csv, .help = "Print CSV."});
  own.push_back({.name = "json", .field = &json, .help = "Print JSON."});
  own.push_back(
      {.name = "output", .field = &paths, .value = "FILE", .help = output_help, .path = PathRole::output});
  own.push_back(force_setting(force));
  return own;
}

void TableOutput::check(std::string_view other_extension) const {
  if (csv && json) throw UsageError("--csv contradicts --json");
  for (const std::string& path : paths) {
    const std::string extension = io::extension_of(path);
    if (extension != ".csv" && extension != ".json" && extension != other_extension)
      throw UsageError("{}: a table is written as .csv or .json", path);
    io::check_output(path, io::OutputKind::any, force);
  }
}

void TableOutput::write(const std::string& name, const Table& table) const {
  const std::string as_json = json_text(Json::object({{name, table.json()}}));
  for (const std::string& path : paths) {
    if (io::extension_of(path) == ".csv") io::write_text(path, table.csv());
    if (io::extension_of(path) == ".json") io::write_text(path, as_json);
  }
  fmt::print("{}", json ? as_json : csv ? table.csv() : table.text());
}

}  // namespace photopeak::cli
