#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "recon/camera/camera.hpp"
#include "recon/core/response.hpp"
#include "recon/core/scan.hpp"

namespace photopeak {

/// A parallel-hole collimator of lead, and the detector behind it.
struct Collimator {
  std::string name;
  Camera head;

  [[nodiscard]] GaussianResponse response(double energy_kev) const;
};

std::vector<Collimator> collimators();

/// The catalogue's entry for what a header says, if there is exactly that one.
std::optional<Collimator> match_collimator(const Acquisition& acquisition);

/// The catalogue's entry from the header's maker with about these holes. A Siemens header gives the holes'
/// sizes, but neither their septa nor always a name.
std::optional<Collimator> match_holes(const Acquisition& acquisition, const CollimatorSizes& sizes);

/// From what a user typed: a catalogue name, a SIMIND code, the maker's own name for one of the collimators
/// of `camera`, or "HOLE_MM,LENGTH_MM[,INTRINSIC_FWHM_MM[,SEPTA_MM]]".
Collimator parse_collimator(std::string_view text, Acquisition camera);

}  // namespace photopeak
