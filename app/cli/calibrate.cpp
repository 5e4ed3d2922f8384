#include <numeric>

#include "app/cli/command.hpp"
#include "app/job/calibration_file.hpp"
#include "app/job/naming_file.hpp"
#include "io/output.hpp"
#include "recon/core/sequences.hpp"

namespace photopeak::cli {
namespace {

/// (sum of x)^2 / (sum of x^2) voxels, which for a uniform source is its volume.
double source_volume_litres(const Image& image) {
  const std::vector<float>& values = image.values;
  const double sum = sum_of(values);
  return sum * sum / std::inner_product(values.begin(), values.end(), values.begin(), 0.0) *
         image.grid.voxel_ml() / 1000;
}

/// The blur alone makes a syringe or a dish fill up to a few hundred millilitres.
Findings doubts_of_air(const Image& image) {
  Findings doubts;
  if (const double litres = source_volume_litres(image); litres > 1) {
    doubts.warn(
        Topic::attenuation,
        "the source fills about {:.1f} litres, too much to be in air. A phantom absorbs much of its own "
        "radiation, so without its CT or --mu the sensitivity is too low",
        litres);
  }
  return doubts;
}

class Calibrate : public JobCommand {
 public:
  Calibrate()
      : JobCommand("calibrate", "Measures the camera's sensitivity from a source of known activity.") {}

  Settings settings() override {
    return with_job(
        {{.name = "activity",
          .field = &activity_mbq_,
          .value = "MBQ",
          .help = "All the activity in the phantom.",
          .least = 1e-6,
          .most = 1e6,
          .required = true},
         {.name = "at",
          .field = &time_,
          .value = "TIME",
          .help = "When that was: YYYY-MM-DDTHH:MM, HH:MM on the day of the scan, hours from its "
                  "start such as -1.5h, scan or injection.",
          .required = true},
         {.name = "in-air",
          .field = &in_air_,
          .help = "The source is a syringe or a dish with nothing round it, so no CT or mu map is needed."},
         output_setting(output_, "CAMERA.toml", "The calibration, for recon --calibration."),
         force_setting(job_.force)},
        {"Input", "Physics", "Algorithm", "Device"}, {"gates", "initial", "keep-iterations"});
  }

  int run(Context& context) override {
    // A job file may be the one that patients are reconstructed with.
    job_.units = {};
    job_.calibration.clear();
    job_.regions = {};
    job_.initial.clear();
    job_.model.separate_gates = false;
    // The sum is taken when it has converged, and no filter may spread it out of the measured slices.
    job_.defaults_for = Unit::bq_per_ml;
    job_.filter = "none";
    Reconstruction reconstruction(job_);
    io::check_output(output_, io::OutputKind::any, job_.force);
    warm_up(context.devices, job_);
    const Study& study = *reconstruction.planned(context.stop).study;
    const Plan& plan = reconstruction.planned(context.stop).plan;
    const double activity_mbq =
        naming_file(job_.scans.front(), [&] { return activity_at_scan(study, plan); });

    solve_aloud(reconstruction, context);
    const Calibration calibration = naming_file(job_.scans.front(), [&] {
      return calibrate(study, plan, reconstruction.result().image, activity_mbq);
    });
    if (!plan.attenuation) context.console.show(doubts_of_air(reconstruction.result().image));
    write_calibration(output_, calibration);
    context.console.status(fmt::format("The phantom held {:.5g} MBq when the scan began.", activity_mbq));
    fmt::print("{:.5g} cps/MBq\n", calibration.cps_per_mbq);
    return 0;
  }

 private:
  [[nodiscard]] double activity_at_scan(const Study& study, const Plan& plan) const {
    if (!plan.attenuation && !in_air_) {
      throw Error(
          "a phantom's activity cannot be measured without attenuation correction; give its CT or --mu, or "
          "--in-air for a syringe or dish with nothing round it");
    }
    check_timed(study, plan);
    const double seconds = seconds_before_scan(time_, study.scans.front().acquisition);
    if (std::abs(seconds) > 20 * 3600 * plan.nuclide->half_life_h)
      throw Error("--at {} is more than 20 half-lives from the scan", time_);
    return *activity_mbq_ * plan.nuclide->remaining(seconds);
  }

  std::optional<double> activity_mbq_;
  std::string time_;
  bool in_air_ = false;
  std::string output_;
};

}  // namespace

std::unique_ptr<Command> calibrate_command() {
  return std::make_unique<Calibrate>();
}

}  // namespace photopeak::cli
