#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/dicom/dataset.hpp"
#include "io/dicom/dicom.hpp"
#include "io/dicom/units.hpp"
#include "io/support/text.hpp"
#include "recon/core/error.hpp"
#include "recon/core/validate.hpp"
#include "recon/core/vec3.hpp"

namespace photopeak::io::dicom {
namespace {

std::string units_of(const Item& root) {
  const std::string code =
      root.item(DCM_RealWorldValueMappingSequence).item(DCM_MeasurementUnitsCodeSequence).text(DCM_CodeValue);
  for (const Unit& unit : units) {
    if (lower_case(unit.ucum_code) == lower_case(code)) return std::string(unit.name);
  }
  return {};
}

/// The spacing's sign says whether slices follow the normal or run against it.
void set_grid(const Item& root, int slices, ImageFile& result) {
  double step_mm = root.number(DCM_SpacingBetweenSlices).value_or(0);
  if (step_mm == 0) step_mm = root.positive(DCM_SliceThickness).value_or(0);
  if (step_mm == 0) throw Error("has no spacing between slices");
  std::optional<Grid> plane = plane_of(root, root.item(DCM_DetectorInformationSequence));
  if (!plane) plane = plane_of(root, root);
  result.placed = plane.has_value();

  const auto [between_rows, between_columns] = pixel_spacing_mm(root);
  Grid& grid = result.image.grid;
  grid = plane.value_or(Grid{});
  grid.size = {root.count(DCM_Columns), root.count(DCM_Rows), slices};
  grid.spacing_mm = {between_columns, between_rows, std::abs(step_mm)};
  if (step_mm < 0) grid.axes[2] = moved({}, -1, grid.axes[2]);
  if (!plane) grid.origin_mm = moved({}, -1, grid.centre_mm());
}

}  // namespace

ImageFile read_image(const fs::path& path) {
  const File file(path, File::Extent::whole);
  const Item root = file.root();
  const int count = root.count(DCM_NumberOfFrames, 1);
  const std::size_t pixels = checked_size(root.count(DCM_Columns), root.count(DCM_Rows), count) / count;
  Frames frames(file);

  std::vector<int> slices = frame_vector(root, DCM_SliceVector, count);
  if (slices.empty()) {
    slices.resize(count);
    std::iota(slices.begin(), slices.end(), 0);
  }
  std::vector<int> gates = frame_vector(root, DCM_TimeSlotVector, count);
  gates.resize(count);
  const int depth = std::ranges::max(slices) + 1;
  ImageFile result{.image = {.frames = std::ranges::max(gates) + 1},
                   .frame_of_reference = root.digest_of(DCM_FrameOfReferenceUID),
                   .notes = {.units = units_of(root)}};
  if (std::int64_t{depth} * result.image.frames != count) {
    throw Error("has {} frames for {} slices and {} time slots", count, depth, result.image.frames);
  }
  set_grid(root, depth, result);

  const Rescale rescale = rescale_of(root);
  result.image.values = allocate_values(pixels * count);
  std::vector<bool> filled(count);
  for (int i = 0; i < count; ++i) {
    const std::size_t place = gates[i] * depth + slices[i];
    if (filled[place]) throw Error("its index vectors do not tell frame {} from an earlier one", i + 1);
    filled[place] = true;
    const std::span values = std::span(result.image.values).subspan(place * pixels, pixels);
    frames.read_next(values);
    rescale.apply(values);
  }
  return result;
}

}  // namespace photopeak::io::dicom
