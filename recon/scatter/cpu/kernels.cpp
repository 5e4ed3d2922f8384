#include "recon/scatter/kernels.hpp"

#include <algorithm>
#include <numeric>

#include "recon/core/cancel.hpp"
#include "recon/cpu/thread_pool.hpp"
#include "recon/scatter/cpu/tasks.hpp"

namespace photopeak::scatter {
namespace {

class CpuKernels final : public Kernels {
 public:
  explicit CpuKernels(cpu::ThreadPool& pool) : pool_(pool), piles_(std::max(2 * pool.threads(), 8)) {}

  void run(const Step& step, const Layout& layout) override {
    pool_.for_each(layout.planes, [&](int plane) { run_plane_vectorised(step, layout, plane); });
  }

  void accumulate(std::span<int> numbers) override {
    std::partial_sum(numbers.begin(), numbers.end(), numbers.begin());
  }

  /// A CPU cannot add vectors atomically. So each round first lists its collisions, and then scores them.
  void follow(const Transport& transport, const Scoring& scoring, const std::stop_token& stop) override {
    constexpr int photons_in_round = 1 << 18;
    const int tasks = static_cast<int>(piles_.size());
    const int photons_in_task = divide_up(photons_in_round, tasks);
    const int photons = transport.photons();
    for (int first = 0; first < photons; first += tasks * photons_in_task) {
      throw_if_cancelled(stop);
      const int each = std::min(photons_in_task, divide_up(photons - first, tasks));
      pool_.deal(tasks, [&](int task) {
        for (std::vector<Collision>& pile : piles_[task]) pile.clear();
        const int begin = first + task * each;
        if (begin < photons)
          follow_photons(transport, scoring, {begin, std::min(begin + each, photons)}, piles_[task]);
      });
      pool_.for_each(std::tuple_size_v<Piles>, [&](int pile) {
        for (const Piles& of_task : piles_) score_collisions(scoring, of_task[pile]);
      });
    }
  }

 private:
  cpu::ThreadPool& pool_;
  std::vector<Piles> piles_;  ///< For each task of a round.
};

}  // namespace

std::unique_ptr<Kernels> Kernels::on(cpu::ThreadPool& pool) {
  return std::make_unique<CpuKernels>(pool);
}

}  // namespace photopeak::scatter
