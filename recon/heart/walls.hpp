#pragma once

#include <vector>

#include "recon/core/image.hpp"

namespace photopeak {
class Backend;
}

namespace photopeak::heart {

/// A point on the crest of a bright sheet.
struct WallPoint {
  Vec3 position_mm{};
  Vec3 normal{};  ///< Either way round.
  double weight = 0;
  double contrast = 0;  ///< Its weight over the brightness there, and so free of the image's scale.
};

/// Each wall point stands for a square this wide.
inline constexpr double wall_spacing_mm = 4;

/// Where the sum of an image's frames peaks in one direction and is flat in the other two, as the eigenvalues
/// of its Hessian tell (Sato et al. 2000). A liver is solid and a bowel is a tube, so neither has many such
/// points, however hot it is. The image is first smoothed by `fwhm_mm`.
std::vector<WallPoint> find_walls(Backend& backend, const Image& image, double fwhm_mm);

/// A place that walls face from all round.
struct Cavity {
  Vec3 centre_mm{};
  Vec3 open_along{};  ///< The line along which the fewest face it.
};

/// The most enclosed first. Each wall point votes along its normal.
std::vector<Cavity> find_cavities(const std::vector<WallPoint>& walls, int most);

}  // namespace photopeak::heart
