#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "recon/core/words.hpp"

namespace photopeak {

/// A fan converges along the detector's columns, and a cone along its rows too.
enum class CollimatorKind : std::uint8_t { parallel, fan, cone, pinhole };

inline constexpr auto collimator_kind_words =
    std::to_array<Word<CollimatorKind>>({{"parallel", CollimatorKind::parallel},
                                         {"fan", CollimatorKind::fan},
                                         {"cone", CollimatorKind::cone},
                                         {"pinhole", CollimatorKind::pinhole}});

/// Where a collimator's holes point. What a header leaves out is empty.
struct Optics {
  CollimatorKind kind = CollimatorKind::parallel;
  /// How far in front of the face's middle the holes', or the pinholes', axes meet.
  std::optional<double> focal_length_mm;
  /// From the face back to the plane in which photons are detected.
  std::optional<double> detector_distance_mm;

  // Of pinholes alone.

  /// Their places on the face, along the columns and the rows. Without any there is one, in the middle.
  std::vector<std::array<double, 2>> pinholes_mm;
  std::vector<double> diameters_mm;   ///< Effective; one for all, or one for each.
  std::optional<double> opening_deg;  ///< The full angle of the cone that each sees.
  std::optional<double> intrinsic_fwhm_mm;

  [[nodiscard]] bool is_parallel() const { return kind == CollimatorKind::parallel; }

  bool operator==(const Optics&) const = default;
};

}  // namespace photopeak
