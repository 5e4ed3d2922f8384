#pragma once

#include <memory>
#include <optional>
#include <span>

#include "recon/projectors/projector.hpp"

namespace photopeak {

struct DenseSettings {
  int subsets = 1;
  /// The caller's images, by default on the model's grid. They have its voxels, but may be narrower and may
  /// start and end at other slices. Past their ends the activity goes on as it is in their last slice, and
  /// beside them there is none.
  std::optional<Grid> grid;
  /// The bins in which these are `not_measured` are left out of the model. Empty if there are none.
  std::span<const float> counts;
  std::size_t memory_bytes = 0;  ///< The most that it may take; 0 for what is free.
};

/// A projector for other programs: on their own dense arrays in the device's memory, [z][y][x] and
/// [view][row][column], with values of either sign, and in the order of their own stream. It allocates
/// nothing in a call. The whole result is written, and is 0 in the bins that are left out and in the other
/// subsets' views. The adjoint does not look at those bins.
class DenseProjector {
 public:
  /// It keeps the back end alive. The model and the counts need not outlive it.
  DenseProjector(Backend& backend, const SystemModel& model, const DenseSettings& settings = {});

  [[nodiscard]] Backend& backend() const { return projector_->backend(); }
  [[nodiscard]] const Subsets& subsets() const { return projector_->subsets(); }
  [[nodiscard]] std::array<int, 3> image_shape() const;
  [[nodiscard]] std::array<int, 3> data_shape() const;

  // Without a subset, these take all of the views.
  void forward(std::optional<int> subset, const float* image, float* projections,
               CallerStream stream = nullptr);
  void adjoint(std::optional<int> subset, const float* projections, float* image,
               CallerStream stream = nullptr);

 private:
  void place(const Grid& callers, const Grid& modelled);
  void pack_image(const float* image);
  void unpack_image(float* image);
  void find_seen_voxels();
  /// Of so many whole slices of a dense image.
  [[nodiscard]] Layout dense_layout(int slices) const;

  ModelShape shape_;
  int slices_ = 0;  ///< The caller's.
  /// The model's slices from `begin_` up to `end_` are the caller's from `first_shared_` on.
  int begin_ = 0;
  int end_ = 0;
  int first_shared_ = 0;
  Layout window_;                  ///< The model's lines that the caller's images have,
  std::size_t window_offset_ = 0;  ///< and where they start.
  std::ptrdiff_t slice_voxels_ = 0;
  Buffer<float> source_;
  Buffer<float> sum_;  ///< Apart from `source_`, so that the voxels which the model does not hold stay 0.
  Buffer<float> projections_;
  Buffer<float> measured_;  ///< 1 or 0 for each bin; empty if all are measured.
  Buffer<float> seen_;      ///< The same for each voxel; empty unless rounding leaves noise in unseen ones.
  Buffer<float> extended_;  ///< A dense image of the model's slices, if they reach past the caller's.
  std::unique_ptr<Projector> projector_;
};

}  // namespace photopeak
