#include "recon/camera/collimator_transport.hpp"

#include <cmath>
#include <numbers>

#include "recon/camera/septa.hpp"
#include "recon/core/error.hpp"

namespace photopeak {
namespace {

constexpr int direct_rays = 8192;
constexpr int scattered_rays = 4096;
/// Rays are given up after so many mean free paths, when what is left is a thousandth of what the holes pass.
constexpr double deepest = 15;

/// Directions towards the crystal, with as many in each doubling of the angle once it is wider than the
/// holes. They take 1 - cos(theta) = v with a density of 1 / (v + v0).
class AxialDirections {
 public:
  explicit AxialDirections(const Camera& camera)
      : knee_(std::pow(camera.hole_mm / camera.length_mm, 2) / 8), log_range_(std::log1p(widest / knee_)) {}

  [[nodiscard]] Direction draw(double polar, double around) const {
    const double versine = knee_ * (std::exp(polar * log_range_) - 1);
    const auto sine = static_cast<float>(std::sqrt(versine * (2 - versine)));
    const auto azimuth = static_cast<float>(2 * std::numbers::pi * around);
    return {sine * std::cos(azimuth), sine * std::sin(azimuth), static_cast<float>(1 - versine)};
  }

  [[nodiscard]] double chance_per_sr(const Direction& direction) const {
    if (direction.z < 0.999 * (1 - widest)) return 0;
    const double versine = (direction.x * direction.x + direction.y * direction.y) / (1 + direction.z);
    return 1 / (2 * std::numbers::pi * log_range_ * (versine + knee_));
  }

 private:
  static constexpr double widest = 0.95;  // 87 degrees

  double knee_;
  double log_range_;
};

/// The number's digits in a base, mirrored about the point. With a prime base for each dimension, such points
/// fill space more evenly than random ones (Halton 1960).
template <unsigned Base>
double radical_inverse(unsigned number) {
  double sum = 0;
  for (double unit = 1.0 / Base; number > 0; number /= Base, unit *= 1.0 / Base)
    sum += unit * (number % Base);
  return sum;
}

double half_angle_sine(const Direction& a, const Direction& b) {
  const Direction chord{a.x - b.x, a.y - b.y, a.z - b.z};
  return lesser(std::sqrt(chord.x * chord.x + chord.y * chord.y + chord.z * chord.z) / 2, 1.0F);
}

class CollimatorTransport {
 public:
  explicit CollimatorTransport(const Camera& camera) : septa_(camera), axial_(camera) {}

  /// The chance of passing without a collision is known exactly for each ray.
  void send_direct(double kev, int number) {
    const Photon photon = emit(kev, number, direct_rays);
    const double per_mm = lead_.attenuation_per_mm(kev);
    const Passage passage = septa_.follow(photon.place_mm, photon.direction, deepest / per_mm);
    source_.collimator_route = passage.lead_mm > 1e-9 ? Route::penetration : Route::geometric;
    source_.in_core = !passage.changes_hole;
    emerge(photon, passage, per_mm);
  }

  /// Few scattered photons find their own way down a hole, so each collision also aims one along the axis.
  /// The two ways of drawing a direction share its weight by the balance heuristic (Veach and Guibas 1995).
  void send_scattered(double kev, int number) {
    Photon photon = emit(kev, number, scattered_rays);
    source_.collimator_route = Route::collimator_scatter;
    Random random = Random(1).branch(number);
    if (!force_collision(photon, random)) return;
    do {
      aim_along_axis(photon, random);
    } while (scatter_onwards(photon, random));
  }

  std::vector<Emerging> emerging;

 private:
  Photon emit(double kev, int number, int rays) {
    // The pattern of holes repeats six times in a turn, so one sixth is enough.
    const Direction direction = axial_.draw(radical_inverse<2>(number), radical_inverse<7>(number) / 6);
    entry_mm_ = septa_.on_face(radical_inverse<3>(number), radical_inverse<5>(number));
    source_ = {.slope = {direction.x / direction.z, direction.y / direction.z}};
    return {entry_mm_, direction, kev, 1 / (4 * std::numbers::pi * axial_.chance_per_sr(direction) * rays)};
  }

