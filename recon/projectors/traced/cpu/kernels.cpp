#include "recon/projectors/traced/kernels.hpp"

#include <algorithm>

#include "recon/cpu/thread_pool.hpp"
#include "recon/projectors/traced/cpu/tasks.hpp"

namespace photopeak::cpu {
namespace {

using traced::Batch;

constexpr int bins_in_task = 8;
constexpr int patch_side = 8;

IndexRange piece(int number, int size, int end) {
  return {number * size, std::min((number + 1) * size, end)};
}

class TracedKernels final : public traced::Kernels {
 public:
  explicit TracedKernels(ThreadPool& pool) : pool_(pool) {}

  void tabulate(const Batch& batch, const float* mu) override {
    pool_.for_each(batch.ray_count, [&](int i) { tabulate_ray(batch, batch.rays[i], mu); });
  }

  void cast(const Batch& batch, const float* image) override {
    const int pieces = divide_up(batch.bins, bins_in_task);
    pool_.for_each(batch.views * pieces, [&](int i) {
      (batch.level ? cast_level : cast_stretched)(batch, i / pieces,
                                                  piece(i % pieces, bins_in_task, batch.bins), image);
    });
  }

  void gather(const Batch& batch, const VoxelRule& rule, float* image) override {
    const int across = divide_up(batch.image.width, patch_side);
    pool_.for_each(across * divide_up(batch.image.planes, patch_side), [&](int i) {
      const Patch patch{piece(i % across, patch_side, batch.image.width),
                        piece(i / across, patch_side, batch.image.planes)};
      (batch.level ? gather_level : gather_stretched)(batch, patch, rule, image);
    });
  }

  void reslice(const traced::Reslicing& reslicing, const float* from, const VoxelRule& rule,
               float* to) override {
    pool_.for_each(reslicing.to.planes, [&](int y) { reslice_plane(reslicing, y, from, rule, to); });
  }

 private:
  ThreadPool& pool_;
};

}  // namespace
}  // namespace photopeak::cpu

std::unique_ptr<photopeak::traced::Kernels> photopeak::traced::Kernels::on(cpu::ThreadPool& pool) {
  return std::make_unique<cpu::TracedKernels>(pool);
}
