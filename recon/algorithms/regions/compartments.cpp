#include "recon/algorithms/regions/compartments.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "recon/core/sequences.hpp"
#include "recon/imaging/filters.hpp"

namespace photopeak {
namespace {

// Widths of Gaussians, over the camera's FWHM. A reconstruction rings with a period of up to twice that FWHM,
// which the first two smooth away. The third makes a shell of two to three FWHM, beyond which it has died
// out.
constexpr double region_smoothing = 1.8;
constexpr double background_smoothing = 1.2;
constexpr double shell_blur = 2.8;
constexpr float shell_level = 0.05F;
constexpr double shell_reach = 3.2;

/// A box of a grid's voxels.
struct Box {
  std::array<int, 3> corner{};
  Grid grid;

  /// Calls `visit` with each voxel's index in the box and in the whole grid.
  void for_each(const Grid& whole, const auto& visit) const {
    std::size_t here = 0;
    for (int z = 0; z < grid.size[2]; ++z) {
      for (int y = 0; y < grid.size[1]; ++y) {
        const std::size_t first = whole.index(corner[0], corner[1] + y, corner[2] + z);
        for (int x = 0; x < grid.size[0]; ++x) visit(here++, first + x);
      }
    }
  }

  [[nodiscard]] Image cut_from(const Image& whole) const {
    Image part = Image::zeros(grid);
    for_each(whole.grid,
             [&](std::size_t here, std::size_t there) { part.values[here] = whole.values[there]; });
    return part;
  }
};

Box box_round(const Region& region, const Grid& grid, double margin_mm) {
  std::array<int, 3> low = grid.size;
  std::array<int, 3> high{};
  for (const Region::Run& run : region.runs) {
    low = {std::min(low[0], run.x), std::min(low[1], run.y), std::min(low[2], run.z)};
    high = {std::max(high[0], run.x + run.length), std::max(high[1], run.y + 1),
            std::max(high[2], run.z + 1)};
  }
  Box box{.grid = grid};
  for (int axis = 0; axis < 3; ++axis) {
    const auto margin = static_cast<int>(std::ceil(margin_mm / grid.spacing_mm[axis]));
    box.corner[axis] = std::max(low[axis] - margin, 0);
    box.grid.size[axis] = std::min(high[axis] + margin, grid.size[axis]) - box.corner[axis];
  }
  box.grid.origin_mm = grid.position_mm({1.0 * box.corner[0], 1.0 * box.corner[1], 1.0 * box.corner[2]});
  return box;
}

Image shares_in(const Box& box, const Region& region) {
  Image shares = Image::zeros(box.grid);
  for (const auto& [x, y, z, length, share] : region.runs)
    std::fill_n(&shares.at(x - box.corner[0], y - box.corner[1], z - box.corner[2]), length, share);
  return shares;
}

class Divider {
 public:
  Divider(Backend& backend, const Regions& regions, const Image& image, double fwhm_mm)
      : backend_(backend), regions_(regions), image_(image), fwhm_mm_(fwhm_mm) {
    for (int z = 0; z < grid_.size[2]; ++z)
      std::fill_n(&free_.at(0, 0, z), grid_.index(0, 0, 1), regions.is_measured(z) ? 1.F : 0.F);
  }

  Compartments divide() && {
    std::vector<std::size_t> by_size;
    for (std::size_t i = 0; i < regions_.members.size(); ++i) {
      if (!regions_.members[i].runs.empty()) by_size.push_back(i);
    }
    std::ranges::sort(by_size, {}, [&](std::size_t i) { return std::pair(regions_.members[i].voxels(), i); });
    made_.shares.resize(regions_.members.size());
    for (const std::size_t i : by_size) made_.shares[i] = take_region(regions_.members[i]);

    const Image background = level_within(free_, image_, background_smoothing, 8);
    for (std::size_t i = 0; i < steps_.values.size(); ++i)
      steps_.values[i] -= (1 - free_.values[i]) * background.values[i];
    for (const std::size_t i : by_size) take_shell(regions_.members[i], background);
    for (std::vector<double>& shares : made_.shares) shares.resize(made_.pieces.size());

    made_.replaced = image_;
    made_.sharpness = blurred(steps_, 1);
    for (std::size_t i = 0; i < steps_.values.size(); ++i) {
      const bool measured = regions_.is_measured(static_cast<int>(i / grid_.index(0, 0, 1)));
      const float taken = measured ? 1 - free_.values[i] : 0;
      made_.replaced.values[i] *= taken;
      made_.sharpness.values[i] = taken * (steps_.values[i] - made_.sharpness.values[i]);
    }
    return std::move(made_);
  }

 private:
  [[nodiscard]] Image blurred(Image image, double widths) const {
    post_filter(backend_, image, GaussianFilter{widths * fwhm_mm_});
    return image;
  }

  /// The image's smooth level within `shares`, taken mostly from the voxels that lie deep inside and carried
  /// on to the edge: a normalised convolution (Knutsson and Westin 1993). `power` sets how deep.
  [[nodiscard]] Image level_within(const Image& shares, Image image, double widths, int power) const {
    Image weights = blurred(shares, 1);
    const float deepest = std::max(std::ranges::max(weights.values), 1e-20F);
    for (std::size_t i = 0; i < weights.values.size(); ++i) {
      float depth = weights.values[i] / deepest;
      for (int reached = 1; reached < power; reached *= 2) depth *= depth;
      weights.values[i] = shares.values[i] * (depth + 1e-6F);
      image.values[i] *= weights.values[i];
    }
    image = blurred(std::move(image), widths);
    weights = blurred(std::move(weights), widths);
    for (std::size_t i = 0; i < weights.values.size(); ++i)
      image.values[i] = weights.values[i] > 0 ? image.values[i] / weights.values[i] : 0;
    return image;
  }

