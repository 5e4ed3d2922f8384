#include "recon/imaging/imaging.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace photopeak {
namespace {

int replicated(SourceBytes source, int x, int y) {
  return source.row(std::clamp(y, 0, source.height - 1))[std::clamp(x, 0, source.width - 1)];
}

/// Multiplies every line along an axis by a matrix [to][from].
void transform_lines(std::vector<double>& volume, VolumeSize size, int axis,
                     const std::vector<double>& matrix) {
  const std::size_t n = size[axis];
  std::size_t stride = 1;
  for (int i = 0; i < axis; ++i) stride *= size[i];
  std::vector<double> result(volume.size());
  for (std::size_t voxel = 0; voxel < volume.size(); ++voxel) {
    const std::size_t to = voxel / stride % n;
    for (std::size_t from = 0; from < n; ++from) {
      result[voxel] += matrix[to * n + from] * volume[voxel - to * stride + from * stride];
    }
  }
  volume = std::move(result);
}

/// The orthonormal cosine transform, or its inverse.
std::vector<double> cosine_matrix(int n, bool inverse) {
  std::vector<double> matrix(static_cast<std::size_t>(n) * n);
  for (int k = 0; k < n; ++k) {
    for (int i = 0; i < n; ++i) {
      matrix[inverse ? i * n + k : k * n + i] =
          std::sqrt((k == 0 ? 1.0 : 2.0) / n) * std::cos(std::numbers::pi * k * (i + 0.5) / n);
    }
  }
  return matrix;
}

std::vector<double> in_double(const float* volume, VolumeSize size) {
  return {volume, volume + std::size_t{1} * size[0] * size[1] * size[2]};
}

/// Takes away the mean. The first value goes first, so that equal values become exactly 0.
void centre(std::vector<double>& values) {
  const double first = values.front();
  for (double& value : values) value -= first;
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  for (double& value : values) value -= mean;
}

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

class ReferenceCorrelator final : public Correlator {
 public:
  explicit ReferenceCorrelator(const CorrelationShape& shape) : shape_(shape) {}

  void run(const float* images, const float* patterns, float* maps) override {
    for (int pair = 0; pair < shape_.pairs; ++pair) {
      const float* first = patterns + pair * shape_.pattern.pixels();
      std::vector<double> pattern(first, first + shape_.pattern.pixels());
      centre(pattern);
      const double pattern_norm = std::sqrt(dot(pattern, pattern));
      for (int y = 0; y < shape_.map.height; ++y) {
        for (int x = 0; x < shape_.map.width; ++x) {
          std::vector<double> window = window_at(images + pair * shape_.image.pixels(), x, y);
          centre(window);
          const double norms = std::sqrt(dot(window, window)) * pattern_norm;
          *maps++ = norms > 0 ? static_cast<float>(dot(window, pattern) / norms) : 0;
        }
      }
    }
  }

 private:
  [[nodiscard]] std::vector<double> window_at(const float* image, int x, int y) const {
    std::vector<double> window(shape_.pattern.pixels());
    for (int j = 0; j < shape_.pattern.height; ++j) {
      for (int i = 0; i < shape_.pattern.width; ++i) {
        const int column = shape_.left + x + i, row = shape_.top + y + j;
        if (shape_.image.holds(column, row))
          window[shape_.pattern.index(i, j)] = image[shape_.image.index(column, row)];
      }
    }
    return window;
  }

  CorrelationShape shape_;
};

class ReferenceImaging final : public Imaging {
 public:
  void smooth(SourceBytes source, const SmoothingTaps& taps, Pixels<std::uint8_t> result) override {
    for (int y = 0; y < source.height; ++y) {
      for (int x = 0; x < source.width; ++x) {
        double total = 0;
        for (int j = 0; j < 5; ++j) {
          for (int i = 0; i < 5; ++i) total += taps[i] * taps[j] * replicated(source, x + i - 2, y + j - 2);
        }
        const double rounded = std::round(total / (taps.sum() * taps.sum()));
        result.row(y)[x] = static_cast<std::uint8_t>(std::clamp(rounded, 0.0, 255.0));
      }
    }
  }

  void sobel(SourceBytes source, Gradient gradient, Pixels<std::int16_t> result) override {
    for (int y = 0; y < source.height; ++y) {
      for (int x = 0; x < source.width; ++x) {
        int gx = 0, gy = 0;
        for (int i = -1; i <= 1; ++i) {
          const int weight = i == 0 ? 2 : 1;
          gx += weight * (replicated(source, x + 1, y + i) - replicated(source, x - 1, y + i));
          gy += weight * (replicated(source, x + i, y + 1) - replicated(source, x + i, y - 1));
        }
        const int value = gradient == Gradient::x   ? gx
                          : gradient == Gradient::y ? gy
                                                    : std::abs(gx) + std::abs(gy);
        result.row(y)[x] = static_cast<std::int16_t>(value);
      }
    }
  }

  void gaussian(const float* source, VolumeSize size, const GaussianTaps& taps, float* result) override {
    std::vector<double> volume = in_double(source, size);
    for (int axis = 0; axis < 3; ++axis) {
      const int n = size[axis], radius = static_cast<int>(taps[axis].size() / 2);
      std::vector<double> matrix(static_cast<std::size_t>(n) * n);
      for (int to = 0; to < n; ++to) {
        for (int i = -radius; i <= radius; ++i)
          matrix[to * n + mirrored(to + i, n)] += taps[axis][i + radius];
      }
      transform_lines(volume, size, axis, matrix);
    }
    std::ranges::copy(volume, result);
  }

  void butterworth(const float* source, const Butterworth& filter, float* result) override {
    const VolumeSize size = filter.size;
    std::vector<double> volume = in_double(source, size);
    for (int axis = 0; axis < 3; ++axis)
      transform_lines(volume, size, axis, cosine_matrix(size[axis], false));
    auto term = volume.begin();
    for (int z = 0; z < size[2]; ++z) {
      for (int y = 0; y < size[1]; ++y) {
        for (int x = 0; x < size[0]; ++x) *term++ *= filter.gain(x, y, z);
      }
    }
    for (int axis = 0; axis < 3; ++axis) transform_lines(volume, size, axis, cosine_matrix(size[axis], true));
    std::ranges::copy(volume, result);
  }

  std::unique_ptr<Correlator> correlator(const CorrelationShape& shape,
                                         CorrelationMethod /*method*/) override {
    return std::make_unique<ReferenceCorrelator>(shape);
  }
};

}  // namespace

std::unique_ptr<Imaging> Imaging::reference() {
  return std::make_unique<ReferenceImaging>();
}

}  // namespace photopeak
