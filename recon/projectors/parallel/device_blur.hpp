#pragma once

#include <algorithm>

#include "recon/backend/backend.hpp"
#include "recon/projectors/parallel/plan.hpp"

namespace photopeak::parallel {

/// A `BlurPlan` on a device.
class DeviceBlur {
 public:
  DeviceBlur() = default;
  DeviceBlur(Backend& backend, const BlurPlan& plan)
      : lateral_(backend.upload(plan.lateral)),
        axial_(backend.upload(plan.axial)),
        taps_(backend.upload(plan.taps)),
        most_axial_taps_(std::ranges::max(plan.axial, {}, &Filter::count).count) {}

  [[nodiscard]] Blur from_view(int view) const {
    return {lateral_.data(), axial_.data() + view * lateral_.size(), taps_.data(), most_axial_taps_};
  }

 private:
  Buffer<Filter> lateral_;
  Buffer<Filter> axial_;
  Buffer<float> taps_;
  int most_axial_taps_ = 0;
};

}  // namespace photopeak::parallel
