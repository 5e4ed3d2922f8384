#pragma once

#include "gpu/runtime.hpp"
#include "recon/backend/operations.hpp"

/// The kernels behind the back end's operations on whole buffers. All pointers are for the card.
namespace photopeak::gpu {

void pack(const Stream& stream, const float* host_order, const Layout& layout, float padding, float* packed);
void unpack(const Stream& stream, const float* packed, const Layout& layout, float* host_order);

void run(const Stream& stream, const op::Elementwise& operation, const Layout& layout);

inline constexpr int most_partial_sums = 256;

/// Leaves a few partial sums, to be added in order, and returns how many. Reductions that follow the
/// `first` of a series may overtake it.
int reduce(const Stream& stream, const op::Reduction& reduction, bool first, op::Sums* partial_sums);

}  // namespace photopeak::gpu
