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

/// The stretched values at `target` and at every 32nd after it. `source` is read at the indices in `range`.
template <class Source>
__device__ __forceinline__ Quad resampled(const Stretch& stretch, const Overlap& overlap, int target,
                                          IndexRange range, Source source) {
  int first[4];
  float distance[4];
  float sums[4] = {};
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const float place = fmaf(static_cast<float>(target + 32 * i), stretch.step, stretch.first);
    const float tap = overlap.first_tap(place);
    first[i] = static_cast<int>(tap);
    distance[i] = tap - place;
  }
  const int taps = overlap.taps();
#pragma unroll 2
  for (int k = 0; k < taps; ++k) {
    float values[4];
#pragma unroll
    for (int i = 0; i < 4; ++i)
      values[i] = within(first[i] + k, range.begin, range.end) ? source(first[i] + k) : 0.0F;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      sums[i] = fmaf(overlap.at(distance[i]), values[i], sums[i]);
      distance[i] += 1;
    }
  }
  return {sums[0], sums[1], sums[2], sums[3]};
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
