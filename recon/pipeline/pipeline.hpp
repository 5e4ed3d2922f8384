#pragma once

#include <memory>
#include <optional>
#include <stop_token>

#include "recon/pipeline/motion.hpp"
#include "recon/pipeline/solve.hpp"

namespace photopeak {

/// A finished image, with all that is said about it.
struct Result {
  Image image;
  std::optional<Image> iterations;  ///< If they are kept: a frame for each, finished as the image is.
  std::optional<Image> deviation;   ///< Of each voxel, in the same units, if the counts were resampled.
  Units units;
  std::optional<PostFilter> filter;
  Schedule schedule;  ///< As it was run.
  History history;
  std::vector<HeldOutScore> held_out;  ///< What the automatic settings were chosen on.
  std::optional<Fit> fit;
  std::vector<std::optional<double>> modelled_over_measured;  ///< As in `Plan`.
  Shifts shifts;
  CtShift ct_shift;  ///< As it was applied.
  std::optional<RegionResults> regions;
  std::string method;
  std::string device;
  Findings findings;
};

/// What a caller may lend to `Pipeline::solve`. None of it changes the image.
struct SolveHooks {
  Observer observer;
  /// Hears of each device that the run starts on: a second, if the first had too little memory.
  DeviceWork starting;
  /// Hears how far the camera's response has got, if it has to be worked out.
  std::function<void(double share)> response_progress;
  /// Keeps the tables and sensitivities on the device for the next run. Without it they are freed.
  SetUpStage* set_up = nullptr;
};

/// From a study to its image. Asking for a stage runs those before it, unless their options are unchanged:
///
///     study -> planned study -> motion -> simulated scatter -> solution -> result
///
/// A stage that throws leaves the earlier ones in place. Stages are immutable and a copy shares them, so a
/// copy is cheap, and is the way to hand them to another thread or to try other options.
class Pipeline {
 public:
  /// Either may be changed between calls.
  std::shared_ptr<const Study> study;
  Options options;

  Pipeline() = default;
  explicit Pipeline(Study given, Options chosen = {})
      : study(std::make_shared<const Study>(std::move(given))), options(std::move(chosen)) {}

  const std::shared_ptr<const PlannedStudy>& planned(const std::stop_token& stop = {});
  /// All that is known before solving. It throws now what would stop the run later, such as a missing dose.
  Findings findings(const std::stop_token& stop = {});
  /// What the result will be in.
  Units units();
  /// The device that `solve` would try first.
  Device device(Devices& devices);
  const MotionCorrection& motion(Devices& devices, const std::stop_token& stop = {});
  /// The study as it is solved: with its motion corrected, and its scatter simulated.
  std::shared_ptr<const PlannedStudy> modelled(Devices& devices, const std::stop_token& stop = {},
                                               const SolveHooks& hooks = {});
  /// The simulated counts [view][row][column] that the first photopeak's projector leaves out, for any image
  /// in counts on the modelled grid.
  std::vector<float> scatter_of(const Image& counts, Devices& devices, const std::stop_token& stop = {});
  void solve(Devices& devices, const SolveHooks& hooks = {}, const std::stop_token& stop = {});

  /// After `solve`.
  const Result& result();
  /// After `solve`: the counts [view][row][column] that the first frame's image would give in the first
  /// photopeak, scatter included.
  std::vector<float> modelled_counts(Devices& devices, const std::stop_token& stop = {});
  /// An image from `Progress`, filtered and in units as the result will be.
  Image finish(Image counts, int first_frame = 0);

 private:
  template <class T>
  using Shared = std::shared_ptr<const T>;
  /// The kind of device counts only where it looks for the motion.
  using MotionStage = Stage<const MotionCorrection, Shared<PlannedStudy>, MotionChoice, DeviceKind>;

  const Plan& plan() { return planned()->plan; }
  double voxel_views();
  MotionStage::Key motion_arguments();
  Shared<PlannedStudy> modelled_on(Backend& backend, const Shared<PlannedStudy>& corrected,
                                   const SolveHooks& hooks, const std::stop_token& stop);
  SolveOptions solve_options();
  const Shared<Solution>& solution();

  Stage<const PlannedStudy, Shared<Study>, HeadRow, PlanOptions, Check> planned_;
  MotionStage motion_;
  /// By the seed, and the device's description.
  Stage<const PlannedStudy, Shared<PlannedStudy>, int, std::string> scatter_;
  Stage<const Image, Shared<Image>, Shared<PlannedStudy>, Units> initial_;
  Stage<const Solution, MotionStage::Key, SolveOptions> solution_;
  Stage<const Result, Shared<Solution>, std::optional<PostFilter>, Units, Findings> result_;
};

}  // namespace photopeak
