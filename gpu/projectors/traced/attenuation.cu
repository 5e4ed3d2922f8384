// The rays' tables, by a running sum from the detector's side. A block takes a `Ray`, and a thread a row.

#include <cuda_fp16.h>

#include "gpu/launch.cuh"
#include "gpu/projectors/traced/kernels.hpp"

namespace photopeak::gpu {
namespace {

constexpr int block_threads = 128;

__global__ void __launch_bounds__(block_threads)
    tabulate_kernel(traced::Batch batch, const float* __restrict mu) {
  wait_for_earlier_kernels();
  const traced::Ray ray = batch.rays[blockIdx.x];
  auto* __restrict tables = reinterpret_cast<__half*>(batch.tables);
  for (int row = ray.tabulated_rows.begin + threadIdx.x; row < ray.tabulated_rows.end; row += block_threads) {
    const float half_step_cm = 0.5F * ray.depth_cm_per_step * ray.secant(row);
    const float obliquity = ray.obliquity(row);
    float exponent = 0;
#pragma unroll 4
    for (int step = 0; step < ray.steps; ++step) {
      const float half_own = mu != nullptr ? half_step_cm * ray.mu_at(mu, batch.medium, step, row) : 0.0F;
      const float at_middle = exponent - half_own;
      exponent = at_middle - half_own;
      tables[ray.table_index(step, row)] = __float2half_rn(expf(at_middle) * obliquity);
    }
  }
}

}  // namespace

void TracedKernels::tabulate(const traced::Batch& batch, const float* mu) {
  if (batch.ray_count > 0)
    launch(stream_, tabulate_kernel, {dim3(batch.ray_count), block_threads}, batch, mu);
}

}  // namespace photopeak::gpu
