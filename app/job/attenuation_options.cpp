#include "app/job/attenuation_options.hpp"

#include <cmath>

#include "recon/core/error.hpp"
#include "recon/core/words.hpp"

namespace photopeak {
namespace {

CtShift parse_ct_shift(const std::vector<std::string>& texts) {
  constexpr double farthest_mm = 1e4;
  const auto refuse = [&](std::string_view reason) {
    return UsageError("--ct-shift {}: {}", join(texts, ","), reason);
  };
  if (texts.size() != 3 && texts.size() != 6)
    throw refuse("give X,Y,Z in mm, X,Y,Z,RX,RY,RZ in mm and degrees, auto or none");
  CtShift shift;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const std::optional<double> number = to_number(texts[i]);
    if (!number) throw refuse(fmt::format("'{}' is not a number", texts[i]));
    if (std::abs(*number) > (i < 3 ? farthest_mm : 360))
      throw refuse("a shift is at most 10000 mm, and a turn at most 360 degrees");
    (i < 3 ? shift.mm : shift.degrees)[i % 3] = *number;
  }
  return shift;
}

double parse_tissue(const std::string& text) {
  const std::optional<double> per_cm = to_number(text.substr(text.find(':') + 1));
  if (!per_cm || *per_cm < 0.03 || *per_cm > 1)
    throw UsageError("--mu {}: give the tissue's mu in 1/cm, from 0.03 to 1, as in outline:0.12", text);
  return *per_cm;
}

}  // namespace

PlanOptions with_attenuation_options(const InputOptions& job, PlanOptions options) {
  if (!job.ct_shift.empty()) {
    const std::string word = join(job.ct_shift, ",");
    options.align_ct = word == "auto" ? AlignCt::always : AlignCt::never;
    if (is_named(word)) options.ct_shift = parse_ct_shift(job.ct_shift);
  }
  if (job.uses_outline()) {
    if (is_named(job.ct)) throw UsageError("--mu outline is for a scan without a CT, so it contradicts --ct");
    options.mu_from_outline = true;
    if (job.mu != "outline") options.tissue_per_cm = parse_tissue(job.mu);
  }
  return options;
}

}  // namespace photopeak
