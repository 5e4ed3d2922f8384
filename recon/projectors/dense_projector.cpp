#include "recon/projectors/dense_projector.hpp"

#include <algorithm>
#include <cmath>

#include "recon/core/error.hpp"

namespace photopeak {
namespace {

op::Mark clear(float* values) {
  return {.out = values, .in = values, .above = 0};
}

/// Clears the values where the mask is 0, if there is one. Unlike a product, this also clears the NaN that a
/// caller's 0 / 0 has left there.
void keep_where(const Buffer<float>& mask, Buffer<float>& values, const Layout& layout, Backend& backend) {
  if (mask.size() > 0)
    backend.run(op::Divide{.out = values.data(), .u = values.data(), .v = mask.data()}, layout);
}

/// A measured response is applied by FFT, whose rounding reaches every voxel.
bool spreads_rounding(const SystemModel& model) {
  const auto* camera = std::get_if<SpectModel>(&model);
  return camera != nullptr && std::holds_alternative<MeasuredResponse>(camera->response);
}

/// The first of the subsets that a call takes, and the one after its last.
std::pair<int, int> range_of(std::optional<int> subset, const Subsets& subsets) {
  const auto count = static_cast<int>(subsets.size());
  if (!subset) return {0, count};
  if (*subset < 0 || *subset >= count)
    throw UsageError("subset {} is not between 0 and {}", *subset, count - 1);
  return {*subset, *subset + 1};
}

}  // namespace

DenseProjector::DenseProjector(Backend& backend, const SystemModel& model, const DenseSettings& settings)
    : shape_(shape_of(backend, model)) {
  place(settings.grid.value_or(grid_of(model)), grid_of(model));
  const std::size_t usable = backend.usable_bytes(settings.memory_bytes);
  const bool masked = std::ranges::find(settings.counts, not_measured) != settings.counts.end();
  const std::size_t extended_voxels = end_ - begin_ < window_.depth ? window_.host_size() : 0;
  const std::size_t bytes = sizeof(float) * ((spreads_rounding(model) ? 3 : 2) * shape_.image.size() +
                                             extended_voxels + (masked ? 2 : 1) * shape_.projections.size());
  require_memory(bytes, usable);

  source_ = backend.zeros<float>(shape_.image.size());
  sum_ = backend.zeros<float>(shape_.image.size());
  projections_ = backend.zeros<float>(shape_.projections.size());
  extended_ = backend.uninitialised<float>(extended_voxels);
  if (masked) {
    measured_ = backend.packed(settings.counts, shape_.projections);
    backend.run(op::Mark{.out = measured_.data(), .in = measured_.data(), .threshold = not_measured},
                shape_.projections);
  }
  projector_ = make_projector(backend, model, settings.subsets, usable - bytes, Values::any_sign);
  if (spreads_rounding(model)) find_seen_voxels();
}

// In a voxel that no view sees, a caller's ML-EM would divide noise by noise, and diverge.
void DenseProjector::find_seen_voxels() {
  constexpr double least_share_of_mean = 1e-5;  // A hundred times the rounding of a float.
  backend().run(op::Mark{.out = projections_.data(), .in = projections_.data(), .elsewhere = 1},
                shape_.projections);
  keep_where(measured_, projections_, shape_.projections, backend());
  seen_ = backend().zeros<float>(shape_.image.size());
  for (int subset = 0; subset < std::ssize(subsets()); ++subset)
    projector_->adjoint(subset, projections_, {.carried = seen_.data()}, seen_, {});
  const double mean = backend().sum(op::Total{seen_.data()}, shape_.image).ratio();
  backend().run(op::Mark{.out = seen_.data(),
                         .in = seen_.data(),
                         .threshold = static_cast<float>(least_share_of_mean * mean)},
                shape_.image);
}

void DenseProjector::place(const Grid& callers, const Grid& modelled) {
  const Vec3 corner = modelled.voxel_at(callers.origin_mm);
  const auto whole = [&](int axis) { return static_cast<int>(std::lround(corner[axis])); };
  const auto [size_x, size_y, slices] = callers.size;
  slices_ = slices;
  begin_ = std::max(0, whole(2));
  end_ = std::min(modelled.size[2], whole(2) + slices);
  first_shared_ = begin_ - whole(2);
  if (begin_ >= end_ || whole(0) < 0 || whole(1) < 0 || whole(0) + size_x > modelled.size[0] ||
      whole(1) + size_y > modelled.size[1])
    throw Error("the image does not lie within the model");
  slice_voxels_ = std::ptrdiff_t{size_x} * size_y;
  window_ = shape_.image;
  window_.planes = size_y;
  window_.width = size_x;
  window_.host_plane_stride = size_x;
  window_.host_depth_stride = slice_voxels_;
  window_offset_ = window_.index(whole(1), whole(0)) - window_.index(0, 0);
}

std::array<int, 3> DenseProjector::image_shape() const {
  return {slices_, window_.planes, window_.width};
}

std::array<int, 3> DenseProjector::data_shape() const {
  return {shape_.projections.planes, shape_.projections.depth, shape_.projections.width};
}

void DenseProjector::forward(std::optional<int> subset, const float* image, float* projections,
                             CallerStream stream) {
  const auto [first, end] = range_of(subset, subsets());
  if (end - first < std::ssize(subsets())) backend().run(clear(projections_.data()), shape_.projections);
  backend().follow(stream);
  pack_image(image);
  keep_where(seen_, source_, shape_.image, backend());
  for (int each = first; each < end; ++each) projector_->forward(each, source_, {}, projections_, {});
  keep_where(measured_, projections_, shape_.projections, backend());
  backend().unpack(projections_.data(), shape_.projections, projections);
  backend().precede(stream);
}

void DenseProjector::adjoint(std::optional<int> subset, const float* projections, float* image,
                             CallerStream stream) {
  const auto [first, end] = range_of(subset, subsets());
  backend().follow(stream);
  backend().pack(projections, shape_.projections, 0, projections_.data());
  keep_where(measured_, projections_, shape_.projections, backend());
  for (int each = first; each < end; ++each)
    projector_->adjoint(each, projections_, {.carried = each > first ? sum_.data() : nullptr}, sum_, {});
  keep_where(seen_, sum_, shape_.image, backend());
  unpack_image(image);
  backend().precede(stream);
}

Layout DenseProjector::dense_layout(int slices) const {
  const auto voxels = static_cast<int>(slice_voxels_);
  return {.planes = slices, .width = 1, .depth = voxels, .pitch = voxels, .lines_per_plane = 1};
}

void DenseProjector::pack_image(const float* image) {
  const float* shared = image + first_shared_ * slice_voxels_;
  float* packed = source_.data() + window_offset_;
  if (extended_.size() == 0) return backend().pack(shared, window_, 0, packed);

  const auto slice = [&](int z) { return extended_.data() + z * slice_voxels_; };
  backend().run(op::Combine{.out = slice(begin_), .u = shared}, dense_layout(end_ - begin_));
  for (int z = 0; z < window_.depth; ++z) {
    if (const int nearest = std::clamp(z, begin_, end_ - 1); nearest != z)
      backend().run(op::Combine{.out = slice(z), .u = slice(nearest)}, dense_layout(1));
  }
  backend().pack(extended_.data(), window_, 0, packed);
}

void DenseProjector::unpack_image(float* image) {
  const int below = first_shared_;
  const int above = slices_ - below - (end_ - begin_);
  const float* packed = sum_.data() + window_offset_;
  float* shared = image + below * slice_voxels_;
  if (below > 0) backend().run(clear(image), dense_layout(below));
  if (above > 0) backend().run(clear(shared + (end_ - begin_) * slice_voxels_), dense_layout(above));
  if (extended_.size() == 0) return backend().unpack(packed, window_, shared);

  const auto slice = [&](int z) { return extended_.data() + z * slice_voxels_; };
  backend().unpack(packed, window_, extended_.data());
  for (int z = 0; z < window_.depth; ++z) {
    if (const int nearest = std::clamp(z, begin_, end_ - 1); nearest != z)
      backend().run(op::Combine{.out = slice(nearest), .u = slice(nearest), .v = slice(z)}, dense_layout(1));
  }
  backend().run(op::Combine{.out = shared, .u = slice(begin_)}, dense_layout(end_ - begin_));
}

}  // namespace photopeak
