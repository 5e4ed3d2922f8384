#include "recon/physics/beams.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "recon/core/error.hpp"
#include "recon/core/vec3.hpp"

namespace photopeak {
namespace {

Beam converging_beam(const Optics& optics) {
  if (!optics.focal_length_mm) {
    throw Error(Message{fmt::format("a {} beam needs its focal length, which the scan does not give; add ",
                                    word_for(optics.kind, collimator_kind_words)),
                        Option::focal_length, " MM"});
  }
  Beam beam{.columns =
                Convergence::towards(0, *optics.focal_length_mm, optics.detector_distance_mm.value_or(0))};
  if (optics.kind == CollimatorKind::cone) beam.rows = beam.columns;
  beam.gain = 1 / beam.sensitivity(reference_mm(optics));
  return beam;
}

std::vector<Beam> pinhole_beams(const Optics& optics) {
  if (optics.diameters_mm.empty() || !(optics.detector_distance_mm > 0)) {
    throw Error(Message{"a pinhole needs its diameter and its distance from the detector; add ",
                        Option::pinhole_diameter, " MM and ", Option::detector_distance, " MM"});
  }
  std::vector<std::array<double, 2>> places = optics.pinholes_mm;
  if (places.empty()) places.push_back({0, 0});
  std::vector<Beam> beams;
  double total = 0;
  for (const auto& [lateral_mm, axial_mm] : places) {
    Beam beam{.columns = Convergence::towards(lateral_mm, 0, *optics.detector_distance_mm),
              .rows = Convergence::towards(axial_mm, 0, *optics.detector_distance_mm),
              .diameter_mm = optics.diameters_mm[beams.size() % optics.diameters_mm.size()],
              .edge_cosine = std::cos(optics.opening_deg.value_or(180) * std::numbers::pi / 360)};
    if (const std::optional<double> focus_mm = optics.focal_length_mm)
      beam.axis =
          moved({}, 1 / std::hypot(lateral_mm, axial_mm, *focus_mm), {-lateral_mm, -axial_mm, *focus_mm});
    beam.gain = beam.diameter_mm * beam.diameter_mm;
    total += beam.sensitivity(reference_mm(optics));
    beams.push_back(beam);
  }
  for (Beam& beam : beams) beam.gain /= total;
  return beams;
}

}  // namespace

bool Beam::passes(double lateral_mm, double axial_mm) const {
  const Vec3 ray{columns.slope(lateral_mm), rows.slope(axial_mm), 1};
  return dot(ray, axis) >= edge_cosine * std::sqrt(dot(ray, ray));
}

double Beam::shadow_mm(double depth_mm) const {
  return diameter_mm / std::sqrt(axis[2]) * (1 - 1 / columns.scale(depth_mm));
}

double reference_mm(const Optics& optics) {
  constexpr double usual_mm = 100;
  if (optics.kind == CollimatorKind::pinhole || !optics.focal_length_mm) return usual_mm;
  return std::min(usual_mm, *optics.focal_length_mm / 2);
}

double resolution_sigma_mm(const Beam& beam, const GaussianResponse& response, double depth_mm) {
  const double scale = std::abs(beam.columns.scale(depth_mm));
  if (beam.is_pinhole()) return scale * std::hypot(beam.shadow_mm(depth_mm) / 4, response.sigma_mm(0));
  return std::hypot((response.sigma0_mm + response.slope * depth_mm) * beam.columns.scale(0),
                    scale * response.intrinsic_sigma_mm);
}

std::vector<Beam> beams_of(const Optics& optics) {
  if (optics.is_parallel()) return {Beam{}};
  return optics.kind == CollimatorKind::pinhole ? pinhole_beams(optics)
                                                : std::vector{converging_beam(optics)};
}

}  // namespace photopeak
