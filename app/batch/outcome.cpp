#include "app/batch/outcome.hpp"

namespace photopeak::batch {

Settings columns_of(Outcome& outcome) {
  const auto text = [](std::string_view name, std::string& field) {
    return Setting{.name = name, .field = &field, .value = "TEXT"};
  };
  return {text("study", outcome.study),
          text("status", outcome.status),
          text("input", outcome.input),
          text("nuclide", outcome.nuclide),
          {.name = "window_kev", .field = &outcome.window_kev},
          text("units", outcome.units),
          {.name = "total", .field = &outcome.total, .most = 1e300},
          text("device", outcome.device),
          {.name = "seconds", .field = &outcome.seconds},
          text("message", outcome.message),
          text("total_units", outcome.total_units),
          {.name = "misfit_percent", .field = &outcome.misfit_percent},
          {.name = "hours_after_injection", .field = &outcome.hours_after_injection}};
}

}  // namespace photopeak::batch
