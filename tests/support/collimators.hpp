#pragma once

#include <string>
#include <vector>

#include "recon/physics/spect_model.hpp"

namespace photopeak::test {

struct NamedModel {
  std::string name;
  SpectModel model;
};

/// `full_model` through each kind of collimator and on each kind of grid that the traced projector serves.
std::vector<NamedModel> traced_models();

}  // namespace photopeak::test
