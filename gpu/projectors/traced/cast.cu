// From the image to the layers. A block makes a run of one bin's rows, at every knot. Its warps take equal
// shares of the bin's samples, and their sums are added up in a fixed order.

#include "gpu/launch.cuh"
#include "gpu/projectors/traced/kernels.hpp"
#include "gpu/projectors/traced/samples.cuh"

namespace photopeak::gpu {
namespace {

using traced::Batch;

template <bool level>
constexpr int warps = level ? 4 : 8;

/// A warp's sums for the two knots around its sample. The samples come in the order of their knots, so each
/// warp covers a range of them, and neighbouring warps share two at most. Warp w therefore has slot k + 2 w
/// to itself for each of its knots k.
class KnotSums {
 public:
  __device__ __forceinline__ KnotSums(Quad* slots, int knot)
      : slots_(slots + 2 * 32 * threadIdx.y), knot_(knot) {}

  __device__ __forceinline__ void add(const Sample& sample, Quad value) {
    while (knot_ < sample.near_knot()) pass_knot();
    near_ = mad(sample.near_weight(), value, near_);
    far_ = mad(sample.far_weight(), value, far_);
  }

  /// Returns the knot after its last.
  __device__ __forceinline__ int finish() {
    pass_knot();
    pass_knot();
    return knot_;
  }

 private:
  __device__ __forceinline__ void pass_knot() {
    slots_[32 * knot_++] = near_;
    near_ = far_;
    far_ = {};
  }

  Quad* slots_;
  int knot_;
  Quad near_{};
  Quad far_{};
};

__device__ __forceinline__ void cast_level(const Batch& batch, const SampleQueue& queue, int count,
                                           const float* image, KnotSums& sums) {
  const int line_quads = batch.depth / 4;
  const int quad = min(blockIdx.z * 32 + threadIdx.x, line_quads - 1);
  for (int first = 0; first < count; first += samples_in_flight) {
    Quad values[samples_in_flight];
#pragma unroll
    for (int i = 0; i < samples_in_flight; ++i) {
      const Sample sample = queue.samples[first + i];
      values[i] = __ldg(quads(image) + (sample.line * line_quads + quad)) * table_quad(batch, sample, quad);
    }
#pragma unroll
    for (int i = 0; i < samples_in_flight; ++i) sums.add(queue.samples[first + i], values[i]);
  }
}

__device__ __forceinline__ void cast_stretched(const Batch& batch, const SampleQueue& queue, int count,
                                               const float* image, KnotSums& sums) {
  __shared__ Window windows[warps<false>];
  const int run_start = blockIdx.z * run_length;
  for (int i = 0; i < count; ++i) {
    const Sample sample = queue.samples[i];
    const Stretch stretch = queue.stretches[i];
    if (stretch.end_row <= run_start || stretch.first_row >= run_start + run_length) continue;
    const traced::Half* table = batch.tables + sample.table_index();
    Quad factors;
    for_each_spread(factors, run_start + threadIdx.x, [&](float& factor, int row) {
      factor = within(row, stretch.first_row, stretch.end_row) ? table_value(table, row) : 0.0F;
    });
    const Quad* line = quads(image) + sample.line * (batch.image.pitch / 4);
    sums.add(sample,
             factors * resampled(stretch, Overlap::of_slices(stretch.step, batch.least_rows), run_start,
                                 {stretch.first_row, stretch.end_row}, {0, batch.image.depth},
                                 windows[threadIdx.y], [&](int quad) { return __ldg(line + quad); }));
  }
}

template <bool level>
__global__ void __launch_bounds__(32 * warps<level>, level ? 8 : 4)
    cast_kernel(Batch batch, const float* image) {
  extern __shared__ Quad all_slots[];
  __shared__ SampleQueue queues[warps<level>];
  __shared__ int2 knots_of[warps<level>];
  wait_for_earlier_kernels();
  const int* starts = batch.by_bin.starts + blockIdx.y * batch.bins + blockIdx.x;
  const int share = divide_up(starts[1] - starts[0], warps<level>);
  const int begin = starts[0] + threadIdx.y * share;
  const int end = min(begin + share, starts[1]);
  Quad* slots = all_slots + threadIdx.x;

  int2 knots{};
  if (begin < end) {
    SampleQueue& queue = queues[threadIdx.y];
    int count = queue.fill<level>(batch.by_bin, begin, end);
    knots.x = queue.samples[0].near_knot();
    KnotSums sums(slots, knots.x);
    for (int next = begin + 32;; next += 32) {
      level ? cast_level(batch, queue, count, image, sums) : cast_stretched(batch, queue, count, image, sums);
      if (next >= end) break;
      count = queue.fill<level>(batch.by_bin, next, end);
    }
    knots.y = sums.finish();
  }
  if (threadIdx.x == 0) knots_of[threadIdx.y] = knots;
  __syncthreads();

  for (int knot = threadIdx.y; knot < batch.knots; knot += warps<level>) {
    Quad total{};
    for (int warp = 0; warp < warps<level>; ++warp) {
      if (within(knot, knots_of[warp].x, knots_of[warp].y)) total = total + slots[32 * (knot + 2 * warp)];
    }
    float* line = batch.layer(batch.layer_line(blockIdx.y, blockIdx.x), knot);
    if constexpr (level) {
      if (const int quad = blockIdx.z * 32 + threadIdx.x; 4 * quad < batch.depth) quads(line)[quad] = total;
    } else {
      for_each_spread(total, blockIdx.z * run_length + threadIdx.x, [&](float value, int row) {
        if (row < batch.depth) line[row] = value;
      });
    }
  }
}

template <bool level>
void launch_cast(const Stream& stream, const Batch& batch, const float* image) {
  launch(stream, cast_kernel<level>,
         {dim3(batch.bins, batch.views, divide_up(batch.depth, run_length)), dim3(32, warps<level>),
          (batch.knots + 2 * warps<level>)*32 * sizeof(Quad)},
         batch, image);
}

}  // namespace

void TracedKernels::cast(const Batch& batch, const float* image) {
  batch.level ? launch_cast<true>(stream_, batch, image) : launch_cast<false>(stream_, batch, image);
}

}  // namespace photopeak::gpu