  void emerge(Photon photon, const Passage& passage, double per_mm) {
    if (!passage.leaves || photon.direction.z <= 0) return;
    photon.fly(passage.length_mm);
    photon.place_mm = {photon.place_mm[0] - entry_mm_[0], photon.place_mm[1] - entry_mm_[1], 0};
    photon.weight *= std::exp(-per_mm * passage.lead_mm);
    emerging.push_back({photon, source_});
  }

  /// Moves the photon to a collision. Deep ones are rare but the likeliest to be seen, so half of them are
  /// spread evenly over the ray's lead.
  bool force_collision(Photon& photon, Random& random) {
    const double per_mm = lead_.attenuation_per_mm(photon.kev);
    const double paths = per_mm * septa_.follow(photon.place_mm, photon.direction, deepest / per_mm).lead_mm;
    if (paths < 1e-6) return false;
    const double collides = 1 - std::exp(-paths);
    const double depth =
        random.uniform() < 0.5 ? paths * random.uniform() : -std::log(1 - collides * random.uniform());
    const double density = std::exp(-depth);
    photon.weight *= density / (0.5 / paths + 0.5 * density / collides);
    photon.fly(septa_.follow(photon.place_mm, photon.direction, depth / per_mm).length_mm);
    return true;
  }

  void aim_along_axis(const Photon& photon, Random& random) {
    const double polar = random.uniform();
    const Direction direction = axial_.draw(polar, random.uniform());
    // No interaction raises the energy, but an X-ray, being under the K edge, may travel further.
    const double least_per_mm = lesser(lead_.attenuation_per_mm(photon.kev), per_mm_under_edge_);
    const Passage passage = septa_.follow(photon.place_mm, direction, deepest / least_per_mm);
    if (!passage.leaves) return;
    const double sine = half_angle_sine(photon.direction, direction);
    for (const Interaction kind : {Interaction::compton, Interaction::rayleigh, Interaction::fluorescence}) {
      const double chance = lead_.chance_per_sr(kind, photon.kev, sine);
      if (chance == 0) continue;
      const double kev = lead_.kev_after(kind, photon.kev, sine, random);
      const double share = chance / (chance + axial_.chance_per_sr(direction));
      emerge({photon.place_mm, direction, kev, photon.weight * share}, passage,
             kev == photon.kev ? lead_.attenuation_per_mm(kev)
                               : cross_sections(Material::lead, kev).total_per_cm() / 10);
    }
  }

  /// Returns whether the photon has moved on to another collision.
  bool scatter_onwards(Photon& photon, Random& random) {
    const Photon before = photon;
    const Interaction kind = lead_.collide(photon, random);
    if (photon.kev < least_photon_kev) return false;
    const double chance =
        lead_.chance_per_sr(kind, before.kev, half_angle_sine(before.direction, photon.direction));
    const double per_mm = lead_.attenuation_per_mm(photon.kev);
    if (photon.direction.z > 0 && chance > 0) {
      Photon leaving = photon;
      leaving.weight *= chance / (chance + axial_.chance_per_sr(photon.direction));
      emerge(leaving, septa_.follow(photon.place_mm, photon.direction, deepest / per_mm), per_mm);
    }
    const Passage flight =
        septa_.follow(photon.place_mm, photon.direction, -std::log(random.uniform()) / per_mm);
    photon.fly(flight.length_mm);
    return !flight.leaves;
  }

  Septa septa_;
  AxialDirections axial_;
  Interactions lead_{Material::lead};
  double per_mm_under_edge_ = lead_.attenuation_per_mm(87.9);
  Vec3 entry_mm_{};  ///< Of the photon that is being followed, as is `source_`.
  Count source_;
};

}  // namespace

std::vector<Emerging> pass_collimator(const Camera& camera, double kev, int batch) {
  // A slanting ray takes a step for each hole. Real collimators are under 50 pitches long.
  constexpr double most_pitches = 200;
  if (camera.septa_mm && camera.length_mm > most_pitches * (camera.hole_mm + *camera.septa_mm))
    throw Error("septa cannot be simulated for holes over {:g} times as long as they are apart",
                most_pitches);
  CollimatorTransport transport(camera);
  transport.emerging.reserve(direct_rays + 2 * scattered_rays);
  for (int i = 0; i < direct_rays; ++i) transport.send_direct(kev, batch * direct_rays + i);
  if (camera.septa_mm) {
    for (int i = 0; i < scattered_rays; ++i) transport.send_scattered(kev, batch * scattered_rays + i);
  }
  return std::move(transport.emerging);
}

}  // namespace photopeak
