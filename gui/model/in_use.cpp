#include "gui/model/in_use.hpp"

#include <algorithm>

#include "gui/model/figures.hpp"
#include "gui/model/form.hpp"
#include "gui/model/session.hpp"
#include "recon/core/sequences.hpp"
#include "recon/core/words.hpp"

namespace photopeak::gui {
namespace {

std::string list_of(const auto& numbers) {
  return join(mapped(numbers, [](double number) { return figure(number); }), ",");
}

std::string range_of(const std::vector<View>& views, double View::* member) {
  const auto [least, most] = std::ranges::minmax(mapped(views, member));
  return figure(least) == figure(most) ? figure(least) : figure(least) + " to " + figure(most);
}

void add_corrections(const Subject& subject, InUse& in_use) {
  constexpr std::array scatter_sources{"none", "side windows", "stored", "Monte Carlo"};
  const Plan& plan = subject.modelled ? subject.modelled->plan : *subject.plan;
  const Study& study = *subject.study;
  const bool has_ct = plan.attenuation && !study.cts.empty();
  in_use["ct"] = has_ct ? "the study's" : "none";
  in_use["mu"] = !plan.attenuation ? "none" : has_ct ? "from the CT" : "the scan's";
  in_use["ct-shift"] = subject.ct_shift == CtShift{} ? "none" : to_text(subject.ct_shift);
  in_use["scatter"] = scatter_sources.at(static_cast<std::size_t>(plan.scatter));
  in_use["scatter-sigma"] = figure(plan.scatter_sigma_mm);
  in_use["camera-model"] = plan.camera_model == CameraModel::full ? "full" : "geometric";
  const bool blurs = !std::holds_alternative<std::monostate>(plan.peaks.front().response);
  in_use["collimator"] = !blurs ? "none" : plan.from_catalogue ? plan.collimator : "as in the scan";
  in_use["motion"] = any_motion(subject.shifts) ? "corrected" : "none";
  if (plan.dead_time_us > 0) in_use["dead-time"] = figure(plan.dead_time_us);
}

void add_scan(const Subject& subject, InUse& in_use) {
  const Plan& plan = *subject.plan;
  const Scan& scan = subject.study->scans.front();
  const Grid& grid = plan.layout.written;
  in_use["voxel"] =
      list_of(std::span(grid.spacing_mm).subspan(1, grid.spacing_mm[1] == grid.spacing_mm[2] ? 1 : 2));
  in_use["grid"] = list_of(grid.size);
  if (plan.nuclide) in_use["nuclide"] = plan.nuclide->name;
  if (plan.peaks.front().energy_kev() > 0)
    in_use["window"] = list_of(mapped(plan.peaks, &Photopeak::energy_kev));
  if (const CameraGeometry* camera = plan.camera()) {
    in_use["collimator-kind"] = word_for(camera->collimator.optics.kind, collimator_kind_words);
    in_use["radius"] = range_of(scan.views, &View::radius_mm);
    if (plan.seconds_per_view > 0) in_use["view-seconds"] = range_of(scan.views, &View::duration_s);
  }
  for (const auto& [name, number] :
       {std::pair{"dose", subject.units.dose_mbq}, std::pair{"weight", subject.units.weight_kg},
        std::pair{"hours-after-injection", scan.acquisition.hours_after_injection},
        std::pair{"sensitivity", subject.calibrated_cps_per_mbq}}) {
    if (number) in_use[name] = figure(*number);
  }
  if (!subject.units.name.empty()) in_use["units"] = subject.units.name;
}

}  // namespace

InUse values_in_use(const Session& session) {
  InUse in_use;
  Job resolved = session.resolved();
  for (const Setting& setting : settings_of(resolved)) {
    const std::string text = join(setting.texts(), ",");
    if (setting.path == PathRole::none && !text.empty() && text != "auto")
      in_use[std::string(setting.name)] = text;
  }
  in_use["guide"] = resolved.method.is_guided() ? "ct" : "none";
  if (!session.subject()) return in_use;
  add_corrections(*session.subject(), in_use);
  add_scan(*session.subject(), in_use);
  if (session.result() != nullptr && !session.stale())
    in_use["device"] = split(session.result()->device, " ").front();
  return in_use;
}

}  // namespace photopeak::gui
