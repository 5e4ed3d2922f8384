#include <cub/device/device_scan.cuh>

#include "gpu/launch.cuh"
#include "recon/scatter/kernels.hpp"

namespace photopeak::scatter {
namespace {

constexpr int block_threads = 256;
constexpr int warp_threads = 32;
static_assert(directions == warp_threads);

template <class Held>
__global__ void run_step(Held step, Layout layout) {
  gpu::wait_for_earlier_kernels();
  const unsigned i = blockIdx.y * blockDim.x + threadIdx.x;
  if (i < layout.width * layout.pitch)
    step.template run<1>(layout, blockIdx.x, i / layout.pitch, i % layout.pitch);
}

/// Each thread follows one photon after another. After every step its warp scores the collisions together,
/// with a direction to each thread, so that their atomic additions fall in one cache line.
__global__ void __launch_bounds__(block_threads) follow_photons(Transport transport, Scoring scoring) {
  __shared__ Collision of_thread[block_threads];
  gpu::wait_for_earlier_kernels();
  const int direction = threadIdx.x % warp_threads;
  const Collision* of_warp = of_thread + threadIdx.x - direction;
  const int photons = transport.photons();
  int next = blockIdx.x * blockDim.x + threadIdx.x;
  Photon photon{};
  while (true) {
    if (photon.weight == 0 && next < photons) {
      const int cell = transport.birthplace(next);
      photon = transport.emit(cell, next - transport.born_before(cell));
      next += gridDim.x * blockDim.x;
    }
    if (!__any_sync(~0U, photon.weight > 0)) return;
    bool scores = false;
    if (photon.weight > 0) {
      Flight flight = transport.fly(photon);
      photon = flight.photon;
      flight.collision.cell = scoring.place[flight.collision.cell];
      scores = flight.collision.weight > 0 && flight.collision.cell >= 0;
      of_thread[threadIdx.x] = flight.collision;
    }
    __syncwarp();
    for (unsigned left = __ballot_sync(~0U, scores); left != 0; left &= left - 1) {
      const Collision collision = of_warp[__ffs(static_cast<int>(left)) - 1];
      const int angle = scoring.angle(collision, direction);
      for (int window = 0; window < scoring.windows; ++window) {
        if (collision.level >= __ldg(scoring.counted_levels + window)) continue;
        const int score = scoring.whole(collision, __ldg(scoring.scores_of(collision, window) + angle));
        if (score != 0) atomicAdd(scoring.sums_of(collision.cell, window) + direction, score);
      }
    }
    __syncwarp();
  }
}

class CudaKernels final : public Kernels {
 public:
  explicit CudaKernels(const gpu::Stream& stream) : stream_(stream) {}

  void run(const Step& step, const Layout& layout) override {
    const gpu::Shape shape{dim3(layout.planes, divide_up(layout.width * layout.pitch, block_threads)),
                           dim3(block_threads)};
    std::visit(
        [&]<class Held>(const Held& held) { gpu::launch(stream_, run_step<Held>, shape, held, layout); },
        step);
  }

  void accumulate(std::span<int> numbers) override {
    std::size_t bytes = 0;
    const auto scan = [&](void* scratch) {
      gpu::check(cub::DeviceScan::InclusiveSum(scratch, bytes, numbers.data(), numbers.data(),
                                               static_cast<int>(numbers.size()), stream_.handle()),
                 "numbering the photons");
    };
    scan(nullptr);  // This only asks how much scratch memory it needs.
    scan(stream_.allocate(bytes).get());
  }

  void follow(const Transport& transport, const Scoring& scoring, const std::stop_token& /*stop*/) override {
    constexpr int blocks_on_multiprocessor = 4;
    gpu::launch(stream_, follow_photons,
                {dim3(blocks_on_multiprocessor * stream_.multiprocessors()), dim3(block_threads)}, transport,
                scoring);
  }

 private:
  const gpu::Stream& stream_;
};

}  // namespace

std::unique_ptr<Kernels> Kernels::on(const gpu::Stream& stream) {
  return std::make_unique<CudaKernels>(stream);
}

}  // namespace photopeak::scatter
