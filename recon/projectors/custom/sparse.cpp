#include "recon/projectors/custom/sparse.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "recon/core/parallel.hpp"
#include "recon/projectors/custom/staged.hpp"
#include "recon/projectors/custom/voxel_index.hpp"

namespace photopeak::custom {
namespace {

/// Where a weight goes in one of the two matrices.
struct Position {
  std::size_t row;
  int element;
};

/// Sorts the weights into `rows` rows by counting, and returns where each row starts. The views are cut into
/// parts for the cores, which leaves every row in the model's own order.
template <class Model, class Locate>
std::vector<std::int64_t> sort_weights(Backend& backend, const Model& model, std::size_t rows, Locate locate,
                                       Buffer<Entry>& sorted) {
  // Each part has a cursor in every row, and those should take little beside the entries.
  const std::size_t affordable = std::min<std::size_t>(model.weights() / rows / 8, model.views / 16);
  const auto parts = static_cast<int>(std::clamp<std::size_t>(affordable, 1, 32));
  std::vector<std::vector<std::int64_t>> cursors(parts);
  const auto for_each_weight = [&](auto visit) {
    parallel_for(parts, [&](int part) {
      cursors[part].resize(rows);
      std::int64_t* const cursor = cursors[part].data();
      model.for_each_weight(model.views * part / parts, model.views * (part + 1) / parts,
                            [=](int view, int bin, int voxel, float weight) {
                              const Position position = locate(view, bin, voxel);
                              visit(cursor[position.row], Entry{position.element, weight});
                            });
    });
  };

  for_each_weight([](std::int64_t& count, Entry /*entry*/) { ++count; });
  std::vector<std::int64_t> starts(rows + 1);
  for (std::size_t row = 0; row < rows; ++row) {
    std::int64_t next = starts[row];
    for (std::vector<std::int64_t>& cursor : cursors) cursor[row] = std::exchange(next, next + cursor[row]);
    starts[row + 1] = next;
  }
  Staged<Entry> entries(backend, starts.back());
  for_each_weight([to = entries.data()](std::int64_t& cursor, Entry entry) { to[cursor++] = entry; });
  sorted = std::move(entries).sent();
  return starts;
}

/// Completes a matrix whose subsets fill the given planes of `blank.output`.
void point_subsets(Backend& backend, const Rows& blank, const Subsets& planes_of_subsets,
                   const std::vector<std::int64_t>& starts, SparseMatrix& matrix) {
  std::vector<int> plane_numbers;
  std::vector<int> long_rows;
  for (const std::vector<int>& planes : planes_of_subsets) {
    const std::int64_t* start = &starts[plane_numbers.size() * blank.per_plane];
    plane_numbers.insert(plane_numbers.end(), planes.begin(), planes.end());
    Rows& rows = matrix.subsets.emplace_back(blank);
    rows.planes = static_cast<int>(planes.size());
    rows.mean_length = static_cast<int>((start[rows.count()] - start[0]) / rows.count());
    rows.longest_usual = 4 * std::clamp(rows.mean_length, 32, 1 << 28);
    for (int row = 0; row < rows.count(); ++row) {
      if (start[row + 1] - start[row] <= rows.longest_usual) continue;
      long_rows.push_back(row);
      ++rows.long_count;
    }
  }
  matrix.starts = backend.upload(starts);
  matrix.plane_numbers = backend.upload(plane_numbers);
  matrix.long_rows = backend.upload(long_rows);
  for (std::size_t plane = 0, long_row = 0; Rows & rows : matrix.subsets) {
    rows.plane_numbers = matrix.plane_numbers.data() + plane;
    rows.starts = matrix.starts.data() + plane * rows.per_plane;
    rows.entries = matrix.entries.data();
    rows.long_rows = matrix.long_rows.data() + long_row;
    plane += rows.planes;
    long_row += rows.long_count;
  }
}

/// Rows are [view, in the order of the subsets][bin].
template <class Model>
SparseMatrix sort_by_bin(Backend& backend, const Model& model, const ModelShape& shape,
                         const Subsets& subsets) {
  const Layout& projections = shape.projections;
  std::vector<std::size_t> first_rows(model.views);
  for (std::size_t row = 0; const std::vector<int>& views : subsets) {
    for (const int view : views) first_rows[view] = std::exchange(row, row + model.bins);
  }
  std::vector<std::size_t> elements = voxel_indices(model, shape.image);
  for (std::size_t& element : elements) element /= projections.pitch;
  const auto locate = [first_row = first_rows.data(), element = elements.data()](int view, int bin,
                                                                                 int voxel) {
    return Position{first_row[view] + bin, static_cast<int>(element[voxel])};
  };
  SparseMatrix matrix;
  point_subsets(backend, {.output = projections, .element_size = projections.pitch, .per_plane = model.bins},
                subsets, sort_weights(backend, model, model.all_bins(), locate, matrix.entries), matrix);
  return matrix;
}

/// Rows are [subset][y][x][z], in the order of an image buffer.
template <class Model>
SparseMatrix sort_by_voxel(Backend& backend, const Model& model, const ModelShape& shape,
                           const Subsets& subsets) {
  const Layout& image = shape.image;
  const int depth = image.depth / model.stack;
  std::vector<std::size_t> first_rows(model.views);
  for (std::size_t subset = 0; subset < subsets.size(); ++subset) {
    for (const int view : subsets[subset]) first_rows[view] = subset * model.voxels();
  }
  const std::size_t slice = model.voxels() / depth;
  std::vector<int> rows(model.voxels());
  for (std::size_t voxel = 0; voxel < rows.size(); ++voxel) {
    rows[voxel] = static_cast<int>(voxel % slice * depth + voxel / slice);
  }
  const auto locate = [first_row = first_rows.data(), row = rows.data(), bins = model.bins](int view, int bin,
                                                                                            int voxel) {
    return Position{first_row[view] + row[voxel], view * bins + bin};
  };
  std::vector<int> planes(image.planes);
  std::iota(planes.begin(), planes.end(), 0);
  SparseMatrix matrix;
  point_subsets(
      backend, {.output = image, .element_size = image.pitch / depth, .per_plane = image.width * depth},
      Subsets(subsets.size(), planes),
      sort_weights(backend, model, subsets.size() * model.voxels(), locate, matrix.entries), matrix);
  return matrix;
}

}  // namespace

template <class Model>
SparsePair make_sparse(const Model& model, const Projector::Setting& setting) {
  const auto& [device, shape, subsets, memory_bytes, values] = setting;
  // A row has a start, and may be a plane's only one and long.
  const std::size_t rows = model.all_bins() + subsets.size() * model.voxels() + 2;
  require_memory(2 * model.weights() * sizeof(Entry) + rows * (sizeof(std::int64_t) + 2 * sizeof(int)),
                 memory_bytes);
  return {sort_by_bin(*device, model, shape, subsets), sort_by_voxel(*device, model, shape, subsets)};
}

template SparsePair make_sparse(const TableModel&, const Projector::Setting&);
template SparsePair make_sparse(const MatrixModel&, const Projector::Setting&);

}  // namespace photopeak::custom
