#pragma once

#include "io/dicom/dataset.hpp"
#include "recon/core/optics.hpp"

namespace photopeak::io::dicom {

/// From the heads' Collimator Type and Focal Distance. Throws for a collimator or a camera that is not
/// modelled, and for heads that differ.
Optics read_optics(const Item& root);

}  // namespace photopeak::io::dicom
