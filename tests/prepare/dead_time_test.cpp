#include "recon/prepare/dead_time.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "tests/prepare/scans.hpp"
#include "tests/support/refusal.hpp"

namespace photopeak::test {
namespace {

TEST(DeadTime, EachViewLosesByItsOwnRateInAllWindows) {
  // The last window lies within the first, so its counts are among that one's.
  Scan scan = flat_scan({window(126, 154), window(108, 126), window(135, 145)}, {3, 1, 2});
  const auto true_cps = [](std::size_t view) { return 2e4 * (1.0 + static_cast<double>(view)); };
  const auto live = [&](std::size_t view) { return std::exp(-true_cps(view) * 2e-6); };
  const std::size_t pixels = scan.detector.pixels();
  for (std::size_t bin = 0; bin < scan.counts.size(); ++bin) {
    const std::size_t view = bin / pixels % scan.views.size();
    scan.counts[bin] *=
        static_cast<float>(true_cps(view) * live(view) * 10 / 4 / static_cast<double>(pixels));
  }
  const std::vector<ViewGeometry> without = make_plan({.scans = {scan}}, {}).views();
  const std::vector<ViewGeometry> with = make_plan({.scans = {scan}}, {.dead_time_us = 2}).views();
  for (std::size_t view = 0; view < with.size(); ++view)
    EXPECT_NEAR(with[view].scale / without[view].scale, live(view), 1e-5);

  for (View& view : scan.views) view.duration_s = 0;
  EXPECT_THAT(all_text(make_plan({.scans = {scan}}, {}).findings), testing::HasSubstr("Count rate: unknown"));
  EXPECT_REFUSED(make_plan({.scans = {scan}}, {.dead_time_us = 2}), "the time for each view");
}

}  // namespace
}  // namespace photopeak::test
