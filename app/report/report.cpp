#include "app/report/report.hpp"

#include <algorithm>
#include <numeric>

#include "app/report/region_tables.hpp"
#include "app/settings/flags.hpp"
#include "recon/core/version.hpp"
#include "recon/core/words.hpp"

namespace photopeak {
namespace {

Json to_json(const Fit& fit) {
  return Json::object({{"misfit_percent", fit.misfit_percent}, {"good", fit.good}});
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
  Json::Members members;
  for (const Setting& setting : settings) {
    std::vector<Json> items;
    for (const std::string& text : setting.texts()) items.push_back(to_json(setting, text));
    if (!items.empty() && !setting.is_about_output())
      members.emplace_back(setting.name, setting.is_list() ? Json::list(items) : items.front());
  }
  return Json::object(members);
}

/// A list with the same fields as a file of shifts.
Json to_json(const Shifts& shifts) {
  std::vector<Json> rows;
  for (const Shift& shift : shifts) {
    rows.push_back(Json::object(
        {{"view", rows.size()}, {"lateral_mm", shift.lateral_mm}, {"axial_mm", shift.axial_mm}}));
  }
  return Json::list(rows);
}

Json::Members members_of(const Crosscheck& check, const Difference& difference) {
  return {{"relative_l2", difference.relative_l2},
          {"largest_difference", difference.largest},
          {"largest_at", Json::array(check.place_of(difference))}};
}

Json to_json(const DeviceRun& run) {
  std::vector<Json> seconds;
  seconds.reserve(run.result.history.size());
  for (const IterationRecord& record : run.result.history) seconds.emplace_back(record.seconds);
  return Json::object({{"device", run.name()},
                       {"description", run.result.device},
                       {"set_up_seconds", run.set_up_seconds},
                       {"transfer_seconds", run.transfer_seconds},
                       {"iteration_seconds", run.iteration_seconds},
                       {"seconds_of_each_iteration", Json::list(seconds)},
                       {"repeats", run.repeats ? Json(*run.repeats) : Json()}});
}

Json to_json(const Crosscheck& check, const Comparison& comparison) {
  std::vector<Json> iterations;
  for (std::size_t i = 0; i < comparison.iterations.size(); ++i) {
    if (!comparison.iterations[i]) continue;
    Json::Members members = members_of(check, *comparison.iterations[i]);
    members.insert(members.begin(), {"iteration", i + 1});
    iterations.push_back(Json::object(members));
  }
  return Json::object({{"device", check.runs[comparison.run].name()},
                       {"against", check.runs[comparison.standard].name()},
                       {"tolerance", comparison.tolerance},
                       {"passed", comparison.passed()},
                       {"result", Json::object(members_of(check, comparison.result))},
                       {"iterations", Json::list(iterations)}});
}

}  // namespace

std::optional<double> total_mbq(const Result& result) {
  if (result.units.name != "Bq/mL") return std::nullopt;
  const Image& image = result.image;
  return 1e-6 * std::reduce(image.values.begin(), image.values.end(), 0.0) * image.grid.voxel_ml() /
         image.frames;
}

Json to_json(const Findings& findings) {
  std::vector<Json> items;
  for (const Finding& finding : findings) {
    items.push_back(Json::object(
        {{"kind", finding.kind_name()}, {"topic", finding.heading()}, {"text", with_flags(finding.text)}}));
  }
  return Json::list(items);
}

Json report_of(const Result& result, const Settings& job, const Shifts& shifts) {
  std::vector<Json> iterations;
  for (const IterationRecord& record : result.history) {
    Json::Members figures{{"log_likelihood", record.log_likelihood},
                          {"relative_change", record.relative_change},
                          {"seconds", record.seconds}};
    if (result.regions)
      figures.emplace_back("regions", region_table(*result.regions->regions, result.units.name,
                                                   result.regions->iterations[iterations.size()])
                                          .json());
    iterations.push_back(Json::object(figures));
  }
  std::vector<Json> held_out;
  held_out.reserve(result.held_out.size());
  for (const HeldOutScore& score : result.held_out) {
    held_out.push_back(Json::object(
        {{"iteration", score.iteration}, {"beta", score.beta}, {"log_likelihood", score.log_likelihood}}));
  }
  const std::optional<double> activity_mbq = total_mbq(result);
  std::vector<Json> window_ratios;
  for (const std::optional<double>& ratio : result.modelled_over_measured)
    window_ratios.push_back(ratio ? Json(*ratio) : Json());
  return Json::object({{"version", version()},
                       {"device", result.device},
                       {"units", result.units.name},
                       {"total_mbq", activity_mbq ? Json(*activity_mbq) : Json()},
                       {"fit", result.fit ? to_json(*result.fit) : Json()},
                       {"modelled_over_measured", Json::list(window_ratios)},
                       {"job", to_json(job)},
                       {"findings", to_json(result.findings)},
                       {"iterations", Json::list(iterations)},
                       {"held_out", Json::list(held_out)},
                       {"regions", result.regions ? region_table(result).json() : Json::list({})},
                       {"ct_shift", Json::object({{"mm", Json::array(result.ct_shift.mm)},
                                                  {"degrees", Json::array(result.ct_shift.degrees)}})},
                       {"motion", to_json(shifts)}});
}

Json report_of(const Crosscheck& check, const Settings& job) {
  std::vector<Json> runs;
  std::vector<Json> comparisons;
  std::ranges::transform(check.runs, std::back_inserter(runs),
                         [](const DeviceRun& run) { return to_json(run); });
  std::ranges::transform(check.comparisons, std::back_inserter(comparisons),
                         [&](const Comparison& each) { return to_json(check, each); });
  return Json::object({{"version", version()},
                       {"passed", check.passed()},
                       {"job", to_json(job)},
                       {"devices", Json::list(runs)},
                       {"comparisons", Json::list(comparisons)}});
}

}  // namespace photopeak
