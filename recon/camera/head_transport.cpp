#include "recon/camera/head_transport.hpp"

#include <algorithm>
#include <cmath>

#include "recon/camera/collimator_transport.hpp"

namespace photopeak {
namespace {

constexpr int photons_into_crystal = 3072;
constexpr double cover_mm = 1;
constexpr double glass_mm = 50;
/// A count further than this from where its photon arrived is too far off for the core.
constexpr double core_reach_mm = 7;

/// The flat layers behind the collimator.
class CrystalTransport {
 public:
  explicit CrystalTransport(const Camera& camera)
      : faces_mm_{0, cover_mm, cover_mm + camera.crystal_mm, cover_mm + camera.crystal_mm + glass_mm} {}

  /// The count's deposit is 0 if the photon left none.
  Count follow(const Emerging& emerging, Random& random) {
    Photon photon = emerging.photon;
    Count count = emerging.so_far;
    const double collides = 1 - std::exp(-paths_through_all(photon));
    count.weight = photon.weight * collides;
    Route route = count.collimator_route;
    int layer = cover;
    // The first collision is forced.
    for (double paths = -std::log(1 - collides * random.uniform()); fly(photon, layer, paths);
         paths = -std::log(random.uniform())) {
      const double kev_before = photon.kev;
      layers_[layer].collide(photon, random);
      if (photon.kev < least_photon_kev) photon.kev = 0;
      if (layer != crystal) {
        route = std::max(route, layer == cover ? Route::cover_scatter : Route::backscatter);
      } else if (const double deposit_kev = kev_before - photon.kev; deposit_kev > 0) {
        count.route = route;
        count.deposit_kev += deposit_kev;
        for (const int axis : {0, 1}) {
          count.offset_mm[axis] +=
              (photon.place_mm[axis] - count.offset_mm[axis]) * deposit_kev / count.deposit_kev;
        }
      }
      if (photon.kev == 0) break;
    }
    const double off_x = count.offset_mm[0] - emerging.photon.place_mm[0];
    const double off_y = count.offset_mm[1] - emerging.photon.place_mm[1];
    count.in_core = count.in_core && off_x * off_x + off_y * off_y < core_reach_mm * core_reach_mm;
    return count;
  }

 private:
  static constexpr int cover = 0;
  static constexpr int crystal = 1;
  static constexpr int glass = 2;

  double paths_through_all(const Photon& photon) {
    double paths = 0;
    for (int layer = cover; layer <= glass; ++layer)
      paths += layers_[layer].attenuation_per_mm(photon.kev) * (faces_mm_[layer + 1] - faces_mm_[layer]);
    return paths / photon.direction.z;
  }

  /// Moves the photon by so many mean free paths. Returns whether it is still in a layer.
  bool fly(Photon& photon, int& layer, double paths) {
    const bool deeper = photon.direction.z > 0;
    for (; layer >= cover && layer <= glass; layer += deeper ? 1 : -1) {
      const double per_mm = layers_[layer].attenuation_per_mm(photon.kev);
      const double to_face_mm = std::abs(faces_mm_[deeper ? layer + 1 : layer] - photon.place_mm[2]) /
                                greater(std::abs(photon.direction.z), 1e-9F);
      photon.fly(lesser(paths / per_mm, to_face_mm));
      paths -= per_mm * to_face_mm;
      if (paths < 0) return true;
    }
    return false;
  }

  std::array<double, 4> faces_mm_;
  std::array<Interactions, 3> layers_{Interactions(Material::aluminium),
                                      Interactions(Material::sodium_iodide), Interactions(Material::glass)};
};

/// Photons that come in at a slant mostly miss a real detector, and matter less.
double importance(const Emerging& emerging) {
  const auto [x, y] = emerging.so_far.slope;
  return emerging.photon.weight / (1 + x * x + y * y);
}

}  // namespace

std::vector<Count> simulate_head(const Camera& camera, double kev, int batch) {
  const std::vector<Emerging> emerging = pass_collimator(camera, kev, batch);
  // Their weights span many decades. Systematic resampling repeats the heavy ones and thins out the light.
  double step = 0;
  for (const Emerging& each : emerging) step += importance(each) / photons_into_crystal;
  Random random = Random(2).branch(batch);
  CrystalTransport transport(camera);
  std::vector<Count> counts;
  counts.reserve(photons_into_crystal + 1);
  double due = -step * random.uniform();
  for (const Emerging& each : emerging) {
    for (due += importance(each); due > 0; due -= step) {
      Count count = transport.follow(each, random);
      count.weight *= step / importance(each);
      if (count.deposit_kev > 0) counts.push_back(count);
    }
  }
  return counts;
}

}  // namespace photopeak
