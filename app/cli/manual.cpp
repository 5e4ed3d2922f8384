#include <set>

#include "app/cli/command.hpp"
#include "recon/core/words.hpp"

namespace photopeak::cli {
namespace {

constexpr std::string_view preface = R"(# Commands

`photopeak --manual > docs/commands.md` writes this page.

Results go to stdout, and status to stderr; `--quiet` turns the status off. The exit status is 0 when done, 1 after
a failure or a difference over the tolerance, 2 for wrong usage and 130 after Ctrl-C. An output that exists is
replaced only with `--force`.

A job file is TOML with `version = 2` and any of `recon`'s options as keys, without their dashes. Its paths are
relative to it. [data/example-job.toml](../data/example-job.toml) is one. `version = 1` implies
`defaults-for = "counts"`.
)";

std::string usage(const Setting& setting) {
  if (setting.positional) return std::string(setting.value) + (setting.is_list() ? "..." : "");
  const std::string flag = setting.name == "output" ? "-o" : fmt::format("--{}", setting.name);
  return setting.is_flag() ? flag : flag + " " + setting.syntax();
}

std::string table_row(const Setting& setting) {
  const std::string form = usage(setting);
  const std::vector<std::string_view> pieces = split(form, "|");
  const std::string range =
      setting.most < 1e30 ? fmt::format("{:g} to {:g}", setting.least, setting.most) : "";
  return fmt::format("| `{}` | {} | {} |\n", join({pieces.begin(), pieces.end()}, "\\|"),
                     help_with_default(setting), range);
}

}  // namespace

std::string help_with_default(const Setting& setting) {
  const std::string value = join(setting.texts(), ",");
  std::string help(setting.help);
  if (setting.positional && !setting.choices.empty())
    help += " One of " + join({setting.choices.begin(), setting.choices.end()}, ", ") + ".";
  if (setting.is_flag() || value.empty() || value == "auto") return help;
  return fmt::format("{} Default: {}.", help, value);
}

std::string manual(const Commands& commands) {
  std::string page(preface);
  std::set<std::string> job_rows;  // Which only the first command spells out.
  for (const std::unique_ptr<Command>& command : commands) {
    std::string synopsis;
    std::string table;
    std::vector<std::string> shared;
    for (const Setting& setting : command->settings()) {
      if (setting.required) synopsis += " " + usage(setting);
      const std::string row = table_row(setting);
      if (command == commands.front()) job_rows.insert(row);
      if (command == commands.front() || setting.required || !job_rows.contains(row)) {
        table += row;
      } else {
        shared.push_back(fmt::format("`--{}`", setting.name));
      }
    }
    page += fmt::format(
        "\n## {0}\n\n{1}\n\n    photopeak {0}{2} [OPTIONS]\n\n| argument | meaning | range "
        "|\n|---|---|---|\n{3}",
        command->name, command->summary, synopsis, table);
    if (!shared.empty())
      page += fmt::format("\nAs for `{}`: {}.\n", commands.front()->name, join(shared, ", "));
  }
  return page;
}

}  // namespace photopeak::cli
