#include "io/ct.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "io/dicom/dataset.hpp"
#include "io/support/parallel.hpp"
#include "recon/core/error.hpp"
#include "recon/core/validate.hpp"
#include "recon/core/vec3.hpp"

namespace photopeak::io {
namespace {

using dicom::File;
using dicom::Item;

constexpr float air_hu = -1000;
constexpr double same_place_mm = 0.01;

struct Slice {
  fs::path path;
  std::unique_ptr<File> file;
  Grid plane;
  double height_mm = 0;  ///< Along the normal, towards the head.
};

Slice open_slice(const fs::path& path) {
  return naming(path, [&] {
    Slice slice{path, std::make_unique<File>(path, File::Extent::whole)};
    const Item root = slice.file->root();
    const dicom::Frames present(*slice.file);
    const std::optional<Grid> plane = dicom::plane_of(root, root);
    if (!plane) throw Error("has no position or orientation");
    slice.plane = *plane;
    Vec3& normal = slice.plane.axes[2];
    if (normal[2] < 0) normal = moved({}, -1, normal);
    slice.height_mm = dot(plane->origin_mm, normal);
    return slice;
  });
}

void read_hounsfield(Slice& slice, std::span<float> values) {
  naming(slice.path, [&] {
    const Item root = slice.file->root();
    dicom::Frames(*slice.file).read_next(values);
    // The padding's type follows the pixels', but writers mix the two up.
    const auto stored = [&](double value) {
      const auto word = static_cast<std::uint16_t>(static_cast<std::int64_t>(std::clamp(value, -1e9, 1e9)));
      return root.count(DCM_PixelRepresentation) == 1 ? static_cast<float>(static_cast<std::int16_t>(word))
                                                      : word;
    };
    float low = 1;
    float high = 0;
    if (const std::optional<double> padding = root.number(DCM_PixelPaddingValue)) {
      const double limit = root.number(DCM_PixelPaddingRangeLimit).value_or(*padding);
      low = std::min(stored(*padding), stored(limit));
      high = std::max(stored(*padding), stored(limit));
    }
    const Rescale rescale = dicom::rescale_of(root);
    const auto slope = static_cast<float>(rescale.slope);
    const auto intercept = static_cast<float>(rescale.intercept);
    // Noise takes air down to -1024. Anything far below is padding that the header does not declare.
    constexpr float below_all_air = -1200;
    for (float& value : values) {
      const float hu = slope * value + intercept;
      const bool padded = ((value >= low) & (value <= high)) | (hu < below_all_air);
      value = padded ? air_hu : hu;
    }
    check_finite(values);
  });
  slice.file.reset();
}

/// Where two ranges of one series overlap, the first slice at each place is kept.
void drop_repeats(std::vector<Slice>& slices, CtVolume& ct) {
  const std::size_t before = slices.size();
  const auto repeats = std::ranges::unique(
      slices, [](double a, double b) { return b - a < same_place_mm; }, &Slice::height_mm);
  slices.erase(repeats.begin(), repeats.end());
  if (before >= 1.5 * slices.size()) {
    throw Error("its CT series has {} slices at {} places, and so holds several volumes; export one", before,
                slices.size());
  }
  if (before > slices.size()) {
    ct.assumptions.push_back(
        fmt::format("{} CT slices repeat another's place and were left out.", before - slices.size()));
  }
}

/// The grid through the first and last slices. A tilted gantry shears it.
Grid grid_through(const std::vector<Slice>& slices, int count) {
  Grid grid = slices.front().plane;
  grid.size[2] = count;
  if (slices.size() == 1) {
    grid.spacing_mm[2] = slices[0].file->root().positive(DCM_SliceThickness).value_or(1);
    return grid;
  }
  const Vec3 span = moved(slices.back().plane.origin_mm, -1, grid.origin_mm);
  const double length = std::sqrt(dot(span, span));
  grid.spacing_mm[2] = length / (count - 1);
  grid.axes[2] = moved({}, 1 / length, span);
  for (const Slice& slice : slices) {
    const Grid& plane = slice.plane;
    const Vec3 first = grid.voxel_at(plane.origin_mm);
    const Vec3 last = grid.voxel_at(plane.position_mm({plane.size[0] - 1.0, plane.size[1] - 1.0, 0}));
    if (plane.size[0] != grid.size[0] || plane.size[1] != grid.size[1] ||
        !(std::hypot(first[0], first[1]) < 1) ||
        !(std::hypot(last[0] - (grid.size[0] - 1), last[1] - (grid.size[1] - 1)) < 1)) {
      throw Error("the slices of its CT series differ in size or field of view");
    }
  }
  return grid;
}

/// The median distance between slices. Throws at a gap too wide to interpolate across.
double usual_step_mm(const std::vector<Slice>& slices) {
  constexpr double widest_gap_mm = 12;
  std::vector<double> steps;
  for (std::size_t i = 1; i < slices.size(); ++i)
    steps.push_back(slices[i].height_mm - slices[i - 1].height_mm);
  std::ranges::sort(steps);
  const double usual = steps[(steps.size() - 1) / 2];
  if (steps.back() > std::max(widest_gap_mm, 1.5 * usual)) {
    throw Error("its CT series has a gap of {:.1f} mm between slices {:.1f} mm apart; files are missing",
                steps.back(), usual);
  }
  return usual;
}

/// Interpolates linearly from the slices' own heights onto `count` even ones.
std::vector<float> evened(const std::vector<float>& values, const std::vector<Slice>& slices, int count) {
  const std::size_t pixels = values.size() / slices.size();
  std::vector<float> result = allocate_values(pixels * count);
  parallel_for(count, [&](std::size_t z) {
    const double height = std::lerp(slices.front().height_mm, slices.back().height_mm, z / (count - 1.0));
    const auto above =
        std::ranges::upper_bound(slices.begin() + 1, slices.end() - 1, height, {}, &Slice::height_mm);
    const auto share =
        static_cast<float>((height - above[-1].height_mm) / (above->height_mm - above[-1].height_mm));
    const float* upper = &values[(above - slices.begin()) * pixels];
    const float* lower = upper - pixels;
    for (std::size_t i = 0; i < pixels; ++i)
      result[z * pixels + i] = lower[i] + share * (upper[i] - lower[i]);
  });
  return result;
}

CtVolume assemble(std::vector<Slice> slices) {
  std::ranges::sort(slices, {}, [](const Slice& slice) { return std::tie(slice.height_mm, slice.path); });
  const Item first = slices[0].file->root();
  CtVolume ct{.kvp = first.positive(DCM_KVP), .frame_of_reference = first.digest_of(DCM_FrameOfReferenceUID)};
  drop_repeats(slices, ct);

  const double lowest = slices.front().height_mm;
  const double length = slices.back().height_mm - lowest;
  bool even = true;
  for (std::size_t i = 1; i < slices.size(); ++i) {
    const double step = length / (slices.size() - 1);
    even = even && std::abs(slices[i].height_mm - lowest - i * step) < 0.05 * step;
  }
  const double count =
      even ? slices.size() : std::min(std::round(length / usual_step_mm(slices)) + 1, 4.0 * slices.size());
  const Grid grid = grid_through(slices, static_cast<int>(count));
  const std::size_t pixels = checked_size(grid.size[0], grid.size[1], 1);
  checked_size(grid.size[0], grid.size[1], std::max<std::int64_t>(grid.size[2], std::ssize(slices)));
  validate(grid);

  std::vector<float> values = allocate_values(pixels * slices.size());
  parallel_for(slices.size(), [&](std::size_t z) {
    read_hounsfield(slices[z], std::span(values).subspan(z * pixels, pixels));
  });
  if (!even) {
    values = evened(values, slices, grid.size[2]);
    ct.assumptions.push_back(fmt::format(
        "The CT's slices are unevenly spaced or some are missing, so they were interpolated to {:.2f} mm.",
        grid.spacing_mm[2]));
  }
  ct.hounsfield = {grid, std::move(values)};
  return ct;
}

}  // namespace

CtVolume read_ct(const CtSeries& series) {
  if (series.files.empty()) throw Error("a CT series has no slices");
  std::vector<Slice> slices(series.files.size());
  parallel_for(slices.size(), [&](std::size_t i) { slices[i] = open_slice(series.files[i]); });
  return naming(series.files[0], [&] { return assemble(std::move(slices)); });
}

}  // namespace photopeak::io
