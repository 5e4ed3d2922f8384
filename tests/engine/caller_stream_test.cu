#include <cuda_runtime.h>

#include <chrono>
#include <thread>

#include "recon/projectors/dense_projector.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/studies.hpp"

namespace photopeak::test {
namespace {

void hold_up(void* /*unused*/) {
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
}

using CallersStream = BackendTest;

// The caller's stream delivers the image late and takes the result at once. A projector that did not wait for
// the first, or hold back the second, would leave zeros.
TEST_P(CallersStream, OrdersAProjectionBetweenItsOwnWork) {
  const SpectModel model = full_model(32, 12, 16);
  const std::vector<float> activity = lopsided_activity(model.grid);
  const std::vector<float> expected = project(backend(), model, activity);
  DenseProjector projector(backend(), model);
  const Buffer<float> source = backend().upload(activity);
  Buffer<float> image = backend().zeros<float>(activity.size());
  Buffer<float> projections = backend().zeros<float>(expected.size());
  Buffer<float> taken = backend().zeros<float>(expected.size());
  backend().finish();

  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  cudaLaunchHostFunc(stream, hold_up, nullptr);
  cudaMemcpyAsync(image.data(), source.data(), source.bytes(), cudaMemcpyDeviceToDevice, stream);
  projector.forward(0, image.data(), projections.data(), stream);
  cudaMemcpyAsync(taken.data(), projections.data(), taken.bytes(), cudaMemcpyDeviceToDevice, stream);
  ASSERT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
  cudaStreamDestroy(stream);
  EXPECT_LT(relative_l2(backend().download(taken), expected), 1e-6);
}

PHOTOPEAK_TEST_ON(CallersStream, "cuda");

}  // namespace
}  // namespace photopeak::test
