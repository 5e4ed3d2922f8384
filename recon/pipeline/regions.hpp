#pragma once

#include "recon/algorithms/regions/error_bars.hpp"
#include "recon/algorithms/regions/partial_volume.hpp"
#include "recon/pipeline/progress.hpp"
#include "recon/prepare/quantify.hpp"

namespace photopeak {

/// The statistics of every region in one image.
using Readings = std::vector<RegionStatistics>;

/// One for each of the image's frames.
std::vector<Readings> measure_frames(const Regions& regions, const Image& image);

/// Each list has an entry for each frame; all but the first may be empty.
struct RegionFigures {
  std::vector<Readings> frames;
  std::vector<Readings> deviations;
  std::vector<Readings> previous;  ///< One iteration earlier.
  std::vector<CorrectedTotals> corrected;
};

/// A result's regions, in its units and after its filter.
struct RegionResults {
  std::shared_ptr<const Regions> regions;
  RegionFigures result;
  std::vector<RegionFigures> iterations;
};

/// Measures regions in every image that the solver passes through.
class RegionTracker {
 public:
  RegionTracker(std::shared_ptr<const Regions> regions, int frames)
      : regions_(std::move(regions)), iterations_(frames) {}

  /// `filter` is the result's.
  void measure(const Progress& progress, const std::function<Image(Image)>& filter);
  /// The next frame's, in counts.
  void add(CorrectedTotals totals) { corrected_.push_back(std::move(totals)); }
  [[nodiscard]] RegionResults results(const Image& result, const Units& units) const;

 private:
  std::shared_ptr<const Regions> regions_;
  std::vector<std::vector<Readings>> iterations_;  ///< [frame][iteration], in counts.
  std::vector<ErrorBars> error_bars_;              ///< For each frame, in counts.
  std::vector<CorrectedTotals> corrected_;
};

}  // namespace photopeak
