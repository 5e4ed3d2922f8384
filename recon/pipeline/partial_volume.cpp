#include "recon/pipeline/partial_volume.hpp"

#include <algorithm>

#include "recon/algorithms/noise/counts.hpp"
#include "recon/algorithms/regions/local_projection.hpp"
#include "recon/core/error.hpp"
#include "recon/cpu/backend.hpp"
#include "recon/pipeline/filter.hpp"
#include "recon/prepare/resample.hpp"

namespace photopeak {

void check_partial_volume(const Options& options, const Plan& plan) {
  if (!options.regions) throw Error(Message{Option::partial_volume, " needs regions"});
  if (!options.method.iterates())
    throw Error(Message{Option::partial_volume, " needs an iterative algorithm"});
  if (const std::size_t count = options.regions->members.size(); count > most_corrected_regions) {
    throw Error(Message{Option::partial_volume, fmt::format(" takes at most {} regions, and there are {}",
                                                            most_corrected_regions, count)});
  }
  if (plan.camera() == nullptr)
    throw Error(
        Message{"its /system does not give the resolution, so ", Option::partial_volume, " cannot apply"});
  if (std::holds_alternative<std::monostate>(plan.peaks.front().response)) {
    throw Error(Message{Option::partial_volume, " needs the collimator's response; give ", Option::collimator,
                        " or ", Option::psf});
  }
}

CorrectedTotals correct_partial_volume(Solver& solver, const PlannedStudy& planned,
                                       const SolveOptions& options, const std::stop_token& stop) {
  System& system = solver.system();
  const AxialLayout& layout = planned.plan.layout;
  const Image whole = solver.image();
  const auto& [bins, counts, additive] = solver.data().front();
  SolvedImage solved{
      .image = layout.to_written(whole),
      .measurement = {system.backend().unpacked(counts, bins)},
      .projected = system.project(whole.values, stop),
      .project =
          [&](const Image& part) { return system.project(resample(part, layout.modelled).values, stop); },
      .fwhm_mm = std::max(resolution_mm(planned.plan), 1.5 * layout.written.spacing_mm[0])};
  if (additive.size() > 0) solved.measurement.additive = system.backend().unpacked(additive, bins);
  solved.dispersion = std::max(examine_counts(std::span(&solved.measurement, 1)).dispersion, 1e-6);
  // The pieces are small and are put together on the host, so they are smoothed there too.
  return correct_partial_volume(*cpu::make_backend(options.device.threads), *options.regions, solved);
}

}  // namespace photopeak
