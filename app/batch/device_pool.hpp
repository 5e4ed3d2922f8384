#pragma once

#include <oneapi/tbb/concurrent_queue.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <memory>

#include "app/job/devices.hpp"

namespace photopeak::batch {

/// A warm back end for each GPU, or one for the CPU, lent to one thread at a time.
class DevicePool {
 public:
  /// Throws if the job asks for a GPU and there is none.
  explicit DevicePool(const Job& job) : gpus_(count_gpus(job)) {
    for (int ordinal = 0; ordinal < std::max(gpus_, 1); ++ordinal) {
      free_.push(&all_.emplace_back(machine_devices(Devices::Lifetime::many_jobs, ordinal)));
      warm_up(all_.back(), job);
    }
    if (!has_gpu()) all_.front().choose(job.device, 0);
  }

  [[nodiscard]] int size() const { return static_cast<int>(all_.size()); }
  [[nodiscard]] bool has_gpu() const { return gpus_ > 0; }
  /// Waits for a free one.
  void lend(const std::function<void(Devices&)>& work) {
    Devices* devices = nullptr;
    free_.pop(devices);
    const std::shared_ptr<Devices> loan(devices, [this](Devices* lent) { free_.push(lent); });
    work(*loan);
  }

 private:
  int gpus_;
  std::deque<Devices> all_;
  tbb::concurrent_bounded_queue<Devices*> free_;
};

}  // namespace photopeak::batch
