#include "recon/projectors/projector.hpp"

#include <algorithm>
#include <bit>

#include "recon/core/error.hpp"

// Each kind overloads `shape_of` and `make_projector` for its alternatives of `SystemModel`.
#include "recon/projectors/custom/projector.hpp"
#include "recon/projectors/parallel/projector.hpp"
#include "recon/projectors/traced/projector.hpp"

namespace photopeak {
namespace {

unsigned reversed_bits(unsigned value, int bits) {
  unsigned result = 0;
  for (int bit = 0; bit < bits; ++bit) result = (result << 1U) | ((value >> bit) & 1U);
  return result;
}

/// Deals views out in their `order` of angle, so that every subset spans every bed's orbit and their sizes
/// differ by at most one. The subsets come in bit-reversed order, which keeps successive ones far apart.
Subsets deal_subsets(std::span<const int> order, int count) {
  if (count < 1 || count > std::ssize(order)) {
    throw Error("{} views cannot make {} subsets", order.size(), count);
  }
  Subsets subsets;
  const int bits = std::bit_width(static_cast<unsigned>(count - 1));
  for (unsigned turn = 0; turn < (1U << bits); ++turn) {
    const auto first = static_cast<int>(reversed_bits(turn, bits));
    if (first >= count) continue;
    std::vector<int>& subset = subsets.emplace_back();
    for (std::size_t i = first; i < order.size(); i += count) subset.push_back(order[i]);
  }
  return subsets;
}

}  // namespace

ModelShape shape_of(const Backend& backend, const SystemModel& model) {
  return std::visit([&](const auto& held) { return shape_of(held, backend.lanes()); }, model);
}

std::unique_ptr<Projector> make_projector(Backend& backend, const SystemModel& model, int subsets,
                                          std::optional<std::size_t> memory_bytes, Values values) {
  const ModelShape shape = shape_of(backend, model);
  const Projector::Setting setting{backend.shared_from_this(), shape,
                                   deal_subsets(shape.views_by_angle, subsets),
                                   memory_bytes ? *memory_bytes : backend.usable_bytes(), values};
  return std::visit(
      [&](const auto& held) {
        held.validate();
        return make_projector(held, setting);
      },
      model);
}

void Projector::find_sensitivities(const Buffer<float>& weights, Projector* previous,
                                   const std::stop_token& stop) {
  sensitivities_.clear();
  if (previous != nullptr) sensitivities_.swap(previous->sensitivities_);
  for (int subset = 0; subset < std::ssize(subsets()); ++subset) {
    if (previous == nullptr) sensitivities_.push_back(backend().zeros<float>(shape().image.size()));
    Buffer<float>& sum = sensitivities_[subset];
    adjoint(subset, weights, {.carried = previous != nullptr ? sum.data() : nullptr}, sum, stop);
  }
}

std::vector<float> project(Backend& backend, const SystemModel& model, std::span<const float> image,
                           const std::stop_token& stop) {
  const ModelShape shape = shape_of(backend, model);
  const std::size_t bytes = (shape.image.size() + shape.projections.size()) * sizeof(float);
  const std::size_t usable = backend.usable_bytes();
  require_memory(bytes, usable);
  // Each attenuation table is used once, so room for all of them would only cost page faults.
  // A traced view has no bound on its size, and many pinholes make a large one.
  const auto* camera = std::get_if<SpectModel>(&model);
  const std::size_t wanted =
      camera == nullptr ? usable : 4 * bytes + (traced::suits(*camera) ? 1'000'000'000 : 64'000'000);
  const auto projector = make_projector(backend, model, 1, std::min(usable - bytes, wanted));
  Buffer<float> projections = backend.zeros<float>(shape.projections.size());
  projector->forward(0, backend.packed(image, shape.image), {}, projections, stop);
  return backend.unpacked(projections, shape.projections);
}

}  // namespace photopeak