  /// From about two FWHM inside a region on, nothing has spilled across its edge, so the image is kept as it
  /// is.
  [[nodiscard]] Image with_inner_detail(Image level, const Image& shares, const Image& image) const {
    constexpr float faint = 0.02F;
    const Image depth = blurred(shares, region_smoothing);
    for (std::size_t i = 0; i < level.values.size(); ++i) {
      const float kept = std::clamp(1 - (1 - depth.values[i]) / faint, 0.F, 1.F);
      level.values[i] = std::lerp(level.values[i], image.values[i], kept);
    }
    return level;
  }

  /// A little is spread evenly, so that a piece has a shape even where the image is empty.
  bool add_piece(const Box& box, Image shares, const Image& level) {
    const double voxels = sum_of(shares.values);
    if (voxels < 1e-3) return false;
    const double sum =
        std::inner_product(shares.values.begin(), shares.values.end(), level.values.begin(), 0.0);
    for (std::size_t i = 0; i < shares.values.size(); ++i)
      shares.values[i] *=
          static_cast<float>(sum > 0 ? 0.999 * level.values[i] / sum + 0.001 / voxels : 1 / voxels);
    made_.pieces.push_back(std::move(shares));
    boxes_.push_back(box);
    return true;
  }

  /// The pieces so far that reach into a region. Two that share a voxel are mere neighbours unless their
  /// shares add up to more than all of it.
  [[nodiscard]] std::vector<std::size_t> find_overlapping(const Image& region) const {
    std::vector<std::size_t> pieces;
    for (std::size_t piece = 0; piece < held_.size(); ++piece) {
      double excess = 0;
      boxes_[piece].for_each(grid_, [&](std::size_t here, std::size_t there) {
        excess += std::max(held_[piece].values[here] + region.values[there] - 1, 0.F);
      });
      if (excess > 0.02 * sum_of(held_[piece].values)) pieces.push_back(piece);
    }
    return pieces;
  }

  /// Returns how much of each piece so far lies in it.
  std::vector<double> take_region(const Region& region) {
    const Image whole = shares_in({.grid = grid_}, region);
    const std::vector<std::size_t> overlapping = find_overlapping(whole);
    std::vector<float> theirs(grid_.voxels());
    for (const std::size_t piece : overlapping) {
      boxes_[piece].for_each(
          grid_, [&](std::size_t here, std::size_t there) { theirs[there] += held_[piece].values[here]; });
    }
    std::vector<double> shares(held_.size());
    for (const std::size_t piece : overlapping) {
      boxes_[piece].for_each(grid_, [&](std::size_t here, std::size_t there) {
        if (theirs[there] > 0)
          shares[piece] +=
              made_.pieces[piece].values[here] * std::min(whole.values[there] / theirs[there], 1.F);
      });
    }

    const Box box = box_round(region, grid_, 2 * fwhm_mm_);
    Image own = Image::zeros(box.grid);
    box.for_each(grid_, [&](std::size_t here, std::size_t there) {
      own.values[here] = std::clamp(whole.values[there] - theirs[there], 0.F, free_.values[there]);
      free_.values[there] -= own.values[here];
    });
    const Image level = level_within(own, box.cut_from(image_), region_smoothing, 16);
    box.for_each(grid_, [&](std::size_t here, std::size_t there) {
      steps_.values[there] += own.values[here] * level.values[here];
    });
    if (!add_piece(box, own, with_inner_detail(level, own, box.cut_from(image_)))) return shares;
    held_.push_back(std::move(own));
    shares.push_back(1);
    return shares;
  }

  void take_shell(const Region& region, const Image& background) {
    const Box box = box_round(region, grid_, shell_reach * fwhm_mm_);
    Image shell = blurred(shares_in(box, region), shell_blur);
    const float least = shell_level * std::ranges::max(shell.values);
    box.for_each(grid_, [&](std::size_t here, std::size_t there) {
      shell.values[here] = shell.values[here] > least ? free_.values[there] : 0;
    });
    // A sliver is left to the next shell, or to the reconstruction.
    if (sum_of(shell.values) < 8) return;
    box.for_each(grid_,
                 [&](std::size_t here, std::size_t there) { free_.values[there] -= shell.values[here]; });
    add_piece(box, std::move(shell), box.cut_from(background));
  }

  Backend& backend_;
  const Regions& regions_;
  const Image& image_;
  double fwhm_mm_;
  const Grid& grid_ = regions_.grid;
  Image free_ = Image::zeros(grid_);   ///< The share of each measured voxel that no piece has yet.
  Image steps_ = Image::zeros(grid_);  ///< The regions' levels above the background's.
  std::vector<Box> boxes_;             ///< Of the pieces.
  std::vector<Image> held_;            ///< For each region's piece, its share of each voxel of its box.
  Compartments made_;
};

}  // namespace

Compartments divide_at_edges(Backend& backend, const Regions& regions, const Image& image, double fwhm_mm) {
  return Divider(backend, regions, image, fwhm_mm).divide();
}

}  // namespace photopeak
