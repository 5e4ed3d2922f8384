
#include <algorithm>

#include "io/hdf5/hdf5.hpp"
#include "io/output.hpp"
#include "io/support/pixels.hpp"
#include "recon/core/error.hpp"
#include "recon/core/sequences.hpp"
#include "recon/core/validate.hpp"

namespace photopeak::io::hdf5 {
namespace {

/// The rows and columns in which a view's bins are stored, and so shown. They are no part of the model.
Detector shape_of_view(const CustomModel& model, const Shape& counts) {
  const int columns =
      counts.size() == 3 && counts[1] != model.bins ? static_cast<int>(counts[2]) : model.bins;
  return {columns, model.bins * model.stack / columns, model.grid.spacing_mm[0], model.grid.spacing_mm[2]};
}

Vec3 read_voxel_mm(const Reader& file, Scan& scan) {
  if (file.has("system/voxel_mm")) {
    const std::vector<double> mm = file.numbers("system/voxel_mm", 3);
    return {mm[0], mm[1], mm[2]};
  }
  if (file.has("pixel_mm")) {
    const std::vector<double> mm = file.numbers("pixel_mm", 2);
    return {mm[0], mm[0], mm[1]};
  }
  scan.assumptions.emplace_back("Voxels are 1 mm wide, since there is no /system/voxel_mm.");
  return {1, 1, 1};
}

std::vector<View> read_views(const Reader& file, int count) {
  std::vector<View> views(count);
  const std::vector<double> angles =
      file.has("angles_deg") ? file.numbers("angles_deg", count) : std::vector<double>();
  for (int i = 0; i < count; ++i)
    views[i] = {.angle_deg = angles.empty() ? 360.0 * i / count : angles[i], .stop = i};
  return views;
}

void write_system(Writer& file, const TableModel& model) {
  const Shape shape{model.grid.size[1], model.grid.size[0], model.views};
  for (const int side : {0, 1}) {
    file.dataset(fmt::format("system/bin{}", side + 1), model.tables->bins[side].data(), shape);
    file.dataset(fmt::format("system/weight{}", side + 1), model.tables->weights[side].data(), shape);
  }
}

void write_system(Writer& file, const MatrixModel& model) {
  const auto& [indptr, indices, data] = *model.matrix;
  file.list("system/indptr", indptr);
  file.list("system/indices", indices);
  file.list("system/data", data);
  const auto [x, y, z] = model.grid.size;
  file.dataset("system/image_shape", std::array{z / model.stack, y, x}.data(), {3});
}

}  // namespace

Scan read_custom_scan(const Reader& file) {
  const Shape shape = file.shape("counts");
  Scan scan{.placed = file.has("centre_mm"), .windows = {{}}, .system = read_system(file, shape)};
  if (scan.placed) std::ranges::copy(file.numbers("centre_mm", 3), scan.centre_mm.begin());
  auto* tables = std::get_if<TableModel>(&scan.system);
  CustomModel& model =
      tables != nullptr ? static_cast<CustomModel&>(*tables) : std::get<MatrixModel>(scan.system);
  const Vec3 voxel_mm = read_voxel_mm(file, scan);
  model.grid = Grid::centred(model.grid.size, voxel_mm, scan.centre_mm);
  scan.detector = shape_of_view(model, shape);
  const std::size_t size = checked_bins(model);
  scan.views = read_views(file, model.views);

  // Files have a stack's slices last, and scans its bins.
  scan.counts = transposed(file.values<float>("counts", size), model.bins, model.stack);
  if (file.has("scatter")) {
    if (file.shape("scatter") != shape) throw Error("/scatter must have the shape of /counts");
    scan.scatter = transposed(file.values<float>("scatter", size), model.bins, model.stack);
  }
  if (file.has("truth")) scan.truth = read_volume(file, "truth", voxel_mm, scan.centre_mm);
  note_unknown_items(file, "counts system angles_deg pixel_mm centre_mm scatter truth answer", scan);
  return scan;
}

void write_custom_scan(const fs::path& path, const Scan& scan) {
  const CustomModel& model = *sizes_of(scan.system);
  Shape shape{model.views, model.bins};
  if (model.stack > 1) {
    shape.push_back(model.stack);
  } else if (scan.detector.rows > 1) {
    shape = {model.views, scan.detector.rows, scan.detector.columns};
  }

  AtomicFile output(path);
  Writer file(output.temporary());
  write_version(file, "photopeak-scan");
  file.dataset("counts", transposed(scan.counts, model.stack, model.bins).data(), shape);
  if (!scan.scatter.empty())
    file.dataset("scatter", transposed(scan.scatter, model.stack, model.bins).data(), shape);
  file.list("angles_deg", mapped(scan.views, &View::angle_deg));
  if (scan.placed || scan.centre_mm != Vec3{}) file.dataset("centre_mm", scan.centre_mm.data(), {3});
  file.dataset("system/voxel_mm", model.grid.spacing_mm.data(), {3});
  if (const auto* tables = std::get_if<TableModel>(&scan.system)) write_system(file, *tables);
  if (const auto* matrix = std::get_if<MatrixModel>(&scan.system)) write_system(file, *matrix);
  if (scan.truth) write_volume(file, "truth", *scan.truth);
  file.close();
  output.commit();
}

}  // namespace photopeak::io::hdf5
