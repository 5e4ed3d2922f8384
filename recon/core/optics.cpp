#include <algorithm>
#include <cmath>

#include "recon/core/error.hpp"
#include "recon/core/validate.hpp"

namespace photopeak {

void validate(const Optics& optics) {
  const auto check = [](std::optional<double> value, double least, double most, std::string_view what) {
    if (value && !(*value >= least && *value <= most))
      throw Error("gives {:g} for {}, which must be from {:g} to {:g}", *value, what, least, most);
  };
  check(optics.focal_length_mm, 1, 1e12, "the focal length in mm");
  check(optics.detector_distance_mm, 0, 5000,
        "the distance from the collimator's face to the detector in mm");
  check(optics.opening_deg, 1, 180, "a pinhole's opening in degrees");
  check(optics.intrinsic_fwhm_mm, 0, 50, "the intrinsic FWHM in mm");
  for (const double diameter_mm : optics.diameters_mm)
    check(diameter_mm, 0.001, 50, "a pinhole's diameter in mm");
  for (const auto& place : optics.pinholes_mm) {
    for (const double mm : place) check(mm, -5000, 5000, "a pinhole's place in mm");
  }

  const std::size_t pinholes = std::max<std::size_t>(optics.pinholes_mm.size(), 1);
  if (pinholes > limits::pinholes)
    throw Error("has {} pinholes, where the limit is {}", pinholes, limits::pinholes);
  if (optics.diameters_mm.size() > 1 && optics.diameters_mm.size() != pinholes)
    throw Error("gives {} diameters for {} pinholes", optics.diameters_mm.size(), pinholes);
  const bool of_pinholes = !optics.pinholes_mm.empty() || !optics.diameters_mm.empty() || optics.opening_deg;
  if (optics.kind != CollimatorKind::pinhole && of_pinholes) {
    throw Error("gives the sizes or places of pinholes, and its collimator's kind is {}",
                word_for(optics.kind, collimator_kind_words));
  }
  if (optics.is_parallel() && optics.focal_length_mm)
    throw Error(Message{"gives a focal length, and does not say whether its collimator is a fan or a cone"});
}

}  // namespace photopeak
