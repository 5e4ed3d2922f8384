#pragma once

#include <memory>
#include <span>
#include <stop_token>

#include "recon/backend/queues.hpp"
#include "recon/scatter/steps.hpp"

namespace photopeak::scatter {

/// What a device does for `ScatterModel`.
class Kernels {
 public:
  static std::unique_ptr<Kernels> on(cpu::ThreadPool& pool);
  static std::unique_ptr<Kernels> on(const gpu::Stream& stream);
  virtual ~Kernels() = default;

  virtual void run(const Step& step, const Layout& layout) = 0;
  /// Replaces each number by the sum of itself and those before it.
  virtual void accumulate(std::span<int> numbers) = 0;
  /// Follows every photon to its end, and scores its collisions.
  virtual void follow(const Transport& transport, const Scoring& scoring, const std::stop_token& stop) = 0;
};

/// Plain loops, one photon at a time.
std::unique_ptr<Kernels> make_reference_kernels();

}  // namespace photopeak::scatter
