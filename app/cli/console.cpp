#include "app/cli/console.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include "app/settings/flags.hpp"
#include "recon/core/words.hpp"

namespace photopeak::cli {
namespace {

/// Status that cannot be shown is no reason to stop.
void write(const std::string& text) {
  std::fputs(text.c_str(), stderr);
}

}  // namespace

void Console::status(std::string_view line) {
  if (quiet) return;
  clear_bar();
  write(without_controls(line) + "\n");
}

void Console::show(const Findings& findings) {
  if (quiet) return;
  clear_bar();
  write(tabulate(findings));
}

void Console::progress(int done, int total, std::string_view detail) {
  if (quiet || (bar_shown_ && since_drawn_.seconds() < 0.05) || isatty(STDERR_FILENO) == 0) return;
  constexpr int width = 24;
  const std::string filled(std::size_t{width} * done / std::max(total, 1), '#');
  write(fmt::format("\r[{:<{}}] {}/{}  {}\x1b[K", filled, width, done, total, without_controls(detail)));
  bar_shown_ = true;
  since_drawn_ = {};
}

void Console::error(std::string_view message) {
  clear_bar();
  write("photopeak: " + without_controls(message) + "\n");
}

void Console::clear_bar() {
  if (std::exchange(bar_shown_, false)) write("\r\x1b[K");
}

std::string tabulate(const Findings& findings) {
  std::string text;
  for (const Finding& finding : findings) {
    const std::string mark =
        finding.kind == Finding::Kind::found ? "" : fmt::format("{}: ", finding.kind_name());
    text += fmt::format("{:<12} {}{}\n", finding.heading(), mark, without_controls(with_flags(finding.text)));
  }
  return text;
}

}  // namespace photopeak::cli
