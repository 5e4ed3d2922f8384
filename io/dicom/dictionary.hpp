#pragma once

#include <filesystem>

namespace photopeak::io::dicom {

/// Where the system has no DICOM dictionary, one is looked for under share/photopeak beside the program's bin
/// folder. A module in another program names its own prefix instead, before any file is read.
void set_package_prefix(std::filesystem::path prefix);

}  // namespace photopeak::io::dicom
