#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <variant>

#include "recon/algorithms/method.hpp"
#include "recon/algorithms/regions/region.hpp"
#include "recon/core/shift.hpp"
#include "recon/core/words.hpp"
#include "recon/imaging/filter_spec.hpp"
#include "recon/physics/ramp.hpp"
#include "recon/prepare/quantify.hpp"

namespace photopeak {

enum class Algorithm : std::uint8_t { osem, mlem, bsrem, osl, kem, fbp };

/// How the image is found from the model and the counts. What is left unset gets a default that suits them.
struct MethodOptions {
  Algorithm algorithm = Algorithm::osem;
  std::optional<int> iterations;
  bool auto_iterations = false;  ///< Whether held-out counts choose them, if they are unset.
  std::optional<int> subsets;
  std::optional<double> stop_change;
  bool keep_iterations = false;

  Prior::Kind prior = Prior::Kind::relative_difference;
  std::optional<double> beta;
  bool auto_beta = false;  ///< Whether held-out counts choose it, if it is unset.
  std::optional<double> gamma;
  std::optional<double> delta;
  std::optional<bool> guided;  ///< Whether the CT says which neighbours belong together.
  std::optional<int> neighbours;

  Ramp::Window fbp_window = Ramp::Window::hann;
  std::optional<double> cutoff_per_cm;
  std::optional<double> order;

  std::optional<int> replicates;  ///< Of the bootstrap, which gives each voxel's standard deviation.
  int seed = 1;

  [[nodiscard]] bool iterates() const { return algorithm != Algorithm::fbp; }
  [[nodiscard]] bool has_prior() const {
    return algorithm == Algorithm::bsrem || algorithm == Algorithm::osl;
  }
  [[nodiscard]] bool is_guided() const { return guided.value_or(algorithm == Algorithm::kem); }

  bool operator==(const MethodOptions&) const = default;
};

enum class DeviceKind : std::uint8_t { automatic, cpu, cuda, reference };

struct DeviceOptions {
  DeviceKind kind = DeviceKind::automatic;
  int threads = 0;                  ///< 0 for every core.
  std::optional<double> memory_gb;  ///< The most to take on the device; by default what is free.

  [[nodiscard]] bool may_use_gpu() const { return kind == DeviceKind::automatic || kind == DeviceKind::cuda; }

  bool operator==(const DeviceOptions&) const = default;
};

/// Which of a file's rows is nearest the patient's head.
enum class HeadRow : std::uint8_t { automatic, first, last };

/// Leaves a choice to the pipeline.
struct Automatic {
  bool operator==(const Automatic&) const = default;
};

/// No correction, shifts that are found from the counts, or shifts that are known.
using MotionChoice = std::variant<std::monostate, Automatic, Shifts>;

/// No filter, the one that suits the units, or a given one.
using FilterChoice = std::variant<std::monostate, Automatic, PostFilter>;

/// Everything that decides the image of a study, in the order of the stages that read it.
struct Options {
  HeadRow head_row = HeadRow::automatic;
  PlanOptions model;
  MotionChoice motion;
  /// Puts the CT here and leaves the rest of the plan as it is, which is quick enough to follow a drag. To
  /// have the model checked with the CT there, give the shift in `model`.
  std::optional<CtShift> dragged_ct;

  MethodOptions method;
  /// Where the iterations start: on any grid, in the result's units. By default a uniform image.
  std::shared_ptr<const Image> initial;
  std::shared_ptr<const Regions> regions;  ///< To measure, on the plan's written grid; or null.
  bool partial_volume = false;             ///< Whether to correct the regions' totals for the blur.
  DeviceOptions device;
  std::filesystem::path response_cache;  ///< The folder that keeps cameras' responses; empty for none.

  FilterChoice filter = Automatic{};
  UnitOptions units;
  std::optional<Calibration> calibration;
  std::optional<Unit> defaults_for;  ///< Whose default iterations and filter to take; by default the image's.

  Findings
      findings;  ///< What reading the files behind these options turned up, to be reported with the rest.
};

inline constexpr auto algorithm_words = std::to_array<Word<Algorithm>>({{"osem", Algorithm::osem},
                                                                        {"mlem", Algorithm::mlem},
                                                                        {"bsrem", Algorithm::bsrem},
                                                                        {"osl", Algorithm::osl},
                                                                        {"kem", Algorithm::kem},
                                                                        {"fbp", Algorithm::fbp}});
inline constexpr auto prior_words =
    std::to_array<Word<Prior::Kind>>({{"rdp", Prior::Kind::relative_difference},
                                      {"quadratic", Prior::Kind::quadratic},
                                      {"logcosh", Prior::Kind::log_cosh}});
inline constexpr auto window_words = std::to_array<Word<Ramp::Window>>(
    {{"hann", Ramp::Window::hann}, {"ramp", Ramp::Window::none}, {"butterworth", Ramp::Window::butterworth}});
inline constexpr auto device_words = std::to_array<Word<DeviceKind>>({{"auto", DeviceKind::automatic},
                                                                      {"cpu", DeviceKind::cpu},
                                                                      {"cuda", DeviceKind::cuda},
                                                                      {"reference", DeviceKind::reference}});
inline constexpr auto head_row_words = std::to_array<Word<HeadRow>>(
    {{"auto", HeadRow::automatic}, {"first", HeadRow::first}, {"last", HeadRow::last}});

}  // namespace photopeak
