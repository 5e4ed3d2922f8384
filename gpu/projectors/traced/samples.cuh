#pragma once

#include "gpu/quad.cuh"
#include "recon/projectors/traced/batch.hpp"

/// A warp takes one sample at a time, and makes a *run* of 128 values of it, four in each thread. In a level
/// batch those four are neighbours, and one access. Otherwise they are 32 apart, so that what the threads
/// read at once lies close together.
namespace photopeak::gpu {

using traced::Overlap;
using traced::Sample;
using traced::Stretch;

inline constexpr int run_length = 128;
/// So many samples of a level batch are loaded before the first is used.
inline constexpr int samples_in_flight = 4;

/// A warp's next samples. Its threads fetch one each, so the wait for memory comes once in 32.
struct SampleQueue {
  Sample samples[32];
  Stretch stretches[32];

  /// Returns how many there are. The places after them hold the last one, with no weight.
  template <bool level>
  __device__ __forceinline__ int fill(const traced::SampleList& list, int begin, int end) {
    const int index = begin + threadIdx.x;
    __syncwarp();
    Sample sample = list.samples[min(index, end - 1)];
    if (index >= end) sample.weight = 0;
    samples[threadIdx.x] = sample;
    if constexpr (!level) stretches[threadIdx.x] = list.stretches[min(index, end - 1)];
    __syncwarp();
    return min(32, end - begin);
  }
};

__device__ __forceinline__ Quad table_quad(const traced::Batch& batch, const Sample& sample, int quad) {
  return widened(__ldg(reinterpret_cast<const HalfQuad*>(batch.tables) + (sample.table + quad)));
}

__device__ __forceinline__ float table_value(const traced::Half* line, int row) {
  return __half2float(__ushort_as_half(__ldg(line + row)));
}

__device__ __forceinline__ bool within(int index, int begin, int end) {
  return static_cast<unsigned>(index - begin) < static_cast<unsigned>(end - begin);
}

/// A warp's copy of a part of the line that it stretches, and a quad of zeros after that.
struct Window {
  static constexpr int length = 256;
  Quad quads[length / 4 + 1];
};

/// A thread's four values of the stretched run from `run_start`. Only the `targets` are sure to be made.
/// `source` gives the line's quads, which are 0 outside `range`.
template <class Source>
__device__ __forceinline__ Quad resampled(const Stretch& stretch, const Overlap& overlap, int run_start,
                                          IndexRange targets, IndexRange range, Window& window,
                                          Source source) {
  const auto place_of = [&](int target) {
    return fmaf(static_cast<float>(target), stretch.step, stretch.first);
  };
  const float one_end = place_of(max(targets.begin, run_start));
  const float other_end = place_of(min(targets.end, run_start + run_length) - 1);
  const int begin = max(range.begin, static_cast<int>(fminf(one_end, other_end) - overlap.reach)) & ~3;
  const int end = min(range.end, static_cast<int>(fmaxf(one_end, other_end) + overlap.reach) + 1);
  // The overlap over its greatest value is a saturated ramp, which is one instruction.
  const float slope = 1 / overlap.most;
  const float peak = overlap.reach * slope;
  const int taps = overlap.taps();
  const auto* values = reinterpret_cast<const float*>(window.quads);
  float sums[4] = {};
#pragma unroll 1
  for (int first = begin; first < end; first += Window::length) {
    const int count = (min(end - first, Window::length) + 3) >> 2;
    __syncwarp();
#pragma unroll 1
    for (int i = threadIdx.x; i < count; i += 32) window.quads[i] = source((first >> 2) + i);
    if (threadIdx.x == 0) window.quads[count] = {};
    __syncwarp();
    const unsigned zero_at = 4 * count;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const int target = run_start + 32 * i;
      if (target >= targets.end || target + 32 <= targets.begin) continue;
      const float place = place_of(target + threadIdx.x);
      const float tap = overlap.first_tap(place);
      const auto add_tap = [&](int k) {
        const float weight = saturated(fmaf(-slope, fabsf(tap - place + static_cast<float>(k)), peak));
        sums[i] = fmaf(weight, values[min(static_cast<unsigned>(static_cast<int>(tap) - first + k), zero_at)],
                       sums[i]);
      };
      // Taps beyond the last have no weight, and cost less than a loop's turns would.
      add_tap(0), add_tap(1), add_tap(2);
#pragma unroll 1
      for (int k = 3; k < taps; k += 2) add_tap(k), add_tap(k + 1);
    }
  }
  return overlap.most * Quad{sums[0], sums[1], sums[2], sums[3]};
}

/// Calls `visit` with each of a thread's values of a stretched run, and its index.
template <class Visit>
__device__ __forceinline__ void for_each_spread(Quad& values, int target, Visit visit) {
  visit(values.x, target);
  visit(values.y, target + 32);
  visit(values.z, target + 64);
  visit(values.w, target + 96);
}

}  // namespace photopeak::gpu
