#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/settings/setting.hpp"

namespace photopeak::batch {

/// What became of one study: a row of the summary.
struct Outcome {
  std::string study;
  std::string status = "pending";  ///< "done", "failed", or "pending" after an interruption.
  std::string input;
  std::string message;  ///< Why it failed, or else its warnings.
  std::string nuclide;
  std::optional<double> window_kev;
  std::string units;
  std::optional<double> total;  ///< In MBq for Bq/mL, and else the sum of the image.
  std::string total_units;
  std::optional<double> misfit_percent;  ///< As in `Fit`.
  std::optional<double> hours_after_injection;
  std::string device;
  std::optional<double> seconds;
  bool kept = false;  ///< Whether an earlier run had done it.
};

/// The summary's columns. New ones go last, since scripts count them and earlier rows are kept.
Settings columns_of(Outcome& outcome);

}  // namespace photopeak::batch
