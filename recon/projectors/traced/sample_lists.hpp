#pragma once

#include <span>

#include "recon/backend/backend.hpp"
#include "recon/projectors/traced/tracer.hpp"

namespace photopeak::traced {

/// The samples of some views, sorted for either direction, and room for their tables, all on a device.
class SampleLists {
 public:
  SampleLists(Backend& backend, const Tracer& tracer, std::span<const TracedView> views, float* layers);

  /// What a view adds to one of these, and what one takes besides.
  static std::size_t bytes(const Tracer& tracer, const TracedView& view);
  static std::size_t fixed_bytes(const Tracer& tracer);

  [[nodiscard]] const Batch& batch() const { return batch_; }

 private:
  struct List {
    Buffer<int> starts;
    Buffer<Sample> samples;
    Buffer<Stretch> stretches;
  };
  class Sorter;

  List by_bin_;
  List by_line_;
  Buffer<Ray> rays_;
  Buffer<Half> tables_;
  Batch batch_;
};

}  // namespace photopeak::traced
