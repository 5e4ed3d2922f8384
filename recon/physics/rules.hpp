#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "recon/physics/host_device.hpp"

namespace photopeak {

/// What a forward projection leaves in each bin. The pointers are to device arrays.
struct BinRule {
  const float* counts = nullptr;  ///< Null stores the projection itself; otherwise the ratio y / (A x + r).
  const float* additive = nullptr;
  /// One slot for each line of the layout. A projector spreads the log-likelihood over them in a fixed way.
  double* log_likelihood = nullptr;
  float least_model = 0;  ///< Keeps the ratio finite where the model has all but vanished.

  /// Unmeasured bins have negative counts.
  [[nodiscard]] PHOTOPEAK_FORMULA static bool informative(float measured, float model) {
    return (measured >= 0) & (model > 0);
  }

  [[nodiscard]] PHOTOPEAK_FORMULA float ratio(float measured, float model) const {
    const float quotient = measured / greater(model, least_model);
    return informative(measured, model) ? quotient : 0.0F;
  }

  /// The Poisson log-likelihood of a bin, less the term that does not depend on the image.
  template <class Real>
  [[nodiscard]] PHOTOPEAK_FORMULA static Real likelihood(float measured, Real model, Real log_model) {
    const Real term = measured * log_model - model;
    return informative(measured, static_cast<float>(model)) ? term : Real{0};
  }
};

/// What a back projection leaves in each voxel. The pointers are to device images.
struct VoxelRule {
  enum class Kind : std::uint8_t { store, multiply, relax };

  Kind kind = Kind::store;
  const float* carried = nullptr;      ///< Back projections made earlier, to which this one is added.
  const float* sensitivity = nullptr;  ///< s = A' 1 for this subset.
  const float* gradient = nullptr;     ///< g, this subset's share of the prior's gradient; null for none.
  const float* greatest_sensitivity = nullptr;  ///< The largest s of any subset; `relax` needs it.
  float step = 1;                               ///< Of `relax`.
  /// h = stiffness + stiffness_per_value x is about x dg/dx. Steps that allow for it are stable at any beta.
  float stiffness = 0;
  float stiffness_per_value = 0;
  /// Floors for a voxel that is not 0, so that a subset without counts cannot switch it off for good.
  float least_factor = 0;
  float least_value = 0;

  /// ML-EM, OSEM and one-step-late MAP: x <- x b / (s + g), with b = A'(y / (A x + r)). Where h > s that
  /// would oscillate, so h - s is added above and below, which moves no fixed point.
  [[nodiscard]] PHOTOPEAK_FORMULA float multiplied(float x, float b, float s, float g) const {
    const float held = greater(s, stiffness + stiffness_per_value * x);
    // A steep prior could take the denominator to 0 or below.
    const float factor = (b + (held - s)) / greater(held + g, 0.25F * held);
    const float next = floored(x, factor);
    return s > 0 ? next : x;
  }

  /// BSREM: x <- x + step x (b - s - g) / (greatest + h). It converges since all subsets share the divisor.
  [[nodiscard]] PHOTOPEAK_FORMULA float relaxed(float x, float b, float s, float g, float greatest) const {
    const float factor = 1 + step * (b - s - g) / (greatest + stiffness + stiffness_per_value * x);
    const float next = floored(x, factor);
    return greatest > 0 ? next : x;
  }

  /// Applies the rule to `count` voxels from index `first`, whose back projections are in `gathered`.
  PHOTOPEAK_FORMULA void apply(const float* __restrict gathered, float* __restrict image, std::size_t first,
                               int count) const {
    const VoxelRule rule = *this;  // A copy cannot alias the image, so the loops vectorise.
    float* x = image + first;
    const auto g = [&](int i) { return rule.gradient != nullptr ? rule.gradient[first + i] : 0.0F; };
    if (kind == Kind::store) {
      for (int i = 0; i < count; ++i) x[i] = gathered[i];
    } else if (kind == Kind::multiply) {
      for (int i = 0; i < count; ++i)
        x[i] = rule.multiplied(x[i], gathered[i], rule.sensitivity[first + i], g(i));
    } else {
      for (int i = 0; i < count; ++i) {
        x[i] = rule.relaxed(x[i], gathered[i], rule.sensitivity[first + i], g(i),
                            rule.greatest_sensitivity[first + i]);
      }
    }
  }

 private:
  [[nodiscard]] PHOTOPEAK_FORMULA float floored(float x, float factor) const {
    const float next = greater(x * greater(factor, least_factor), least_value);
    return x > 0 ? next : 0.0F;
  }
};

}  // namespace photopeak
