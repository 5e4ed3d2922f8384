#pragma once

#include <string>
#include <string_view>

#include "recon/core/stopwatch.hpp"
#include "recon/prepare/findings.hpp"

namespace photopeak::cli {

/// Status on stderr. Results go to stdout, and not through here.
class Console {
 public:
  bool quiet = false;

  void status(std::string_view line);
  void show(const Findings& findings);
  /// Draws a bar on a terminal, until something else is shown.
  void progress(int done, int total, std::string_view detail);
  /// Shown even when quiet.
  void error(std::string_view message);

 private:
  void clear_bar();

  bool bar_shown_ = false;
  Stopwatch since_drawn_;
};

/// A line for each finding, in two columns.
std::string tabulate(const Findings& findings);

}  // namespace photopeak::cli
