#pragma once

#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <vector>

#include "recon/algorithms/view_blur.hpp"
#include "recon/physics/spect_model.hpp"
#include "recon/scatter/beams.hpp"
#include "recon/scatter/photons.hpp"

namespace photopeak::scatter {

/// A patient before the camera. Scatter is smooth, so this is a model with large voxels, called cells.
struct Scene {
  SpectModel cells;
  double mu_kev = 0;  ///< The energy of its mu map.
  /// The body and its activity are taken to go on past these slices. Without them, it ends with the cells.
  std::optional<IndexRange> measured_slices;
  double decays_per_unit = 1;  ///< Of an image.
};

/// The counts that an image gives in some windows, by Monte Carlo in the body and the camera's response:
///
///     image --follow--> each cell's scatter --SumRays--> a picture for each beam and depth --blur--> counts
///
/// Photons that do not scatter in the body go from the image straight to `SumRays`.
class Model {
 public:
  /// The arguments need not outlive it.
  Model(Backend& backend, const Scene& scene, const Radiation& radiation, std::span<const Wanted> wanted);

  [[nodiscard]] const Layout& counts_layout() const { return counts_layout_; }
  /// The counts in each wanted window, valid until the next call. The image is in the back end's layout.
  const std::vector<Buffer<float>>& project(const Buffer<float>& image, Sample sample,
                                            const std::stop_token& stop);

 private:
  /// The pictures that make up one width of one window.
  struct Blend {
    int width = 0;
    Buffer<MixPictures::Term> terms;
  };

  void sum_rays(const Buffer<float>& image);
  void spread(std::span<const Blend> blends, Buffer<float>& counts);

  Backend& backend_;
  std::unique_ptr<Kernels> kernels_;
  std::optional<PhotonRun> photons_;
  std::vector<Beam> beams_;
  std::vector<std::vector<Blend>> blends_;  ///< For each wanted window.
  std::vector<ViewBlur> blurs_;             ///< For each width after the first.

  float cell_mm_;
  Layout image_layout_, column_layout_, picture_layout_, counts_layout_;
  Buffer<CellView> views_;
  Buffer<int> columns_;
  Buffer<float> water_, bone_, mu_per_cell_;
  Buffer<float> pictures_, blended_, spare_, total_;
  std::vector<Buffer<float>> counts_;
};

}  // namespace photopeak::scatter
