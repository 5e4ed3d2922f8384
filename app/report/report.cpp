#include "app/report/report.hpp"

#include "app/report/json.hpp"
#include "app/report/region_tables.hpp"
#include "app/settings/flags.hpp"
#include "recon/core/sequences.hpp"
#include "recon/core/version.hpp"
#include "recon/core/words.hpp"

namespace photopeak {
namespace {

Json to_json(const Fit& fit) {
  return {{"misfit_percent", fit.misfit_percent}, {"good", fit.good}};
}

Json to_json(const Setting& setting, const std::string& text) {
  if (setting.is_text() || setting.is_automatic()) return text;
  if (setting.is_flag()) return text == "true";
  const bool whole = std::holds_alternative<int*>(setting.field) ||
                     std::holds_alternative<std::optional<int>*>(setting.field);
  const double number = to_number(text).value();
  return whole ? Json(static_cast<int>(number)) : Json(number);
}

Json to_json(const Settings& settings) {
  Json members = Json::object();
  for (const Setting& setting : settings) {
    const auto items =
        mapped(setting.texts(), [&](const std::string& text) { return to_json(setting, text); });
    if (!items.empty() && !setting.is_about_output())
      members[std::string(setting.name)] = setting.is_list() ? Json(items) : items.front();
  }
  return members;
}

/// A list with the same fields as a file of shifts.
Json to_json(const Shifts& shifts) {
  return mapped(shifts, [view = 0](const Shift& shift) mutable {
    return Json{{"view", view++}, {"lateral_mm", shift.lateral_mm}, {"axial_mm", shift.axial_mm}};
  });
}

Json to_json(const Crosscheck& check, const Difference& difference) {
  return {{"relative_l2", difference.relative_l2},
          {"largest_difference", difference.largest},
          {"largest_at", check.place_of(difference)}};
}

Json to_json(const DeviceRun& run) {
  return {{"device", run.name()},
          {"description", run.result.device},
          {"set_up_seconds", run.set_up_seconds},
          {"transfer_seconds", run.transfer_seconds},
          {"iteration_seconds", run.iteration_seconds},
          {"seconds_of_each_iteration", mapped(run.result.history, &IterationRecord::seconds)},
          {"repeats", or_null(run.repeats)}};
}

Json to_json(const Crosscheck& check, const Comparison& comparison) {
  std::vector<Json> iterations;
  for (std::size_t i = 0; i < comparison.iterations.size(); ++i) {
    if (!comparison.iterations[i]) continue;
    iterations.push_back({{"iteration", i + 1}});
    iterations.back().update(to_json(check, *comparison.iterations[i]));
  }
  return {{"device", check.runs[comparison.run].name()}, {"against", check.runs[comparison.standard].name()},
          {"tolerance", comparison.tolerance},           {"passed", comparison.passed()},
          {"result", to_json(check, comparison.result)}, {"iterations", iterations}};
}

}  // namespace

std::optional<double> total_mbq(const Result& result) {
  if (result.units.name != "Bq/mL") return std::nullopt;
  return 1e-6 * sum_of(result.image.values) * result.image.grid.voxel_ml() / result.image.frames;
}

Json to_json(const Findings& findings) {
  return mapped(findings, [](const Finding& finding) {
    return Json{
        {"kind", finding.kind_name()}, {"topic", finding.heading()}, {"text", with_flags(finding.text)}};
  });
}

Json report_of(const Result& result, const Settings& job, const Shifts& shifts) {
  std::vector<Json> iterations;
  for (const IterationRecord& record : result.history) {
    Json figures{{"log_likelihood", record.log_likelihood},
                 {"relative_change", record.relative_change},
                 {"seconds", record.seconds}};
    if (result.regions)
      figures["regions"] = region_table(*result.regions->regions, result.units.name,
                                        result.regions->iterations[iterations.size()])
                               .json();
    iterations.push_back(figures);
  }
  const auto held_out = mapped(result.held_out, [](const HeldOutScore& score) {
    return Json{
        {"iteration", score.iteration}, {"beta", score.beta}, {"log_likelihood", score.log_likelihood}};
  });
  return {{"version", version()},
          {"device", result.device},
          {"units", result.units.name},
          {"total_mbq", or_null(total_mbq(result))},
          {"fit", result.fit ? to_json(*result.fit) : Json()},
          {"modelled_over_measured", mapped(result.modelled_over_measured, or_null<double>)},
          {"job", to_json(job)},
          {"findings", to_json(result.findings)},
          {"iterations", iterations},
          {"held_out", held_out},
          {"regions", result.regions ? region_table(result).json() : Json::array()},
          {"ct_shift", {{"mm", result.ct_shift.mm}, {"degrees", result.ct_shift.degrees}}},
          {"motion", to_json(shifts)}};
}

Json report_of(const Crosscheck& check, const Settings& job) {
  return {{"version", version()},
          {"passed", check.passed()},
          {"job", to_json(job)},
          {"devices", mapped(check.runs, [](const DeviceRun& run) { return to_json(run); })},
          {"comparisons",
           mapped(check.comparisons, [&](const Comparison& each) { return to_json(check, each); })}};
}

}  // namespace photopeak
