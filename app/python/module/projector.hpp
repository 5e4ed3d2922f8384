#pragma once

#include <nanobind/ndarray.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>

#include "app/python/module/parts.hpp"
#include "recon/projectors/dense_projector.hpp"

namespace photopeak::python {

/// A projector with a back end of its own, on arrays that come through DLPack. Threads take turns at it.
class SharedProjector {
 public:
  using Source = nb::ndarray<const float, nb::c_contig>;
  using Target = nb::ndarray<float, nb::c_contig>;

  /// `card` is the back end's, if it has one.
  SharedProjector(std::unique_ptr<DenseProjector> projector, std::optional<int> card)
      : projector_(std::move(projector)), card_(card) {}
  SharedProjector(const SharedProjector&) = delete;
  SharedProjector& operator=(const SharedProjector&) = delete;
  ~SharedProjector();

  [[nodiscard]] const DenseProjector& projector() const { return *projector_; }
  [[nodiscard]] std::optional<int> card() const { return card_; }

  /// To each of the images, or sets of projections, that the source holds. Both arrays are on the host, or
  /// both are on the card, and then the work is queued on the caller's `stream`.
  void apply(bool adjoint, const Source& source, const Target& target, std::optional<int> subset,
             std::uintptr_t stream);
  /// Waits for the work that is queued.
  void finish();

 private:
  [[nodiscard]] std::shared_ptr<void> visit_card() const;
  template <class Work>
  void in_turn(Work work);

  std::mutex mutex_;
  std::unique_ptr<DenseProjector> projector_;
  std::optional<int> card_;
};

}  // namespace photopeak::python
