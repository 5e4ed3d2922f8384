// Correlation by summing each window in double, from a pivot of its own: in tiles for small patterns, and
// with a block to each window for large ones.

#include "gpu/imaging/kernels.hpp"
#include "gpu/launch.cuh"

namespace photopeak::gpu {
namespace {

constexpr int warp = 32;
constexpr int tile_warps = 4;
constexpr int rows_per_thread = 4;
constexpr int tile_height = tile_warps * rows_per_thread;
constexpr int window_warps = 8;
constexpr std::size_t most_shared_bytes = 48 * 1024;

/// The pixels that a tile's windows cover.
__host__ __device__ Extent footprint(Extent pattern) {
  return {warp + pattern.width - 1, tile_height + pattern.height - 1};
}

__global__ void correlate_tiles(CorrelationShape shape, const float* images, const float* patterns,
                                float* maps) {
  extern __shared__ double shared[];
  const Extent covered = footprint(shape.pattern);
  const int taps = static_cast<int>(shape.pattern.pixels());
  double* pattern = shared;
  double* pixels = shared + taps;
  const int left = blockIdx.x * warp, top = blockIdx.y * tile_height;
  images += blockIdx.z * shape.image.pixels();
  patterns += blockIdx.z * shape.pattern.pixels();
  wait_for_earlier_kernels();

  const int thread = threadIdx.y * warp + threadIdx.x;
  const double pattern_pivot = patterns[shape.pattern.middle()];
  for (int i = thread; i < taps; i += warp * tile_warps) pattern[i] = patterns[i] - pattern_pivot;
#pragma unroll 4
  for (int i = thread; i < covered.width * covered.height; i += warp * tile_warps) {
    const int x = shape.left + left + i % covered.width, y = shape.top + top + i / covered.width;
    pixels[i] = shape.image.holds(x, y) ? images[shape.image.index(x, y)] : 0;
  }
  __syncthreads();

  Moments moments;
  for (int i = threadIdx.x; i < taps; i += warp) moments.add(pattern[i]);
  moments = {warp_sum(moments.sum), warp_sum(moments.squares)};

  const double* first = pixels + threadIdx.y * rows_per_thread * covered.width + threadIdx.x;
  double pivots[rows_per_thread];
  WindowSums sums[rows_per_thread];
  for (int r = 0; r < rows_per_thread; ++r) pivots[r] = first[r * covered.width];
  for (int j = 0; j < shape.pattern.height; ++j, first += covered.width, pattern += shape.pattern.width) {
    for (int i = 0; i < shape.pattern.width; ++i) {
      for (int r = 0; r < rows_per_thread; ++r)
        sums[r].add(first[r * covered.width + i] - pivots[r], pattern[i]);
    }
  }
  maps += blockIdx.z * shape.map.pixels();
  for (int r = 0; r < rows_per_thread; ++r) {
    const int x = left + threadIdx.x, y = top + threadIdx.y * rows_per_thread + r;
    if (shape.map.holds(x, y)) maps[shape.map.index(x, y)] = coefficient(sums[r], moments, 1.0 / taps);
  }
}

__global__ void sum_patterns(Extent extent, const float* patterns, Moments* moments) {
  patterns += blockIdx.x * extent.pixels();
  wait_for_earlier_kernels();
  const double pivot = patterns[extent.middle()];
  Moments part;
  for (std::size_t i = threadIdx.x; i < extent.pixels(); i += blockDim.x) part.add(patterns[i] - pivot);
  const Moments total{block_sum(part.sum), block_sum(part.squares)};
  if (threadIdx.x == 0) moments[blockIdx.x] = total;
}

__global__ void correlate_windows(CorrelationShape shape, const float* images, const float* patterns,
                                  const Moments* moments, float* maps) {
  const int pair = blockIdx.y, thread = threadIdx.x;
  wait_for_earlier_kernels();
  const WindowSums part =
      sum_window(shape, images + pair * shape.image.pixels(), patterns + pair * shape.pattern.pixels(),
                 blockIdx.x % shape.map.width, blockIdx.x / shape.map.width,
                 {thread % warp, warp, thread / warp, window_warps});
  const WindowSums sums{{block_sum(part.window.sum), block_sum(part.window.squares)},
                        block_sum(part.products)};
  if (thread == 0)
    maps[pair * shape.map.pixels() + blockIdx.x] =
        coefficient(sums, moments[pair], 1.0 / shape.pattern.pixels());
}

Shape tiles_of(const CorrelationShape& shape) {
  return {dim3(blocks_for(shape.map.width, warp), blocks_for(shape.map.height, tile_height), shape.pairs),
          dim3(warp, tile_warps),
          (footprint(shape.pattern).pixels() + shape.pattern.pixels()) * sizeof(double)};
}

double tile_microseconds(const CorrelationShape& shape) {
  const Shape tiles = tiles_of(shape);
  if (tiles.shared_bytes > most_shared_bytes) return HUGE_VAL;
  const double blocks = 1.0 * tiles.blocks.x * tiles.blocks.y * tiles.blocks.z;
  return 4 + std::max(blocks, 132.0) * shape.pattern.pixels() / 5800;
}

double window_microseconds(const CorrelationShape& shape) {
  return 6 + 1.0 * shape.pairs * shape.map.pixels() * (shape.pattern.pixels() + 3000) / 6.3e5;
}

class DirectCorrelator final : public Correlator {
 public:
  DirectCorrelator(const Stream& stream, const CorrelationShape& shape)
      : stream_(stream), shape_(shape), moments_(device_array<Moments>(stream, shape.pairs)) {}

  void run(const float* images, const float* patterns, float* maps) override {
    if (tile_microseconds(shape_) < window_microseconds(shape_)) {
      return launch(stream_, correlate_tiles, tiles_of(shape_), shape_, images, patterns, maps);
    }
    launch(stream_, sum_patterns, {dim3(shape_.pairs), dim3(1024)}, shape_.pattern, patterns, moments_.get());
    launch(stream_, correlate_windows, {dim3(shape_.map.pixels(), shape_.pairs), dim3(warp * window_warps)},
           shape_, images, patterns, moments_.get(), maps);
  }

 private:
  const Stream& stream_;
  CorrelationShape shape_;
  std::shared_ptr<Moments> moments_;
};

}  // namespace

double direct_microseconds(const CorrelationShape& shape) {
  return std::min(tile_microseconds(shape), window_microseconds(shape));
}

std::unique_ptr<Correlator> make_direct_correlator(const Stream& stream, const CorrelationShape& shape) {
  return std::make_unique<DirectCorrelator>(stream, shape);
}

}  // namespace photopeak::gpu
