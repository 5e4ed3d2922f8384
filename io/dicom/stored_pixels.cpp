#include "io/dicom/stored_pixels.hpp"

#include <dcmtk/dcmdata/dcitem.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "recon/core/error.hpp"
#include "recon/core/reverse_runs.hpp"
#include "recon/core/vec3.hpp"

namespace photopeak::io::dicom {
namespace {

/// Beside an injection site the whole body may lie under half a step, where plain rounding would erase it. So
/// it is the running sum of the faint pixels that is rounded. Each thus hands its error to the next (error
/// diffusion), and any run of them keeps its sum to within one step.
std::vector<Uint16> round_keeping_sums(std::span<const float> values, double slope) {
  // Above this many steps, plain rounding is within 0.2% of any value.
  constexpr double faint_steps = 256;
  const double steps_per_unit = 1 / slope;
  std::vector<Uint16> stored(values.size());
  double faint_sum = 0;
  std::int64_t stored_sum = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double steps = values[i] * steps_per_unit;
    if (std::abs(steps) < faint_steps) {
      faint_sum += steps;
      const std::int64_t rounded_sum = std::llrint(faint_sum);
      stored[i] = static_cast<Uint16>(rounded_sum - std::exchange(stored_sum, rounded_sum));
    } else {
      stored[i] = static_cast<Uint16>(std::llrint(steps));
    }
  }
  return stored;
}

}  // namespace

double add_pixels(const Builder& out, std::span<const float> values, bool is_signed) {
  float largest = 0;
  for (const float value : values) largest = std::max(largest, std::abs(value));
  // An empty slice's slope is not 1, since ITK would then read all of its series as whole numbers.
  const double slope = (largest > 0 ? largest : 1.0) / (is_signed ? INT16_MAX : UINT16_MAX);
  const std::vector<Uint16> stored = round_keeping_sums(values, slope);
  if (out.view().get()->putAndInsertUint16Array(DCM_PixelData, stored.data(), stored.size()).bad())
    throw std::bad_alloc();
  out.put(DCM_SamplesPerPixel, "1");
  out.put(DCM_PhotometricInterpretation, "MONOCHROME2");
  out.put(DCM_BitsAllocated, "16");
  out.put(DCM_BitsStored, "16");
  out.put(DCM_HighBit, "15");
  out.put(DCM_PixelRepresentation, is_signed ? "1" : "0");
  out.put(DCM_RescaleIntercept, "0");
  out.put(DCM_RescaleSlope, {slope});
  return slope;
}

StoredSlices::StoredSlices(const Image& image) : image_(image) {
  constexpr std::int64_t most_slices = 32767;  // The longest index vector.
  const Grid& grid = image.grid;
  if (std::max(grid.size[0], grid.size[1]) > UINT16_MAX ||
      std::int64_t{grid.size[2]} * image.frames > most_slices) {
    throw Error("DICOM cannot hold so large an image; use .nrrd");
  }
  const auto& [across, down, through] = grid.axes;
  const double alignment = dot(cross(across, down), through);
  if (std::abs(alignment) < 1 - 1e-4) throw Error("cannot hold axes that are not orthogonal; use .nrrd");
  is_signed_ = std::ranges::any_of(image.values, [](float value) { return value < 0; });
  if (alignment > 0) return;
  reversed_ = image.values;
  for (int frame = 0; frame < image.frames; ++frame)
    reverse_runs(std::span(reversed_).subspan(frame * grid.voxels(), grid.voxels()), grid.index(0, 0, 1));
}

std::span<const float> StoredSlices::slice(int index) const {
  return values().subspan(image_.grid.index(0, 0, index), image_.grid.index(0, 0, 1));
}

void StoredSlices::add_size(const Builder& out) const {
  const Grid& grid = image_.grid;
  out.put(DCM_Columns, {1.0 * grid.size[0]});
  out.put(DCM_Rows, {1.0 * grid.size[1]});
  out.put(DCM_NumberOfSlices, {1.0 * grid.size[2]});
  out.put(DCM_PixelSpacing, {grid.spacing_mm[1], grid.spacing_mm[0]});
  out.put(DCM_SliceThickness, {grid.spacing_mm[2]});
  out.put(DCM_SpacingBetweenSlices, {grid.spacing_mm[2]});
}

void StoredSlices::add_place(const Builder& out, int z) const {
  const Vec3 first =
      image_.grid.position_mm({0, 0, 1.0 * (reversed_.empty() ? z : image_.grid.size[2] - 1 - z)});
  const auto& [across, down, through] = image_.grid.axes;
  out.put(DCM_ImagePositionPatient, {first[0], first[1], first[2]});
  out.put(DCM_ImageOrientationPatient, {across[0], across[1], across[2], down[0], down[1], down[2]});
}

}  // namespace photopeak::io::dicom
