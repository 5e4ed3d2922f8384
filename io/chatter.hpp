#pragma once

namespace photopeak::io {

/// Turns off the logs of DCMTK, ITK and the NIfTI library, and touches nothing else. A module in another
/// program may call it, since its package brings its own copies of those.
void silence_library_logs();

/// Keeps the libraries under the readers and writers from printing their own complaints, and from cleaning up
/// at exit. This changes the whole process, `std::cerr` included, so only a program's `main` calls it, before
/// any file is opened. Faults are found and thrown without it.
void silence_libraries();

}  // namespace photopeak::io
