#include "recon/pipeline/regions.hpp"

#include <utility>

namespace photopeak {
namespace {

Readings scaled(Readings readings, double factor) {
  for (RegionStatistics& of : readings)
    of = {of.volume_ml, factor * of.mean, factor * of.maximum, factor * of.peak, factor * of.total};
  return readings;
}

}  // namespace

std::vector<Readings> measure_frames(const Regions& regions, const Image& image) {
  std::vector<Readings> frames;
  const std::size_t voxels = image.grid.voxels();
  for (std::size_t first = 0; first < image.values.size(); first += voxels)
    frames.push_back(measure(regions, std::span(image.values).subspan(first, voxels)));
  return frames;
}

void RegionTracker::measure(const Progress& progress, const std::function<Image(Image)>& filter) {
  if (progress.phase == Progress::Phase::solving)
    iterations_[progress.frame].push_back(photopeak::measure(*regions_, filter(progress.image()).values));
  if (progress.phase != Progress::Phase::resampling) return;
  if (progress.frame == std::ssize(error_bars_))
    error_bars_.emplace_back(*regions_, filter(*progress.solved).values);
  error_bars_.back().add(filter(progress.image()).values);
}

RegionResults RegionTracker::results(const Image& result, const Units& units) const {
  RegionResults all{.regions = regions_};
  RegionFigures& figures = all.result;
  for (std::size_t iteration = 0; iteration < iterations_.front().size(); ++iteration) {
    figures.previous = std::exchange(figures.frames, {});
    for (int frame = 0; frame < std::ssize(iterations_); ++frame)
      figures.frames.push_back(scaled(iterations_[frame][iteration], units.factor_of(frame)));
    all.iterations.push_back(figures);
  }
  figures.frames = measure_frames(*regions_, result);
  for (int frame = 0; frame < std::ssize(error_bars_); ++frame)
    figures.deviations.push_back(scaled(error_bars_[frame].deviations(), units.factor_of(frame)));
  figures.corrected = corrected_;
  for (int frame = 0; frame < std::ssize(corrected_); ++frame) {
    for (std::optional<CorrectedTotal>& of : figures.corrected[frame]) {
      if (of) of = {units.factor_of(frame) * of->total, units.factor_of(frame) * of->deviation};
    }
  }
  return all;
}

}  // namespace photopeak
