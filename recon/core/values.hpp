#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace photopeak {

// Large arrays, on huge pages where the system gives them: a fault for each small page costs more than most
// of what is done with it.

/// Empty, with room for `count`.
std::vector<float> reserve_values(std::size_t count);
/// Zeros.
std::vector<float> allocate_values(std::size_t count);
std::vector<float> copy_values(std::span<const float> values);

}  // namespace photopeak
