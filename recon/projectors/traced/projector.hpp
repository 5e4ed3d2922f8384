#pragma once

#include "recon/projectors/projector.hpp"

namespace photopeak::traced {

/// Whether this kind of projector is the one for a model. The parallel-hole kernels need voxels like the
/// pixels, and visit every voxel in every view, which a narrow head would mostly miss.
bool suits(const SpectModel& model);

std::unique_ptr<Projector> make_projector(const SpectModel& model, const Projector::Setting& setting);

}  // namespace photopeak::traced
