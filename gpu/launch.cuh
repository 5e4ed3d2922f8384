#pragma once

#include <cuda_runtime.h>

#include "gpu/runtime.hpp"

namespace photopeak::gpu {

/// For a block: what it gets without asking, and what every card from Turing on can give.
inline constexpr int usual_shared_bytes = 48 * 1024;
inline constexpr int most_shared_bytes = 64 * 1024;

struct Shape {
  dim3 blocks;
  dim3 threads;
  std::size_t shared_bytes = 0;
};

/// A kernel that goes through `launch` calls this before it touches global memory that another may write.
__device__ __forceinline__ void wait_for_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

/// Lets the next kernel in at once, to do what comes before its `wait_for_earlier_kernels`.
__device__ __forceinline__ void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

/// Queues a kernel. From Hopper on, its start-up overlaps the end of the one before, which matters when
/// kernels take microseconds.
template <class... Parameters, class... Arguments>
void launch(const Stream& stream, void (*kernel)(Parameters...), const Shape& shape,
            const Arguments&... arguments) {
  const cudaStream_t handle = stream.handle();
  if (shape.shared_bytes > usual_shared_bytes) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most_shared_bytes),
          "asking for shared memory");
  }
  cudaLaunchAttribute overlap{.id = cudaLaunchAttributeProgrammaticStreamSerialization};
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{.gridDim = shape.blocks,
                                  .blockDim = shape.threads,
                                  .dynamicSmemBytes = shape.shared_bytes,
                                  .stream = handle,
                                  .attrs = &overlap,
                                  .numAttrs = stream.overlaps_launches() ? 1U : 0U};
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "starting a kernel");
}

/// The sum of `value` over each `lanes` neighbours of a warp, a power of two, in a fixed order. All get it.
__device__ __forceinline__ double warp_sum(double value, int lanes = 32) {
  for (int distance = lanes / 2; distance > 0; distance /= 2) value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

/// The sum of `value` over a 1-D block of whole warps, in a fixed order. Thread 0 gets it.
__device__ __forceinline__ double block_sum(double value) {
  __shared__ double of_warp[32];
  value = warp_sum(value);
  __syncthreads();
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (unsigned warp = 1; warp < blockDim.x / 32; ++warp) value += of_warp[warp];
  }
  return value;
}

}  // namespace photopeak::gpu
