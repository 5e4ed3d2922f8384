#include "recon/core/validate.hpp"

#include <limits>

#include "tests/support/refusal.hpp"

namespace photopeak {
namespace {

TEST(Validation, FindsOneValueThatIsNotFiniteWhereverItLies) {
  using Limits = std::numeric_limits<float>;
  std::vector<float> values;
  for (int i = 0; i < 100; ++i)
    values.insert(values.end(), {0.F, -0.F, Limits::max(), Limits::lowest(), Limits::denorm_min(), -1.F});
  EXPECT_NO_THROW(check_finite(values));
  for (const float bad :
       {Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN(), -Limits::quiet_NaN()}) {
    for (const int place : {0, 255, 256, 511, 512, 599}) {
      std::vector<float> spoilt = values;
      spoilt[place] = bad;
      EXPECT_REFUSED(check_finite(spoilt), "NaN or infinite");
    }
  }
}

}  // namespace
}  // namespace photopeak
