#include "recon/core/values.hpp"

#include <sys/mman.h>

#include <memory>

namespace photopeak {

std::vector<float> reserve_values(std::size_t count) {
  constexpr std::size_t huge_page = 2 << 20;
  std::vector<float> values;
  values.reserve(count);
  void* start = values.data();
  std::size_t bytes = count * sizeof(float);
  if (std::align(huge_page, huge_page, start, bytes) != nullptr) {
    madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
  return values;
}

std::vector<float> allocate_values(std::size_t count) {
  std::vector<float> values = reserve_values(count);
  values.resize(count);
  return values;
}

std::vector<float> copy_values(std::span<const float> values) {
  std::vector<float> copy = reserve_values(values.size());
  copy.assign(values.begin(), values.end());
  return copy;
}

}  // namespace photopeak
