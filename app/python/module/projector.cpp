#include "app/python/module/projector.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <bit>
#include <functional>
#include <numeric>

#include "app/python/module/gil.hpp"
#include "gpu/backend.hpp"
#include "recon/core/error.hpp"

namespace photopeak::python {
namespace {

std::size_t size_of(const auto& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
}

/// Empty for an array that the host can read.
std::optional<int> card_of(const auto& array) {
  const int type = array.device_type();
  if (type == nb::device::cpu::value || type == nb::device::cuda_host::value) return std::nullopt;
  if (type == nb::device::cuda::value || type == nb::device::cuda_managed::value) return array.device_id();
  throw UsageError("the array is on a device that is neither the CPU nor a CUDA card");
}

/// For a library whose own arrays cannot be written into.
nb::object empty_on_card(int card, const std::vector<std::size_t>& shape) {
  using Memory = std::shared_ptr<void>;
  auto memory = std::make_unique<Memory>(gpu::allocate_for_others(card, size_of(shape) * sizeof(float)));
  const nb::capsule owner(memory.get(), [](void* dropped) noexcept { delete static_cast<Memory*>(dropped); });
  return nb::ndarray<nb::array_api, float>(memory.release()->get(), shape.size(), shape.data(), owner,
                                           nullptr, nb::dtype<float>(), nb::device::cuda::value, card)
      .cast();
}

/// The array in a DLPack capsule, which can be opened only once, and its shape.
nb::tuple contiguous_floats(nb::handle capsule, const std::string& name) {
  SharedProjector::Source array;
  if (!nb::try_cast(capsule, array, /*convert=*/false))
    throw nb::type_error((name + " must be contiguous float32, since its library cannot convert it").c_str());
  const std::vector<std::int64_t> shape(array.shape_ptr(), array.shape_ptr() + array.ndim());
  return nb::make_tuple(nb::ndarray<nb::array_api, const float>(array).cast(nb::rv_policy::reference), shape);
}

}  // namespace

SharedProjector::~SharedProjector() {
  const auto visit = visit_card();
  projector_.reset();
}

std::shared_ptr<void> SharedProjector::visit_card() const {
  return card_ ? gpu::visit_card(*card_) : nullptr;
}

template <class Work>
void SharedProjector::in_turn(Work work) {
  const WithoutGil released;
  const std::scoped_lock lock(mutex_);
  const auto visit = visit_card();
  work();
}

void SharedProjector::apply(bool adjoint, const Source& source, const Target& target,
                            std::optional<int> subset, std::uintptr_t stream) {
  const std::size_t source_size = size_of(adjoint ? projector_->data_shape() : projector_->image_shape());
  const std::size_t target_size = size_of(adjoint ? projector_->image_shape() : projector_->data_shape());
  const std::size_t batch = source.size() / source_size;
  const std::optional<int> card = card_of(source);
  if (source.size() != batch * source_size || target.size() != batch * target_size ||
      card != card_of(target) || (card && card != card_))
    throw UsageError("the arrays do not fit the projector");

  const auto project = [&](const float* from, float* to) {
    const auto direction = adjoint ? &DenseProjector::adjoint : &DenseProjector::forward;
    std::invoke(direction, *projector_, subset, from, to, std::bit_cast<CallerStream>(stream));
  };
  const auto project_through_card = [&](const float* from, float* to) {
    Backend& backend = projector_->backend();
    Buffer<float> result = backend.uninitialised<float>(target_size);
    project(backend.upload(std::span(from, source_size)).data(), result.data());
    backend.copy_to_host(result.data(), to, result.bytes());
  };
  for (std::size_t i = 0; i < batch; ++i) {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    const float* from = source.data() + i * source_size;
    float* to = target.data() + i * target_size;
    in_turn([&] { card == card_ ? project(from, to) : project_through_card(from, to); });
  }
}

void SharedProjector::finish() {
  in_turn([&] { projector_->backend().finish(); });
}

void bind_projector(nb::module_& module) {
  using Self = const SharedProjector&;
  nb::class_<SharedProjector>(module, "Projector")
      .def_prop_ro("image_shape", [](Self self) { return self.projector().image_shape(); })
      .def_prop_ro("data_shape", [](Self self) { return self.projector().data_shape(); })
      .def_prop_ro("subsets", [](Self self) { return self.projector().subsets(); })
      .def_prop_ro("description", [](Self self) { return self.projector().backend().description(); })
      .def_prop_ro("card", &SharedProjector::card)
      // A converted target would be a copy.
      .def("apply", &SharedProjector::apply, nb::arg(), nb::arg().noconvert(), nb::arg().noconvert(),
           nb::arg().none(), nb::arg())
      .def("finish", &SharedProjector::finish);
  module.def("contiguous_floats", contiguous_floats);
  module.def("empty_on_card", empty_on_card);
}

}  // namespace photopeak::python
