#pragma once

#include "recon/projectors/projector.hpp"

/// Parallel holes, with attenuation and a response that widens with distance. batch.hpp has the method.
namespace photopeak {

/// `lanes` is the back end's.
ModelShape shape_of(const SpectModel& model, int lanes);

/// Attenuation tables that do not all fit in memory are made again for each batch of views, which gives the
/// same answer bit for bit.
std::unique_ptr<Projector> make_projector(const SpectModel& model, const Projector::Setting& setting);

namespace parallel {
/// Blurs every sample with the response at its own distance, and shares no geometry with the fast kernels.
std::unique_ptr<Projector> make_reference(const SpectModel& model, const Projector::Setting& setting);
}  // namespace parallel

}  // namespace photopeak
