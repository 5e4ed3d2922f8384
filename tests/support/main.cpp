#include <gmock/gmock.h>

#include <cstdlib>

/// ITK leaks a stream for a data file that is missing.
extern "C" const char* __lsan_default_suppressions() {  // NOLINT(bugprone-reserved-identifier,readability-*)
  return "leak:MetaImage::ReadStream\n";
}

int main(int argc, char** argv) {
  // Property tests are seeded and quick, unless the caller sets RC_PARAMS for a longer search.
  setenv("RC_PARAMS", "seed=1 max_success=25", /*overwrite=*/0);
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
