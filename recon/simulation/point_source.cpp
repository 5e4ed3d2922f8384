#include "recon/simulation/point_source.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "recon/camera/efficiency.hpp"
#include "recon/camera/head_transport.hpp"
#include "recon/core/cancel.hpp"
#include "recon/core/error.hpp"
#include "recon/core/parallel.hpp"
#include "recon/physics/random.hpp"
#include "recon/prepare/windows.hpp"

namespace photopeak {
namespace {

/// One of the batches that are simulated for a line.
struct Batch {
  PhotonLine line;
  int number = 0;
  int of = 1;
};

std::vector<Count> counts_in_window(const Camera& camera, const EnergyWindow& window, const Batch& batch) {
  std::vector<Count> kept;
  Random random = Random(3).branch(batch.number);
  for (Count count : simulate_head(camera, batch.line.energy_kev, batch.number)) {
    const double share = window_share(camera, window, count.deposit_kev);
    if (share < 1e-5) continue;
    count.weight *= 1e6 * batch.line.yield * share / batch.of;
    const double blur_mm =
        camera.intrinsic_fwhm_mm / fwhm_per_sigma * std::sqrt(-2 * std::log(random.uniform()));
    const double angle = 2 * std::numbers::pi * random.uniform();
    count.offset_mm[0] += blur_mm * std::cos(angle);
    count.offset_mm[1] += blur_mm * std::sin(angle);
    kept.push_back(count);
  }
  return kept;
}

/// A first batch of each line shows how many it deserves.
std::vector<Batch> share_batches(const Camera& camera, std::span<const PhotonLine> lines,
                                 const EnergyWindow& window, int batches) {
  std::vector<double> rates(lines.size());
  parallel_for(lines.size(), [&](std::size_t i) {
    for (const Count& count : counts_in_window(camera, window, {lines[i]})) rates[i] += count.weight;
  });
  double total = 0;
  for (const double rate : rates) total += rate;
  if (!(total > 0)) throw Error("none of the nuclide's photons is counted in {}", describe(window));
  std::vector<Batch> all;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const auto of = static_cast<int>(std::ceil(batches * rates[i] / total));
    for (int number = 0; number < of; ++number) all.push_back({lines[i], number, of});
  }
  return all;
}

/// Calls `visit(|x|, |y|, weight)` for the places that a count stands for, folded into one quadrant.
template <class Visit>
void for_each_turn(const Count& count, double distance_mm, Visit visit) {
  constexpr double sine = std::numbers::sqrt3 / 2;
  const auto [x, y] = count.place_mm(distance_mm);
  visit(std::abs(x), std::abs(y), count.weight / 3);
  visit(std::abs(x / 2 - sine * y), std::abs(y / 2 + sine * x), count.weight / 3);
  visit(std::abs(x / 2 + sine * y), std::abs(y / 2 - sine * x), count.weight / 3);
}

/// `profile` runs outwards from the middle, and ends with a 0.
double full_width_at_half_maximum(const std::vector<double>& profile, double step_mm) {
  const auto peak = std::ranges::max_element(profile);
  const auto under = std::find_if(peak, profile.end(), [&](double value) { return value < *peak / 2; });
  if (under == profile.end()) return 0;
  const double back = (*peak / 2 - *under) / (under[-1] - *under);
  return 2 * step_mm * (static_cast<double>(under - profile.begin()) + 0.5 - back);
}

}  // namespace

PointSource::PointSource(const Camera& camera, std::span<const PhotonLine> emissions,
                         const EnergyWindow& window, const Effort& effort, const std::stop_token& stop) {
  const std::vector<Batch> batches = share_batches(camera, emissions, window, effort.batches);
  constexpr std::size_t between_reports = 32;
  for (std::size_t first = 0; first < batches.size(); first += between_reports) {
    throw_if_cancelled(stop);
    if (effort.progress) effort.progress(static_cast<double>(first) / static_cast<double>(batches.size()));
    std::vector<std::vector<Count>> found(std::min(between_reports, batches.size() - first));
    parallel_for(found.size(),
                 [&](std::size_t i) { found[i] = counts_in_window(camera, window, batches[first + i]); });
    for (const std::vector<Count>& counts : found)
      counts_.insert(counts_.end(), counts.begin(), counts.end());
  }
}

PointFigures PointSource::figures(double distance_mm, const std::array<double, 2>& detector_mm) const {
  // The profile's steps grow with its width, so that its peak is as well filled at any distance.
  const double step_mm = 0.3 + distance_mm / 500;
  std::vector<double> profile(static_cast<std::size_t>(detector_mm[0] / 2 / step_mm) + 2);
  PointFigures figures;
  for (const Count& count : counts_) {
    for_each_turn(count, distance_mm, [&](double x, double y, double weight) {
      if (x > detector_mm[0] / 2 || y > detector_mm[1] / 2) return;
      figures.cps_per_mbq += weight;
      figures.shares[static_cast<std::size_t>(count.route)] += weight;
      figures.collimator_shares[static_cast<std::size_t>(count.collimator_route)] += weight;
      profile[static_cast<std::size_t>(x / step_mm)] += weight;
    });
  }
  if (!(figures.cps_per_mbq > 0)) throw Error("no photon is counted on a detector of that size");
  for (double& share : figures.shares) share /= figures.cps_per_mbq;
  for (double& share : figures.collimator_shares) share /= figures.cps_per_mbq;
  figures.fwhm_mm = full_width_at_half_maximum(profile, step_mm);
  return figures;
}

MeasuredResponse PointSource::stack() const {
  constexpr int reach = 160;
  constexpr int side = 2 * reach + 1;
  constexpr double pixel_mm = 1.5;
  MeasuredResponse stack{{10, 40, 70, 100, 150, 200, 270, 350, 450, 600}, side, side, pixel_mm, pixel_mm};
  stack.kernels.resize(stack.distances_mm.size() * side * side);
  parallel_for(stack.distances_mm.size(), [&](std::size_t i) {
    float* middle = &stack.kernels[(i * side + reach) * side + reach];
    for (const Count& count : counts_) {
      for_each_turn(count, stack.distances_mm[i], [&](double x, double y, double weight) {
        if (std::max(x, y) >= (reach + 0.5) * pixel_mm) return;
        const std::ptrdiff_t column = std::lround(x / pixel_mm);
        const std::ptrdiff_t row = std::lround(y / pixel_mm) * side;
        for (const std::ptrdiff_t pixel : {row + column, row - column, column - row, -column - row})
          middle[pixel] += static_cast<float>(weight / 4);
      });
    }
  });
  return stack;
}

}  // namespace photopeak
