#include "recon/backend/backend.hpp"

#include <algorithm>

#include "recon/core/error.hpp"

namespace photopeak {
namespace {

Layout layout_of(const SpectModel& model, int lanes) {
  return Layout::of_projections(static_cast<int>(model.views.size()), model.detector.columns,
                                model.detector.rows, lanes);
}

/// Vectors lie along z only where slices share their weights.
Layout layout_of(const CustomModel& model, int lanes) {
  Layout layout = Layout::of_projections(model.views, model.bins, model.stack, lanes);
  if (model.stack == 1) layout.pitch = 1;
  return layout;
}

}  // namespace

std::size_t Backend::usable_bytes(std::size_t limit_bytes) const {
  const std::size_t usable = free_bytes() / 10 * 8;
  return limit_bytes > 0 ? std::min(usable, limit_bytes) : usable;
}

Layout Backend::image_layout(const Grid& grid) const {
  return Layout::of_image(grid.size[0], grid.size[1], grid.size[2], lanes());
}

Layout Backend::image_layout(const Grid& grid, const Layout& projections) const {
  Layout layout = image_layout(grid);
  if (projections.pitch == 1) layout.pitch = layout.depth;
  return layout;
}

Layout Backend::image_layout(const SystemModel& model) const {
  return image_layout(grid_of(model), projection_layout(model));
}

Layout Backend::projection_layout(const SystemModel& model) const {
  return std::visit([&](const auto& held) { return layout_of(held, lanes()); }, model);
}

Buffer<float> Backend::packed(std::span<const float> host, const Layout& layout, float padding) {
  if (host.size() != layout.host_size()) {
    throw Error("an array has {} values where its geometry has {}", host.size(), layout.host_size());
  }
  Buffer<float> device = zeros<float>(layout.size());
  pack(host, layout, padding, device);
  return device;
}

std::vector<float> Backend::unpacked(const Buffer<float>& device, const Layout& layout) {
  std::vector<float> host(layout.host_size());
  unpack(device, layout, host);
  return host;
}

std::shared_ptr<void> Backend::counted(std::size_t bytes, Contents contents) {
  if (bytes == 0) return nullptr;
  std::shared_ptr<void> memory = allocate(bytes, contents);
  held_bytes_ += bytes;
  peak_bytes_ = std::max(peak_bytes_, held_bytes_);
  void* address = memory.get();
  return {address, [this, bytes, owner = std::move(memory)](void*) { held_bytes_ -= bytes; }};
}

void require_memory(std::size_t needed_bytes, std::size_t allowed_bytes) {
  if (needed_bytes <= allowed_bytes) return;
  throw MemoryError(
      "this needs at least {} MB more memory than the device has free or may use; fewer subsets need less",
      divide_up(needed_bytes - allowed_bytes, std::size_t{1'000'000}));
}

}  // namespace photopeak
