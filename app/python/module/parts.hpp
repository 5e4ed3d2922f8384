#pragma once

#include <nanobind/nanobind.h>

/// The compiled half of the Python package. The other half gives it its names, types and docstrings.
namespace photopeak::python {

namespace nb = nanobind;

void bind_images(nb::module_& module);
void bind_keywords(nb::module_& module);
void bind_projector(nb::module_& module);
void bind_scan(nb::module_& module);
void bind_study(nb::module_& module);

}  // namespace photopeak::python
