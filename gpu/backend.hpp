#pragma once

#include <memory>
#include <string>

#include "recon/backend/backend.hpp"

namespace photopeak::gpu {

/// The number of NVIDIA cards that the driver shows; 0 without a driver, or in a build without CUDA.
int device_count();

/// Why the card cannot be used, in words for the user; empty if it can.
std::string unavailable_reason(int ordinal = 0);

/// Throws an `Error` with that reason if the card cannot be used. The first call creates the CUDA context,
/// which takes a quarter of a second or more. Any thread may go on to use the result.
std::shared_ptr<Backend> make_backend(int ordinal = 0);

// For working beside another library, such as PyTorch.

/// Makes a card the calling thread's current one, and the earlier one again when the result is dropped.
std::shared_ptr<void> visit_card(int ordinal);

/// Memory to hand over. It needs no back end, and freeing it waits for all of the card's work.
std::shared_ptr<void> allocate_for_others(int ordinal, std::size_t bytes);

}  // namespace photopeak::gpu
