#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "recon/core/words.hpp"
#include "recon/prepare/plan.hpp"

namespace photopeak {

/// A camera's sensitivity in air, and what it holds for.
struct Calibration {
  double cps_per_mbq = 0;
  std::string nuclide;
  EnergyWindow window;
  std::string collimator;
  std::string camera;
  /// The model that it was made with, and so holds for.
  ScatterChoice scatter = ScatterChoice::none;
  CameraModel camera_model = CameraModel::geometric;

  std::optional<double> cps_per_mbq_sd;
  std::optional<double> dead_time_us;
  std::optional<double> dead_time_sd_us;
  std::vector<double> dead_time_windows_kev;  ///< As `window_limits_kev` gives them; empty if unknown.
};

inline constexpr auto scatter_words =
    std::to_array<Word<ScatterChoice>>({{"auto", ScatterChoice::automatic},
                                        {"simulated", ScatterChoice::simulated},
                                        {"windows", ScatterChoice::windows},
                                        {"none", ScatterChoice::none}});
inline constexpr auto camera_model_words =
    std::to_array<Word<CameraModel>>({{"full", CameraModel::full}, {"geometric", CameraModel::geometric}});

enum class Unit : std::uint8_t { counts, bq_per_ml, suv };
enum class DecayTo : std::uint8_t { scan, injection };

struct UnitOptions {
  std::optional<Unit> unit;           ///< By default Bq/mL if the sensitivity is known, and otherwise counts.
  std::optional<double> cps_per_mbq;  ///< In place of a calibration.
  DecayTo decay_to = DecayTo::scan;
  std::optional<double> dose_mbq;
  std::optional<double> weight_kg;

  bool operator==(const UnitOptions&) const = default;
};

/// What an image's values are multiplied by, and what they then mean.
struct Units {
  Unit unit = Unit::counts;
  std::string name = "counts";  ///< "counts", "Bq/mL" or "SUV"; empty for a transmission scan.
  double factor = 1;
  /// For an image of each gate: the gates' mean time over its own, so that all are on one scale. Or empty.
  std::vector<double> gate_factors;
  bool at_injection = false;
  /// As given, or else from the header. Those that the units need are known and plausible.
  std::optional<double> dose_mbq;
  std::optional<double> weight_kg;
  std::optional<double> hours_after_injection;

  [[nodiscard]] double factor_of(int frame) const {
    return factor * (gate_factors.empty() ? 1 : gate_factors[frame]);
  }
  /// From counts to these units. The image may hold only some of the frames.
  void convert(Image& image, int first_frame = 0) const;

  bool operator==(const Units&) const = default;
};

/// Throws unless the calibration is for the plan's nuclide, window and collimator.
void check_same_set_up(const Study& study, const Plan& plan, const Calibration& calibration,
                       Findings& findings);

/// The options with the calibration's model where they leave it open. Throws if they ask for another.
PlanOptions following(PlanOptions options, const std::optional<Calibration>& calibration);

/// Throws, naming the option that supplies it, if anything that the units depend on is missing or mismatched.
Units choose_units(const Study& study, const Plan& plan, const UnitOptions& options,
                   const std::optional<Calibration>& calibration, Findings& findings);

/// Throws unless the plan's image is proportional to activity, with a known time.
void check_quantitative(const Study& study, const Plan& plan);

/// The same without asking for attenuation correction, which a source in air does not need.
void check_timed(const Study& study, const Plan& plan);

/// From a phantom's image in counts, and its activity when the first view began.
Calibration calibrate(const Study& study, const Plan& plan, const Image& counts, double activity_mbq);

}  // namespace photopeak
