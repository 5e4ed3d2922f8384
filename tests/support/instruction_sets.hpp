#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace photopeak::test {

/// Runs `check` with the CPU's kernels held to each of their builds that this processor can run: the widest,
/// AVX2, and plain code. Other back ends run it once.
template <class Check>
void on_each_instruction_set(const std::string& backend, const Check& check) {
  constexpr auto avx512 = HWY_AVX3 | HWY_AVX3_DL;
  check();
  if (backend != "cpu") return;
  for (const auto disabled : {avx512, avx512 | HWY_AVX2}) {
    SCOPED_TRACE(disabled == avx512 ? "without AVX-512" : "without AVX2");
    hwy::DisableTargets(disabled);
    check();
  }
  hwy::DisableTargets(0);
}

}  // namespace photopeak::test
