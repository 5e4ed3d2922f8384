#pragma once

#include "io/hdf5/file.hpp"
#include "recon/core/optics.hpp"

namespace photopeak::io::hdf5 {

CollimatorKind read_collimator_kind(const Reader& file);
Optics read_optics(const Reader& file);
/// Parallel holes, which are the default, leave their kind unsaid.
void write_optics(Writer& file, const Optics& optics);

}  // namespace photopeak::io::hdf5
