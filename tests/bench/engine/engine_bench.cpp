// One OSEM iteration on studies of many shapes, beside the time that its bytes take at the device's measured
// copy bandwidth.
//
//   engine_bench cpu|cuda|THREADS [NAME...]     only the studies whose names hold one of the NAMEs
//   engine_bench cores                          all cores against one, beside what the machine allows

#include <fmt/core.h>
#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <numeric>
#include <thread>

#include "gpu/backend.hpp"
#include "recon/algorithms/solver.hpp"
#include "recon/core/stopwatch.hpp"
#include "recon/cpu/backend.hpp"
#include "recon/phantoms/phantom.hpp"

namespace photopeak {
namespace {

struct Study {
  std::string_view name;
  int size = 128;
  int slices = 128;
  int views = 120;
  int subsets = 8;
  bool contoured = false;
  bool transmission = false;
  float air_mu_per_cm = 0;
  int kernel_side = 0;  ///< Of a measured response; 0 for the Gaussian.
  std::size_t memory_bytes = 0;
  bool only_by_name = false;
  Optics optics;
  Detector detector;  ///< By default a pixel for each voxel.
  double voxel_mm = 4.42 * 128 / size;
  double slice_mm = voxel_mm;
  double radius_mm = 250;
  bool swivelling = false;
};

const std::vector<Study> studies{
    {.name = "standard"},
    {.name = "mu over the whole grid", .air_mu_per_cm = 0.001F},
    {.name = "1 subset", .subsets = 1},
    {.name = "30 subsets", .subsets = 30},
    {.name = "64^3 x 60", .size = 64, .slices = 64, .views = 60},
    {.name = "128^2 x 86, contoured", .slices = 86, .contoured = true},
    {.name = "127^2 x 101 x 97", .size = 127, .slices = 101, .views = 97},
    {.name = "one 128^2 slice", .slices = 1},
    {.name = "transmission, 640^2 x 2 x 181", .size = 640, .slices = 2, .views = 181, .transmission = true},
    {.name = "127 x 127 kernels", .kernel_side = 127},
    {.name = "256^3 x 120", .size = 256, .slices = 256},
    {.name = "256^3 x 120 in 2 GB", .size = 256, .slices = 256, .memory_bytes = 2'000'000'000},
    {.name = "512^3 x 240", .size = 512, .slices = 512, .views = 240, .only_by_name = true},
    {.name = "a fan",
     .optics = {CollimatorKind::fan, 750, 35},
     .detector = {128, 128, 4.42, 4.42},
     .voxel_mm = 2.82,
     .slice_mm = 4.42},
    {.name = "a cone",
     .optics = {CollimatorKind::cone, 750, 35},
     .detector = {128, 128, 4.42, 4.42},
     .voxel_mm = 2.82},
    {.name = "voxels of 2.9 mm",
     .size = 196,
     .slices = 196,
     .detector = {128, 128, 4.42, 4.42},
     .voxel_mm = 2.9},
    {.name = "voxels of 6 mm", .size = 95, .slices = 95, .detector = {128, 128, 4.42, 4.42}, .voxel_mm = 6},
    {.name = "swivelling heads",
     .views = 1440,
     .detector = {16, 128, 2.46, 2.46},
     .voxel_mm = 2.46,
     .swivelling = true},
    {.name = "a pinhole, as the Spark's",
     .size = 92,
     .slices = 120,
     .views = 91,
     .subsets = 7,
     .air_mu_per_cm = 0.0002F,
     .optics = {.kind = CollimatorKind::pinhole,
                .detector_distance_mm = 27.9,
                .diameters_mm = {1},
                .opening_deg = 90},
     .detector = {104, 104, 1, 1},
     .voxel_mm = 0.5,
     .radius_mm = 28.05},
};

/// Twelve Gaussians with a wide skirt.
MeasuredResponse measured_response(int side, double pixel_mm) {
  MeasuredResponse response{
      .columns = side, .rows = side, .column_spacing_mm = pixel_mm, .row_spacing_mm = pixel_mm};
  for (int knot = 0; knot < 12; ++knot) {
    const double sigma_mm = 1.6 + 0.0207 * response.distances_mm.emplace_back(48.0 * knot);
    for (int row = -side / 2; row <= side / 2; ++row) {
      for (int column = -side / 2; column <= side / 2; ++column) {
        const double mm = pixel_mm * std::hypot(row, column);
        response.kernels.push_back(std::exp(-mm * mm / (2 * sigma_mm * sigma_mm)) +
                                   1e-3 * std::exp(-mm / 80));
      }
    }
  }
  return response;
}

SpectModel geometry_of(const Study& study) {
  const double mm = study.voxel_mm;
  SpectModel model{
      .detector = study.detector.columns > 0 ? study.detector : Detector{study.size, study.slices, mm, mm},
      .grid = Grid::centred({study.size, study.size, study.slices}, {mm, mm, study.slice_mm}),
      .optics = study.optics};
  const Detector& detector = model.detector;
  for (int view = 0; view < study.views; ++view) {
    const double turns = (study.transmission ? 0.5 : 1.0) * view / study.views;
    const double closer_mm = study.contoured ? 70 * std::pow(std::cos(2 * std::numbers::pi * turns), 2) : 0;
    const double swept = study.swivelling ? study.size * (view % 15 - 7) / 15.0 : 0;
    model.views.push_back(
        {.angle_deg = 360 * turns,
         .radius_mm = study.radius_mm - closer_mm,
         .axis_column = (detector.columns - 1) / 2.0 + swept,
         .first_slice_row =
             (detector.rows - 1 - (study.slices - 1) * (study.slice_mm / detector.row_spacing_mm)) / 2});
  }
  return model;
}

Problem torso_problem(Backend& backend, const Study& study) {
  SpectModel model = geometry_of(study);
  PhantomImages torso = paint(find_phantom("torso"), model.grid);
  if (!study.transmission) {
    model.response = GaussianResponse{1.6, 0.0207};
    if (study.kernel_side > 0) model.response = measured_response(study.kernel_side, study.voxel_mm);
    if (study.optics.kind == CollimatorKind::pinhole)
      model.response = GaussianResponse{.intrinsic_sigma_mm = 0.36};
    model.mu_per_cm = std::move(torso.density.values);
    for (float& mu : model.mu_per_cm) mu = 0.154F * mu + study.air_mu_per_cm;
  }
  Measurement measurement{project(backend, model, torso.activity.values)};
  constexpr float scatter = 0.5F;
  for (float& count : measurement.counts) count += scatter;
  measurement.additive.assign(measurement.counts.size(), scatter);
  Problem problem;
  problem.models.emplace_back(std::move(model));
  problem.measurements.push_back(std::move(measurement));
  return problem;
}

/// The median of at least 3 runs, and of as many as fit in a second.
double median_seconds(const auto& run) {
  std::vector<double> seconds;
  for (const Stopwatch all; seconds.size() < 3 || (seconds.size() < 50 && all.seconds() < 1);) {
    const Stopwatch one;
    run();
    seconds.push_back(one.seconds());
  }
  std::ranges::sort(seconds);
  return seconds[seconds.size() / 2];
}

/// Counting both the bytes read and those written.
double copy_bytes_per_second(Backend& backend) {
  const Layout layout = Layout::of_projections(1024, 64, 2048, backend.lanes());
  Buffer<float> from = backend.zeros<float>(layout.size());
  Buffer<float> to = backend.zeros<float>(layout.size());
  backend.run(op::Mark{.out = from.data(), .in = to.data(), .elsewhere = 1}, layout);
  return 2.0 * from.bytes() / median_seconds([&] {
           backend.run(op::Combine{.out = to.data(), .u = from.data()}, layout);
           backend.finish();
         });
}

/// A narrow head counts only for the share of the voxels that it sees.
double voxel_views(const Study& study) {
  return 1.0 * (study.swivelling ? study.detector.columns : study.size) * study.size * study.slices *
         study.views;
}

/// The cylinder's tables twice, its sensitivities once, and the counts and scatter once.
double floor_bytes(const Study& study) {
  const double cylinder = std::numbers::pi / 4 * study.size * study.size * study.slices;
  return (study.transmission ? 0 : 2 * 2 * std::numbers::pi / 4 * voxel_views(study)) +
         cylinder * 4 * study.subsets +
         2 * 4.0 * static_cast<double>(geometry_of(study).detector.pixels()) * study.views;
}

std::shared_ptr<Backend> backend_named(const std::string& name) {
  return name == "cuda" ? gpu::make_backend() : cpu::make_backend(name == "cpu" ? 0 : std::stoi(name));
}

struct Row {
  const Study* study;
  double set_up_seconds;
  double seconds;
  std::size_t bytes;
};

Row measure(const std::string& device, const Study& study) {
  const Problem problem = torso_problem(*backend_named(device), study);
  const auto backend = backend_named(device);
  const SolverSettings settings{.subsets = study.subsets, .memory_bytes = study.memory_bytes};
  if (device == "cuda")
    Solver(*backend, problem, settings).iterate();  // Loads the kernels and fills the pool.
  const Stopwatch set_up;
  Solver solver(*backend, problem, settings);
  const double set_up_seconds = set_up.seconds();
  return {&study, set_up_seconds, median_seconds([&] { solver.iterate(); }), backend->peak_bytes()};
}

void run(const std::string& device, const std::vector<std::string>& names) {
  std::vector<Row> rows{measure(device, studies.front())};
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  for (const Study& study : std::span(studies).subspan(1)) {
    const bool named = std::ranges::any_of(
        names, [&](const std::string& name) { return study.name.find(name) != std::string::npos; });
    if (names.empty() ? !study.only_by_name || device == "cuda" : named)
      rows.push_back(measure(device, study));
  }

  const auto backend = backend_named(device);
  const double bandwidth = copy_bytes_per_second(*backend);
  fmt::print("\n{}: copies {:.0f} GB/s; {} MB resident after the standard study\n\n", backend->description(),
             bandwidth / 1e9, usage.ru_maxrss * 1024 / 1'000'000);
  fmt::print(
      "| study | set-up, ms | iteration, ms | floor, ms | over floor | per voxel and view | device MB |\n"
      "|---|--:|--:|--:|--:|--:|--:|\n");
  const double standard = rows.front().seconds / voxel_views(studies.front());
  for (const auto& [study, set_up_seconds, seconds, bytes] : rows) {
    const double floor_seconds = floor_bytes(*study) / bandwidth;
    fmt::print("| {} | {:.4g} | {:.4g} | {:.3g} | {:.1f} | {:.2f} | {} |\n", study->name,
               1e3 * set_up_seconds, 1e3 * seconds, 1e3 * floor_seconds, seconds / floor_seconds,
               seconds / voxel_views(*study) / standard, bytes / 1'000'000);
  }
}

/// Keeps a core's multipliers full and touches no memory, so only cores that are shared can slow it.
double products_per_second(int threads) {
  constexpr int values = 48;
  constexpr int turns = 20'000'000;
  const auto multiply = [] {
    const volatile float one = 1;
    const float factor = one;
    std::array<float, values> products{};
    std::iota(products.begin(), products.end(), factor);
    for (int turn = 0; turn < turns; ++turn) {
#pragma GCC unroll values
      for (float& product : products) product *= factor;
    }
    [[maybe_unused]] const volatile float used = std::accumulate(products.begin(), products.end(), 0.0F);
  };
  return 1.0 * threads * values * turns / median_seconds([&] {
           std::vector<std::jthread> workers(threads);
           for (std::jthread& worker : workers) worker = std::jthread(multiply);
         });
}

void compare_cores() {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof(allowed), &allowed);
  const int cores = CPU_COUNT(&allowed);
  const double one_seconds = measure("1", studies.front()).seconds;
  const double all_seconds = measure("cpu", studies.front()).seconds;
  fmt::print("\nAn iteration of the standard study takes {:.3g} ms on one core and {:.3g} ms on {}.\n\n",
             1e3 * one_seconds, 1e3 * all_seconds, cores);
  fmt::print("| | iteration | arithmetic alone | copying alone |\n|---|--:|--:|--:|\n");
  fmt::print("| times as fast as one core | {:.1f} | {:.1f} | {:.1f} |\n", one_seconds / all_seconds,
             products_per_second(cores) / products_per_second(1),
             copy_bytes_per_second(*backend_named("cpu")) / copy_bytes_per_second(*backend_named("1")));
}

}  // namespace
}  // namespace photopeak

int main(int argc, char** argv) {
  try {
    const std::string device = argc > 1 ? argv[1] : "cpu";
    device == "cores" ? photopeak::compare_cores()
                      : photopeak::run(device, {argv + std::min(argc, 2), argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "engine_bench: %s\n", error.what());
    return 1;
  }
}
