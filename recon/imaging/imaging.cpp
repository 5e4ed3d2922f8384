#include "recon/imaging/imaging.hpp"

#include "recon/backend/dispatch.hpp"

namespace photopeak {

std::unique_ptr<Imaging> make_imaging(Backend& backend) {
  std::unique_ptr<Imaging> fast = kernels_for<Imaging>(backend);
  return fast ? std::move(fast) : Imaging::reference();
}

}  // namespace photopeak
