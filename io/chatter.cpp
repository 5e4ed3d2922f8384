#include "io/chatter.hpp"

// clang-format off
#include "io/itk/clang_support.hpp"
// clang-format on

#include <dcmtk/oflog/oflog.h>
#include <dlfcn.h>
#include <hdf5.h>
#include <itkObject.h>
#include <nifti1_io.h>

#include <iostream>

namespace photopeak::io {

void silence_library_logs() {
  OFLog::configure(OFLogger::OFF_LOG_LEVEL);
  itk::Object::GlobalWarningDisplayOff();
  nifti_set_debug_level(0);
}

void silence_libraries() {
  silence_library_logs();
  std::cerr.rdbuf(nullptr);  // MetaIO has no switch.
  // ITK may hold its own libtiff, under other names and without headers.
  for (const char* setter : {"TIFFSetErrorHandler", "TIFFSetWarningHandler", "itk_TIFFSetErrorHandler",
                             "itk_TIFFSetWarningHandler"}) {
    if (void* set = dlsym(RTLD_DEFAULT, setter)) reinterpret_cast<void* (*)(void*)>(set)(nullptr);
  }
  // HDF5's clean-up crashes on a file that a full disk kept from closing.
  H5dont_atexit();
}

}  // namespace photopeak::io
