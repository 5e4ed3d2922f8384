// Stands in for the CUDA back end in a build without nvcc.

#include "gpu/backend.hpp"

#include "recon/core/error.hpp"

namespace photopeak::gpu {

int device_count() {
  return 0;
}

std::string unavailable_reason(int /*ordinal*/) {
  return "this build has no CUDA support";
}

std::shared_ptr<Backend> make_backend(int ordinal) {
  throw Error("cannot use CUDA: {}", unavailable_reason(ordinal));
}

std::shared_ptr<void> visit_card(int /*ordinal*/) {
  return nullptr;
}

std::shared_ptr<void> allocate_for_others(int /*ordinal*/, std::size_t /*bytes*/) {
  return nullptr;
}

}  // namespace photopeak::gpu
