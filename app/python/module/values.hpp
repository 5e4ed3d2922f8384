#pragma once

#include <nanobind/ndarray.h>

#include <string_view>
#include <vector>

#include "app/python/module/parts.hpp"
#include "app/report/table.hpp"
#include "recon/core/history.hpp"
#include "recon/prepare/findings.hpp"

/// Plain values on their way to and from Python. All of these need the GIL.
namespace photopeak::python {

template <class T>
using HostArray = nb::ndarray<const T, nb::c_contig, nb::device::cpu>;

template <class T>
std::vector<T> to_vector(nb::handle array) {
  const auto view = nb::cast<HostArray<T>>(array);
  return {view.data(), view.data() + view.size()};
}

/// A NumPy array that takes over the values.
nb::object to_numpy(std::vector<float> values, const std::vector<std::size_t>& shape);

/// Headers and paths may hold bytes that are not UTF-8.
nb::object to_python(std::string_view text);
/// A tuple of the kind, the heading and the text for each.
nb::list to_python(const Findings& findings);
nb::tuple to_python(const IterationRecord& record);
/// A dict for each row.
nb::list to_python(const Table& table);

}  // namespace photopeak::python
