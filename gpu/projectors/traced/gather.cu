// From the layers to the image, with the voxels' rule. A warp makes a run of one line's slices. The lines of
// a block are a square, whose shadows overlap in every view, so most of what they read is in their cache.

#include "gpu/launch.cuh"
#include "gpu/projectors/custom/scalar_rules.cuh"
#include "gpu/projectors/traced/kernels.hpp"
#include "gpu/projectors/traced/samples.cuh"

namespace photopeak::gpu {
namespace {

using traced::Batch;

constexpr int side_x = 4;
constexpr int side_y = 2;
constexpr int warps = side_x * side_y;

__device__ __forceinline__ void add_sample(const Batch& batch, const Sample sample, int line_quads,
                                           int to_far, int quad, Quad& sum) {
  const Quad* near = quads(batch.layers) + (sample.line * line_quads + sample.near_knot() * to_far + quad);
  const Quad mixed = mad(sample.near_weight(), __ldg(near), sample.far_weight() * __ldg(near + to_far));
  sum = mad(mixed, table_quad(batch, sample, quad), sum);
}

__device__ __forceinline__ void gather_level(const Batch& batch, const SampleQueue& queue, int count,
                                             int quad, Quad& sum) {
  const int line_quads = batch.depth / 4;
  const int to_far = batch.bins * line_quads;
  for (int first = 0; first < count; first += samples_in_flight) {
#pragma unroll
    for (int i = 0; i < samples_in_flight; ++i)
      add_sample(batch, queue.samples[first + i], line_quads, to_far, quad, sum);
  }
}

/// The samples of one shadow share a stretch. Returns how many it took: a shadow that may go on past the
/// queue is left for the next, so that where a list starts makes no difference to the sums.
__device__ __forceinline__ int gather_stretched(const Batch& batch, const SampleQueue& queue, int count,
                                                bool more, Quad& sum) {
  __shared__ Window windows[warps];
  const int lane = threadIdx.x;
  const int before = max(lane - 1, 0);
  const bool goes_on = lane < count && queue.samples[lane].line == queue.samples[before].line + 1 &&
                       queue.stretches[lane].first == queue.stretches[before].first &&
                       queue.stretches[lane].step == queue.stretches[before].step;
  const unsigned long long breaks = __ballot_sync(~0U, !goes_on) | (1ULL << 32);
  const int line_quads = batch.depth / 4;
  const int to_far = batch.bins * line_quads;
  for (int begin = 0, end = 0; begin < count; begin = end) {
    end = begin + __ffsll(static_cast<long long>(breaks >> (begin + 1)));
    if (end == 32 && more && begin > 0) return begin;
    IndexRange rows{queue.stretches[begin].first_row, queue.stretches[begin].end_row};
#pragma unroll 1
    for (int i = begin + 1; i < end; ++i)
      rows = {min(rows.begin, int{queue.stretches[i].first_row}),
              max(rows.end, int{queue.stretches[i].end_row})};
    const auto weighted_rows = [&](int quad) {
      Quad total{};
#pragma unroll 1
      for (int i = begin; i < end; ++i) {
        if (4 * quad + 4 <= queue.stretches[i].first_row || 4 * quad >= queue.stretches[i].end_row) continue;
        add_sample(batch, queue.samples[i], line_quads, to_far, quad, total);
      }
      return total;
    };
    const Stretch stretch = queue.stretches[begin];
    sum = sum + resampled(stretch, Overlap::of_rows(stretch.step, batch.least_rows), blockIdx.z * run_length,
                          {0, batch.image.depth}, rows, windows[threadIdx.y], weighted_rows);
  }
  return count;
}

template <bool level>
__global__ void __launch_bounds__(32 * warps, 4) gather_kernel(Batch batch, VoxelRule rule, float* image) {
  __shared__ SampleQueue queues[warps];
  wait_for_earlier_kernels();
  const int x = blockIdx.x * side_x + threadIdx.y % side_x;
  const int y = blockIdx.y * side_y + threadIdx.y / side_x;
  if (x >= batch.image.width || y >= batch.image.planes) return;
  const int* starts = batch.by_line.starts + y * batch.image.width + x;
  const int end = starts[1];
  const std::size_t first = batch.image.index(y, x);
  const int slices = batch.image.depth;
  const int own_quad = blockIdx.z * 32 + threadIdx.x;
  const int quad = min(own_quad, batch.image.pitch / 4 - 1);
  const int slice = blockIdx.z * run_length + threadIdx.x;

  Quad sum{};
  if constexpr (level) {
    sum = quad_or_zeros(rule.carried, first / 4 + quad);
  } else if (rule.carried != nullptr) {
    for_each_spread(sum, slice,
                    [&](float& value, int z) { value = z < slices ? rule.carried[first + z] : 0.0F; });
  }
  rule.carried = nullptr;

  SampleQueue& queue = queues[threadIdx.y];
  for (int next = starts[0]; next < end;) {
    const int count = queue.fill<level>(batch.by_line, next, end);
    if constexpr (level) {
      gather_level(batch, queue, count, quad, sum);
      next += count;
    } else {
      next += gather_stretched(batch, queue, count, next + count < end, sum);
    }
  }

  if constexpr (level) {
    if (quad == own_quad) update(rule, sum, image, first / 4 + quad);
  } else {
    for_each_spread(sum, slice, [&](float value, int z) {
      if (z < slices) update(rule, value, image, first + z);
    });
  }
}

__global__ void __launch_bounds__(32 * warps)
    reslice_kernel(traced::Reslicing reslicing, const float* from, VoxelRule rule, float* to) {
  wait_for_earlier_kernels();
  const int x = blockIdx.x * warps + threadIdx.y;
  if (x >= reslicing.to.width) return;
  __shared__ Window windows[warps];
  const Quad* line = quads(from + reslicing.from.index(blockIdx.y, x));
  const int slice = blockIdx.z * run_length + threadIdx.x;
  Quad values =
      reslicing.weight * resampled(reslicing.stretch, reslicing.overlap, blockIdx.z * run_length,
                                   {0, reslicing.to.depth}, {0, reslicing.from.depth}, windows[threadIdx.y],
                                   [&](int quad) { return __ldg(line + quad); });
  for_each_spread(values, slice, [&](float value, int z) {
    if (z < reslicing.to.depth) update(rule, value, to, reslicing.to.index(blockIdx.y, x, z));
  });
}

}  // namespace

void TracedKernels::reslice(const traced::Reslicing& reslicing, const float* from, const VoxelRule& rule,
                            float* to) {
  const Layout& image = reslicing.to;
  const dim3 blocks(divide_up(image.width, warps), image.planes, divide_up(image.depth, run_length));
  launch(stream_, reslice_kernel, {blocks, dim3(32, warps)}, reslicing, from, rule, to);
}

void TracedKernels::gather(const Batch& batch, const VoxelRule& rule, float* image) {
  const dim3 blocks(divide_up(batch.image.width, side_x), divide_up(batch.image.planes, side_y),
                    divide_up(batch.image.depth, run_length));
  launch(stream_, batch.level ? gather_kernel<true> : gather_kernel<false>, {blocks, dim3(32, warps)}, batch,
         rule, image);
}

}  // namespace photopeak::gpu
