#include "io/support/pixels.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <memory>

#include "recon/core/error.hpp"
#include "recon/core/reverse_runs.hpp"

namespace photopeak::io {
namespace {

/// Calls `work` with a zero of the C++ type that `type` names.
template <class Work>
auto with_type(PixelType type, Work work) {
  // clang-format off
  switch (type) {
    case PixelType::uint8: return work(std::uint8_t{});
    case PixelType::int8: return work(std::int8_t{});
    case PixelType::uint16: return work(std::uint16_t{});
    case PixelType::int16: return work(std::int16_t{});
    case PixelType::uint32: return work(std::uint32_t{});
    case PixelType::int32: return work(std::int32_t{});
    case PixelType::uint64: return work(std::uint64_t{});
    case PixelType::int64: return work(std::int64_t{});
    case PixelType::float64: return work(double{});
    default: return work(float{});
  }
  // clang-format on
}

template <class T>
T narrowed(float value) {
  if constexpr (std::is_floating_point_v<T>) {
    return value;
  } else {
    using Limits = std::numeric_limits<T>;
    if (value >= static_cast<float>(Limits::max())) return Limits::max();
    return value > static_cast<float>(Limits::min()) ? static_cast<T>(std::rint(value)) : Limits::min();
  }
}

}  // namespace

std::size_t bytes_of(PixelType type) {
  return with_type(type, [](auto zero) { return sizeof zero; });
}

std::vector<float> allocate_values(std::size_t count) {
  constexpr std::size_t huge_page = 2 << 20;
  std::vector<float> values;
  values.reserve(count);
  void* start = values.data();
  std::size_t bytes = count * sizeof(float);
  if (std::align(huge_page, huge_page, start, bytes) != nullptr) {
    madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
  values.resize(count);
  return values;
}

void decode(const char* bytes, PixelType type, std::span<float> values) {
  with_type(type, [=](auto pixel) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      std::memcpy(&pixel, bytes + i * sizeof pixel, sizeof pixel);
      values[i] = static_cast<float>(pixel);
    }
  });
}

std::string encode(std::span<const float> values, PixelType type) {
  std::string bytes(values.size() * bytes_of(type), '\0');
  with_type(type, [values, out = bytes.data()](auto pixel) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      pixel = narrowed<decltype(pixel)>(values[i]);
      std::memcpy(out + i * sizeof pixel, &pixel, sizeof pixel);
    }
  });
  return bytes;
}

void swap_byte_order(std::span<char> bytes, PixelType type) {
  with_type(type, [=](auto pixel) {
    for (auto at = bytes.begin(); at != bytes.end(); at += sizeof pixel) std::reverse(at, at + sizeof pixel);
  });
}

void zero_unless_finite(std::span<float> values) {
  for (float& value : values) value = std::isfinite(value) ? value : 0;
}

std::vector<float> to_grey(std::vector<float> values, std::size_t channels, PixelType type) {
  if (channels == 1) return values;
  for (std::size_t i = 0; i < values.size() / channels; ++i) {
    const float* pixel = &values[i * channels];
    const double grey = channels < 3 ? pixel[0] : 0.2126 * pixel[0] + 0.7152 * pixel[1] + 0.0722 * pixel[2];
    values[i] = static_cast<float>(type < PixelType::float32 ? std::rint(grey) : grey);
  }
  values.resize(values.size() / channels);
  return values;
}

void Rescale::apply(std::span<float> values) const {
  if (slope == 1 && intercept == 0) return;
  for (float& value : values) value = static_cast<float>(slope * value + intercept);
}

void orient(std::span<float> frame, const Detector& detector, const View& view) {
  if (view.rows_reversed) reverse_runs(frame, detector.columns);
  for (int row = 0; view.columns_reversed && row < detector.rows; ++row) {
    std::ranges::reverse(frame.subspan(std::size_t{1} * row * detector.columns, detector.columns));
  }
}

Image along_patient_axes(const Image& image) {
  const Grid& from = image.grid;
  Image result{.values = allocate_values(image.values.size()), .frames = image.frames};
  std::array<std::ptrdiff_t, 3> step{};  // In `image`, for one step along each patient axis.
  std::ptrdiff_t stride = 1;
  std::ptrdiff_t first = 0;
  Vec3 corner{};
  for (int index = 0; index < 3; stride *= from.size[index++]) {
    const Vec3& direction = from.axes[index];
    const auto* along = std::ranges::find_if(direction, [](double c) { return std::abs(c) > 1 - 1e-6; });
    if (along == direction.end()) throw Error("cannot hold an image with oblique axes; use .nrrd or .h5");
    const std::ptrdiff_t axis = along - direction.begin();
    result.grid.size[axis] = from.size[index];
    result.grid.spacing_mm[axis] = from.spacing_mm[index];
    step[axis] = *along > 0 ? stride : -stride;
    if (*along < 0) {
      corner[index] = from.size[index] - 1;
      first += stride * (from.size[index] - 1);
    }
  }
  result.grid.origin_mm = from.position_mm(corner);

  float* out = result.values.data();
  for (int frame = 0; frame < image.frames; ++frame) {
    for (int z = 0; z < result.grid.size[2]; ++z) {
      for (int y = 0; y < result.grid.size[1]; ++y) {
        const float* row = image.values.data() + frame * stride + first + z * step[2] + y * step[1];
        for (int x = 0; x < result.grid.size[0]; ++x) *out++ = row[x * step[0]];
      }
    }
  }
  return result;
}

std::vector<float> transposed(const std::vector<float>& values, std::size_t outer, std::size_t inner) {
  std::vector<float> result = allocate_values(values.size());
  for (std::size_t first = 0; first < values.size(); first += outer * inner) {
    for (std::size_t i = 0; i < outer; ++i) {
      for (std::size_t j = 0; j < inner; ++j) result[first + j * outer + i] = values[first + i * inner + j];
    }
  }
  return result;
}

}  // namespace photopeak::io
