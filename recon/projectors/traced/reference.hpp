#pragma once

#include "recon/projectors/projector.hpp"

namespace photopeak::traced {

/// Plain loops over the same shadows, rays and knots, in double precision and with no table kept.
std::unique_ptr<Projector> make_reference(const SpectModel& model, const Projector::Setting& setting);

}  // namespace photopeak::traced
