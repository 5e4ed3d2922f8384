#include <nanobind/stl/filesystem.h>

#include "app/python/module/values.hpp"
#include "app/settings/flags.hpp"
#include "io/chatter.hpp"
#include "io/dicom/dictionary.hpp"
#include "recon/core/version.hpp"
#include "recon/pipeline/devices.hpp"

namespace photopeak::python {
namespace {

const char* exception_name(const Error& error) {
  if (dynamic_cast<const UsageError*>(&error) != nullptr) return "UsageError";
  if (dynamic_cast<const DeviceError*>(&error) != nullptr) return "DeviceError";
  if (dynamic_cast<const MemoryError*>(&error) != nullptr) return "OutOfMemoryError";
  return "Error";
}

void raise_in_python(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::module_ messages = nb::module_::import_("photopeak._messages");
    PyErr_SetObject(messages.attr(exception_name(error)).ptr(),
                    messages.attr("in_keywords")(to_python(with_flags(error))).ptr());
  }
}

}  // namespace
}  // namespace photopeak::python

NB_MODULE(_core, module) {
  using namespace photopeak;
  using namespace photopeak::python;
  // A notebook or a daemon thread may rightly hold a study until the process ends.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(raise_in_python);
  io::silence_library_logs();

  module.attr("version") = to_python(version());
  module.def("set_package_prefix", io::dicom::set_package_prefix);
  bind_keywords(module);
  bind_images(module);
  bind_scan(module);
  bind_projector(module);
  bind_study(module);
}
