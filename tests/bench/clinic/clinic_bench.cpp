// What aligning the CT, finding the outline and correcting for partial volume cost, on Geant4's torso.
//
//   clinic_bench cpu|cuda [FOLDER]

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "app/job/devices.hpp"
#include "app/job/reconstruction.hpp"
#include "recon/core/stopwatch.hpp"

namespace photopeak {
namespace {

/// `work` gets a copy of the pipeline each time, so it redoes whatever that has not done yet.
void measure(std::string_view what, const Pipeline& pipeline, const auto& work) {
  double least_s = 1e30;
  for (int i = 0; i < 3; ++i) {
    Pipeline copy = pipeline;
    const Stopwatch watch;
    work(copy);
    least_s = std::min(least_s, watch.seconds());
  }
  fmt::print("| {} | {:.0f} |\n", what, 1e3 * least_s);
}

void measure_planning(const Study& study) {
  const auto plan = [](Pipeline& pipeline) { pipeline.planned(); };
  Study off = study;
  off.cts.front().hounsfield.grid.origin_mm[1] += 20;
  off.cts.front().hounsfield.grid.origin_mm[2] -= 10;
  measure("planning without a CT", Pipeline({.scans = study.scans}), plan);
  measure("with the outline", Pipeline({.scans = study.scans}, {.model = {.mu_from_outline = true}}), plan);
  measure("with a sound CT", Pipeline(study), plan);
  measure("with a CT that is 22 mm off", Pipeline(off), plan);
  measure("the same with `--ct-shift auto`", Pipeline(off, {.model = {.align_ct = AlignCt::always}}), plan);
}

void measure_solving(Pipeline pipeline, Devices& devices) {
  const auto solve = [&](Pipeline& changed) {
    changed.solve(devices);
    changed.result();
  };
  const std::shared_ptr<const Regions> spheres = std::exchange(pipeline.options.regions, nullptr);
  solve(pipeline);
  pipeline.options.dragged_ct = CtShift{{3, -5, 2}};
  measure("a drag of the CT, to the finished image", pipeline, solve);
  pipeline.options.dragged_ct.reset();
  pipeline.options.regions = spheres;
  measure("4 x 8 with three spheres", pipeline, solve);
  pipeline.options.partial_volume = true;
  measure("the same with `--partial-volume`", pipeline, solve);

  Regions many{spheres->grid};
  for (int i = 0; i < 32; ++i) {
    const Vec3 centre_mm{60.0 * (i % 4) - 90, 36.0 * (i / 4 % 4) - 58, i < 16 ? -40.0 : 50.0};
    many.members.push_back(sphere_region(many.grid, {centre_mm, 30}, ""));
  }
  pipeline.options.regions = std::make_shared<const Regions>(std::move(many));
  measure("with 32 spheres", pipeline, solve);
}

}  // namespace
}  // namespace photopeak

int main(int count, char** words) {
  using namespace photopeak;
  const std::string folder = count > 2 ? words[2] : PHOTOPEAK_TORSO;
  Job job;
  job.scans = {folder + "/scan.h5"};
  job.ct = folder + "/ct.nii.gz";
  job.model.camera_model = CameraModel::geometric;
  job.regions.spheres = {20, -62, 52, 60, 78, 44, -52, 37, 14, 24, 68, 28};
  job.device.kind = count > 1 && words[1] == std::string_view("cuda") ? DeviceKind::cuda : DeviceKind::cpu;
  Devices devices = machine_devices();
  Reconstruction reconstruction(job);
  fmt::print("\n{}\n\n| | ms |\n|---|--:|\n",
             reconstruction.pipeline().device(devices).backend->description());
  measure_planning(reconstruction.inputs().study);
  measure_solving(reconstruction.pipeline(), devices);
}
