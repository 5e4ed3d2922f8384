#include "app/job/statistics.hpp"

#include "app/job/measured_slices.hpp"
#include "app/report/region_tables.hpp"
#include "recon/core/words.hpp"

namespace photopeak {
namespace {

/// A value, or a percentage of each region's maximum.
struct Threshold {
  double level = 0;
  bool relative = false;

  explicit Threshold(std::string_view text) : relative(text.ends_with('%')) {
    const std::optional<double> number = to_number(text.substr(0, text.size() - (relative ? 1 : 0)));
    if (!number || (relative && (*number <= 0 || *number > 100)))
      throw UsageError("--threshold: '{}' is neither a number nor a percentage such as 40%", text);
    level = relative ? *number / 100 : *number;
  }

  /// A gated image's first frame decides for all.
  void cut(Region& region, const Image& image) const {
    const double scale = relative ? maximum_of(region, image.grid, image.values) : 1;
    region = part_above(region, image.grid, image.values, level * scale);
  }
};

}  // namespace

Table region_statistics(const io::ImageFile& file, const RegionOptions& options,
                        std::string_view threshold_text, Findings& findings) {
  std::optional<Threshold> threshold;
  if (!threshold_text.empty()) threshold.emplace(threshold_text);
  const Grid& grid = file.image.grid;
  for (const std::string& assumption : file.assumptions) findings.assumed(Topic::file, "{}", assumption);
  Regions regions = options.any()
                        ? load_regions(options, {grid, file.placed, file.frame_of_reference}, findings)
                        : Regions{grid, {whole_region(grid, threshold ? "threshold" : "image")}};
  regions.keep_to_slices(measured_slices(file.image, file.notes.measured_slices));
  explain_unmeasured(regions, findings);
  pick_regions(options, file.image, regions);
  for (Region& region : regions.members) {
    if (threshold) threshold->cut(region, file.image);
  }
  return region_table(regions, file.notes.units, {measure_frames(regions, file.image)});
}

}  // namespace photopeak
