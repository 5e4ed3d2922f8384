#pragma once

#include "recon/prepare/field_of_view.hpp"

namespace photopeak {

/// Says which part of the written grid the views determine, and warns if the counts come from beyond it.
void describe_coverage(const Study& study, const FieldOfView& field, Plan& plan);

}  // namespace photopeak
