#pragma once

#include <optional>
#include <vector>

#include "recon/physics/spect_model.hpp"
#include "recon/physics/taps.hpp"
#include "recon/projectors/parallel/response_stack.hpp"

namespace photopeak {

/// The few distances from the collimator at which the response is applied. A ray sample is shared between
/// the two knots around it, so only those layers need blurring.
struct DepthKnots {
  struct Knot {
    double distance_mm = 0;
    Taps lateral;
    Taps axial;
  };

  std::vector<Knot> knots;             ///< Of a separable response.
  std::optional<ResponseStack> stack;  ///< Of a measured one, whose kernels are the knots.
  /// At the distances `nearest_mm` + i `node_mm`: the nearer knot's number plus the farther one's share.
  std::vector<float> knot_at_node;
  double nearest_mm = 0;
  double node_mm = 1;

  /// As few knots as keep the response within `knot_tolerance` of its peak at every distance in the model.
  static DepthKnots of(const SpectModel& model);
  /// The same for responses that widen from node to node. The nodes are evenly spaced.
  static DepthKnots among(const std::vector<Knot>& nodes, double tolerance);

  [[nodiscard]] int count() const;
  /// How many pixels the widest response spreads to either side.
  [[nodiscard]] int lateral_reach() const;
  [[nodiscard]] int axial_reach() const;
};

inline constexpr double knot_tolerance = 0.008;
/// The tail of a Gaussian that this cuts off holds 0.07% of the counts.
inline constexpr double knot_reach_sigmas = 3.4;

}  // namespace photopeak
