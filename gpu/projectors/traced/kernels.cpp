#include "gpu/projectors/traced/kernels.hpp"

std::unique_ptr<photopeak::traced::Kernels> photopeak::traced::Kernels::on(const gpu::Stream& stream) {
  return std::make_unique<gpu::TracedKernels>(stream);
}
