#include "recon/core/custom_model.hpp"

#include <algorithm>
#include <limits>
#include <optional>

#include "recon/core/error.hpp"

namespace photopeak {
namespace {

/// Looks at whole blocks first, which vectorises.
template <class T, class IsBad>
std::optional<std::size_t> first_bad(const std::vector<T>& values, IsBad is_bad) {
  constexpr int block = 1024;
  std::size_t first = 0;
  for (; first + block <= values.size(); first += block) {
    int bad = 0;
    for (int i = 0; i < block; ++i) bad |= static_cast<int>(is_bad(values[first + i]));
    if (bad != 0) break;
  }
  const auto found = std::find_if(values.begin() + first, values.end(), is_bad);
  return found == values.end() ? std::nullopt : std::optional<std::size_t>(found - values.begin());
}

template <class NameOf>
void check_weights(const std::vector<float>& weights, NameOf name_of) {
  const auto is_bad = [](float weight) {
    return !((weight >= 0) & (weight <= std::numeric_limits<float>::max()));
  };
  if (const auto i = first_bad(weights, is_bad)) {
    throw Error("{} is {}, but a weight must be finite and not negative", name_of(*i), weights[*i]);
  }
}

void check_sizes(const CustomModel& model) {
  if (model.views < 1 || model.bins < 1 || std::ranges::min(model.grid.size) < 1) {
    throw Error("the model has no views, bins or voxels");
  }
  if (model.stack != 1 && model.stack != model.grid.size[2]) {
    throw Error("a stack of {} slices does not fit a grid of {}", model.stack, model.grid.size[2]);
  }
}

}  // namespace

void TableModel::validate() const {
  check_sizes(*this);
  if (stack != grid.size[2]) throw Error("two-bin tables cover one slice, not {}", grid.size[2]);
  for (const int side : {0, 1}) {
    const std::vector<std::int16_t>& numbers = tables->bins[side];
    if (numbers.size() != voxels() * views || tables->weights[side].size() != numbers.size()) {
      throw Error("/system/bin{0} and weight{0} must each hold {1} values", side + 1, voxels() * views);
    }
    const auto name = [&](const char* table, std::size_t i) {
      const std::size_t pixel = i / views;
      return fmt::format("/system/{}{}[{}, {}, {}]", table, side + 1, pixel / grid.size[0],
                         pixel % grid.size[0], i % views);
    };
    if (const auto i =
            first_bad(numbers, [count = bins](std::int16_t bin) { return (bin < 0) | (bin >= count); })) {
      throw Error("{} is {}, but /counts has bins 0 to {}", name("bin", *i), numbers[*i], bins - 1);
    }
    check_weights(tables->weights[side], [&](std::size_t i) { return name("weight", i); });
  }
}

void MatrixModel::validate() const {
  check_sizes(*this);
  const auto& [indptr, indices, data] = *matrix;
  if (indptr.size() != all_bins() + 1) {
    throw Error("/system/indptr holds {} values, where {} bins need {}", indptr.size(), all_bins(),
                all_bins() + 1);
  }
  if (indices.size() != data.size()) {
    throw Error("/system/indices holds {} values and /system/data {}", indices.size(), data.size());
  }
  if (indptr.front() != 0) throw Error("/system/indptr[0] is {}, but must be 0", indptr.front());
  if (const auto fall = std::ranges::is_sorted_until(indptr); fall != indptr.end()) {
    throw Error("/system/indptr[{}] is {}, less than the one before it", fall - indptr.begin(), *fall);
  }
  if (indptr.back() != std::ssize(data)) {
    throw Error("/system/indptr[{}] is {}, but /system/data holds {} values", all_bins(), indptr.back(),
                data.size());
  }
  const auto count = static_cast<int>(voxels());
  if (const auto i = first_bad(indices, [count](int voxel) { return (voxel < 0) | (voxel >= count); })) {
    throw Error("/system/indices[{}] is {}, but the image has voxels 0 to {}", *i, indices[*i], count - 1);
  }
  check_weights(data, [](std::size_t i) { return fmt::format("/system/data[{}]", i); });
}

const CustomModel* sizes_of(const CustomSystem& system) {
  if (const auto* tables = std::get_if<TableModel>(&system)) return tables;
  return std::get_if<MatrixModel>(&system);
}

}  // namespace photopeak
