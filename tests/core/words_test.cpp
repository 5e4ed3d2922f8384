#include "recon/core/words.hpp"

#include <gtest/gtest.h>

namespace photopeak {
namespace {

TEST(Words, ANumberIsFiniteWithOneSignAndNothingAfterIt) {
  EXPECT_EQ(to_number(" +2.5e+1 "), 25);
  EXPECT_EQ(to_number("-.5"), -0.5);
  for (const char* text : {"", "+", "++1", "+-1", "-+1", "+ 1", "1 2", "1,5", "1mm", "nan", "inf", "1e999"})
    EXPECT_EQ(to_number(text), std::nullopt) << text;
}

}  // namespace
}  // namespace photopeak
