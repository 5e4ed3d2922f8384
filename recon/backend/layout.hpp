#pragma once

#include <cstddef>

#include "recon/physics/host_device.hpp"

namespace photopeak {

template <class Integer>
constexpr Integer divide_up(Integer value, Integer divisor) {
  return (value + divisor - 1) / divisor;
}

template <class Integer>
constexpr Integer round_up(Integer value, Integer multiple) {
  return divide_up(value, multiple) * multiple;
}

/// Also for a negative value.
constexpr int round_down(int value, int multiple) {
  return value - (value % multiple + multiple) % multiple;
}

/// How an image or a set of projections lies on a device: as lines along z, since with parallel holes every
/// geometric weight is the same along such a line. An image is [y][x][slice], projections
/// [view][column][row].
struct Layout {
  int planes = 0;  ///< y, or views.
  int width = 0;   ///< x, or columns.
  int depth = 0;   ///< Slices, or rows.
  int pitch = 0;   ///< The depth padded to whole vectors.
  int border = 0;  ///< Lines of zeros around an image, which spare its readers a bounds check.
  int lines_per_plane = 0;
  /// The strides of the same array on the host, where x or the column is fastest.
  std::size_t host_plane_stride = 0;
  std::size_t host_depth_stride = 0;

  /// `lanes` is the back end's; see `Backend::lanes`.
  static Layout of_image(int size_x, int size_y, int slices, int lanes);
  static Layout of_projections(int views, int columns, int rows, int lanes);
  /// Of an array with one value for each line of these projections.
  [[nodiscard]] Layout of_lines() const {
    return {.planes = planes, .width = 1, .depth = width, .pitch = width, .lines_per_plane = 1};
  }

  /// For an operation that is to take the padding too.
  [[nodiscard]] Layout with_padding() const {
    Layout whole = *this;
    whole.depth = pitch;
    return whole;
  }

  [[nodiscard]] PHOTOPEAK_FORMULA int line(int plane, int x) const {
    return (plane + border) * lines_per_plane + x + border;
  }
  [[nodiscard]] PHOTOPEAK_FORMULA std::size_t index(int plane, int x, int z = 0) const {
    return static_cast<std::size_t>(line(plane, x)) * pitch + z;
  }
  [[nodiscard]] PHOTOPEAK_FORMULA std::size_t host_index(int plane, int x, int z) const {
    return plane * host_plane_stride + z * host_depth_stride + x;
  }

  [[nodiscard]] std::size_t lines() const { return std::size_t{1} * (planes + 2 * border) * lines_per_plane; }
  [[nodiscard]] std::size_t size() const { return lines() * pitch; }
  [[nodiscard]] std::size_t host_size() const { return std::size_t{1} * planes * width * depth; }
};

}  // namespace photopeak
