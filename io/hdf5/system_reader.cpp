#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "io/hdf5/hdf5.hpp"
#include "recon/core/error.hpp"
#include "recon/core/validate.hpp"

namespace photopeak::io::hdf5 {
namespace {

std::string text_of(const Shape& shape) {
  return shape.empty() ? "one number" : fmt::format("{}", fmt::join(shape, " x "));
}

/// Such as "/system/bin1[3, 0, 17]".
std::string name_of(const Reader& file, const std::string& item, std::size_t index) {
  Shape indices = file.shape(item);
  for (std::size_t axis = indices.size(); axis-- > 0;) {
    const std::int64_t length = std::exchange(indices[axis], index % indices[axis]);
    index /= length;
  }
  return fmt::format("/{}[{}]", item, fmt::join(indices, ", "));
}

/// HDF5's own conversion would round fractions and clip large numbers unnoticed.
template <class T>
std::vector<T> read_indices(const Reader& file, const std::string& item) {
  if (auto exact = file.unconverted<T>(item, limits::values)) return std::move(*exact);
  const std::vector<double> stored = file.values<double>(item, limits::values);
  std::vector<T> indices(stored.size());
  for (std::size_t i = 0; i < stored.size(); ++i) {
    const bool in_range = std::abs(stored[i]) < static_cast<double>(std::numeric_limits<T>::max());
    if (in_range) indices[i] = static_cast<T>(stored[i]);
    if (indices[i] == stored[i]) continue;
    throw Error("{} is {}, which is {}", name_of(file, item, i), stored[i],
                in_range ? "not a whole number" : "out of range");
  }
  return indices;
}

Grid grid_of(std::int64_t x, std::int64_t y, std::int64_t z) {
  checked_size(x, y, z);
  return {.size = {static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)}};
}

TableModel read_tables(const Reader& file, const Shape& counts) {
  if (counts.size() != 2 && counts.size() != 3) {
    throw Error("/counts is {}, but two-bin tables need [angle][bin] or [angle][bin][slice]",
                text_of(counts));
  }
  const Shape shape = file.shape("system/bin1");
  if (shape.size() != 3 || shape[2] != counts[0]) {
    throw Error(
        "/system/bin1 is {}, but must be [row][column][angle], with the {} angles of /counts on axis 2",
        text_of(shape), counts[0]);
  }
  for (const char* item : {"system/bin2", "system/weight1", "system/weight2"}) {
    const Shape own = file.shape(item);
    if (own == shape) continue;
    throw Error("/{} is {}, but /system/bin1 is {}: they differ on axis {}", item, text_of(own),
                text_of(shape), std::ranges::mismatch(own, shape).in1 - own.begin());
  }
  const std::int64_t stack = counts.size() == 3 ? counts[2] : 1;
  checked_size({.columns = counts[1], .rows = stack, .views = counts[0]});
  return {{grid_of(shape[1], shape[0], stack), static_cast<int>(counts[0]), static_cast<int>(counts[1]),
           static_cast<int>(stack)},
          std::make_shared<TableModel::Tables>(
              TableModel::Tables{.bins = {read_indices<std::int16_t>(file, "system/bin1"),
                                          read_indices<std::int16_t>(file, "system/bin2")},
                                 .weights = {file.values<float>("system/weight1", limits::values),
                                             file.values<float>("system/weight2", limits::values)}})};
}

/// The sizes of a model whose matrix has `rows` rows.
CustomModel matrix_sizes(const Reader& file, Shape counts, std::int64_t rows) {
  std::vector<int> image = read_indices<int>(file, "system/image_shape");
  if (image.size() != 2 && image.size() != 3) {
    throw Error("/system/image_shape must be (rows, columns) or (slices, rows, columns), but holds {} values",
                image.size());
  }
  if (image.size() == 2) image.insert(image.begin(), 1);
  const double values = std::accumulate(counts.begin(), counts.end(), 1.0, std::multiplies());
  if (counts.empty() || counts.size() > 3 || values < 1 || values > limits::values) {
    throw Error(
        "/counts is {}, but a matrix needs [view][bin], [view][row][column] or [view][bin][slice], with at "
        "most {} values",
        text_of(counts), limits::values);
  }
  if (counts.size() == 1) counts.insert(counts.begin(), 1);
  const bool stacked = counts.size() == 3 && image[0] == 1 && counts[0] * counts[1] == rows;
  if (!stacked && values != rows) {
    throw Error(
        "/system/indptr describes {} rows, but /counts is {}; the matrix must be CSR, with a row for each "
        "bin",
        rows, text_of(counts));
  }
  const int stack = stacked ? static_cast<int>(counts[2]) : 1;
  return {grid_of(image[2], image[1], std::int64_t{image[0]} * stack), static_cast<int>(counts[0]),
          static_cast<int>(rows / counts[0]), stack};
}

MatrixModel read_matrix(const Reader& file, const Shape& counts) {
  auto indptr = read_indices<std::int64_t>(file, "system/indptr");
  const CustomModel sizes = matrix_sizes(file, counts, std::ssize(indptr) - 1);
  if (file.has("system/shape")) {
    const std::vector<double> shape = file.numbers("system/shape", 2);
    if (shape[0] != sizes.all_bins() || shape[1] != sizes.voxels()) {
      throw Error("/system/shape is {} x {}, but /counts has {} bins and /system/image_shape {} voxels",
                  shape[0], shape[1], sizes.all_bins(), sizes.voxels());
    }
  }
  return {sizes, std::make_shared<MatrixModel::Csr>(
                     MatrixModel::Csr{std::move(indptr), read_indices<int>(file, "system/indices"),
                                      file.values<float>("system/data", limits::values)})};
}

}  // namespace

CustomSystem read_system(const Reader& file, const Shape& counts) {
  const bool tables = file.has("system/bin1") || file.has("system/weight1");
  if (tables == (file.has("system/indptr") || file.has("system/data"))) {
    throw Error(
        "/system must hold either bin1, bin2, weight1 and weight2, or data, indices, indptr and image_shape");
  }
  if (tables) return read_tables(file, counts);
  return read_matrix(file, counts);
}

}  // namespace photopeak::io::hdf5
