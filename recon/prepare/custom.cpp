#include "recon/prepare/custom.hpp"

#include "recon/core/error.hpp"
#include "recon/core/sequences.hpp"
#include "recon/core/words.hpp"
#include "recon/prepare/attenuation.hpp"
#include "recon/prepare/describe.hpp"

namespace photopeak {
namespace {

void refuse_model_options(const PlanOptions& options) {
  const auto refuse = [](bool given, Option option) {
    if (given) throw Error(Message{"its /system is the whole model, so ", option, " cannot apply"});
  };
  refuse(options.response && std::holds_alternative<GaussianResponse>(*options.response), Option::psf);
  refuse(options.response && std::holds_alternative<MeasuredResponse>(*options.response), Option::psf_stack);
  refuse(options.collimator.has_value(), Option::collimator);
  refuse(!options.windows.energies_kev.empty(), Option::window);
  refuse(options.windows.number.value_or(1) != 1, Option::window_number);
}

void describe_system(const Scan& scan, Plan& plan) {
  const CustomModel& model = *sizes_of(scan.system);
  const auto* matrix = std::get_if<MatrixModel>(&scan.system);
  Findings& findings = plan.findings;
  findings.found(
      Topic::scan, "{} of {}{}, {:.6g} counts", count_of(model.views, "view"), count_of(model.bins, "bin"),
      model.stack > 1 ? fmt::format(" in each of {} slices", model.stack) : "", plan.window_counts[0]);
  findings.found(
      Topic::model, "the file's {}",
      matrix != nullptr ? fmt::format("sparse matrix of {} weights", matrix->weights()) : "two-bin tables");

  double missed = 0;
  for (std::size_t i = 0; matrix == nullptr && i < scan.counts.size(); i += model.bins)
    missed += scan.counts[i];
  if (missed > 0)
    findings.warn(Topic::model, "bin 0 stands for a miss, so its {:.6g} counts are left out", missed);
}

}  // namespace

Plan make_custom_plan(const Study& study, const PlanOptions& options, PlanFor purpose) {
  refuse_model_options(options);
  const Scan& scan = study.scans.front();
  const auto* tables = std::get_if<TableModel>(&scan.system);
  const Grid& grid = sizes_of(scan.system)->grid;
  Plan plan{.findings = study.findings,
            .peaks = std::vector<Photopeak>(1),
            .window_counts = {sum_of(scan.counts)},
            .scatter = options.scatter != ScatterChoice::none && !scan.scatter.empty() ? ScatterSource::stored
                                                                                       : ScatterSource::none,
            .attenuation = !study.mu_maps.empty() || !study.cts.empty(),
            .geometry = tables != nullptr ? Geometry(*tables) : Geometry(std::get<MatrixModel>(scan.system)),
            .layout = {.written = grid,
                       .modelled = grid,
                       .live = std::vector(grid.size[2], true),
                       .active_z_mm = {grid.origin_mm[2], grid.position_mm({0, 0, grid.size[2] - 1.0})[2]}}};
  describe_system(scan, plan);
  if (purpose == PlanFor::reconstruction) describe_scatter(scan, plan, sum_of(scan.scatter), plan.findings);
  plan.findings.found(Topic::grid, "{}", describe(grid));
  if (plan.attenuation) {
    Findings about_correction;  // Which a guide does not make.
    plan.ct_shift = options.ct_shift.value_or(CtShift{});
    check_coverage(study, plan, options.accept_ct, about_correction);
    plan.findings.found(Topic::guide,
                        "the CT or mu map only guides the image; attenuation is the model's own");
  }
  return plan;
}

Measurement make_custom_measurement(const Scan& scan, const Plan& plan) {
  Measurement measurement{.counts = scan.counts};
  if (plan.scatter == ScatterSource::stored) measurement.additive = scan.scatter;
  clear_missed_bins(plan.geometry, measurement.counts);
  return measurement;
}

void clear_missed_bins(const Geometry& geometry, std::span<float> projections) {
  if (const auto* tables = std::get_if<TableModel>(&geometry)) {
    for (std::size_t i = 0; i < projections.size(); i += tables->bins) projections[i] = 0;
  }
}

}  // namespace photopeak
