#include "recon/scatter/model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "recon/backend/dispatch.hpp"
#include "recon/core/cancel.hpp"
#include "recon/physics/view_axes.hpp"

namespace photopeak::scatter {
namespace {

/// Where the body goes on, so many slices of it are simulated: about 90 mm, more than a photon's free path.
constexpr int slices_beyond = 10;

/// Of several beds, a view's picture holds only the slices near its own.
int picture_slices(const SpectModel& cells) {
  constexpr int either_side = 16;
  constexpr int widest_vector = 32;
  return std::min(cells.grid.size[2], round_up(cells.detector.rows + 2 * either_side, widest_vector));
}

std::vector<CellView> place_pictures(const Scene& scene) {
  const SpectModel& cells = scene.cells;
  const int slices = picture_slices(cells);
  std::vector<CellView> views;
  for (const ViewGeometry& view : cells.views) {
    const ViewAxes axes(view.angle_deg);
    const double turns = view.angle_deg / 360;
    const double direction = (turns - std::floor(turns)) * directions;
    const auto centred = static_cast<int>((cells.detector.rows - slices) / 2.0 - view.first_slice_row);
    const int first_slice = std::clamp(centred, 0, cells.grid.size[2] - slices);
    views.push_back({.sine = static_cast<float>(axes.sine),
                     .cosine = static_cast<float>(axes.cosine),
                     .radius_mm = view.radius_mm > 0 ? static_cast<float>(view.radius_mm)
                                                     : nearest_mm + between_depths_mm,
                     .first_slice = first_slice,
                     .first_column = static_cast<float>(view.axis_column - (cells.grid.size[0] - 1) / 2.0),
                     .first_row = static_cast<float>(view.first_slice_row + first_slice),
                     .scale = static_cast<float>(view.scale * scene.decays_per_unit),
                     .direction = static_cast<int>(direction) % directions,
                     .onward = static_cast<float>(direction - std::floor(direction))});
  }
  return views;
}

}  // namespace

Model::Model(Backend& backend, const Scene& scene, const Radiation& radiation, std::span<const Wanted> wanted)
    : backend_(backend),
      kernels_(kernels_for<Kernels>(backend)),
      cell_mm_(static_cast<float>(scene.cells.grid.spacing_mm[0])),
      image_layout_(backend.image_layout(scene.cells.grid)),
      views_(backend.upload(place_pictures(scene))) {
  if (!kernels_) kernels_ = make_reference_kernels();
  const Detector& detector = scene.cells.detector;
  const Grid& grid = scene.cells.grid;
  const std::vector<float>& mu_per_cm = scene.cells.mu_per_cm;
  const Body body = make_body(mu_per_cm.empty() ? Image::zeros(grid) : Image{grid, mu_per_cm}, scene.mu_kev,
                              scene.measured_slices ? slices_beyond : 0);
  std::optional<Interactions> interactions;
  if (body.column_count > 1 && wanted.front().part != Wanted::Part::own_halos) {
    interactions = tabulate_interactions(radiation, wanted, body);
    photons_.emplace(backend, *kernels_, grid, body, *interactions,
                     scene.measured_slices.value_or(IndexRange{0, grid.size[2]}));
  }
  beams_ = make_beams(radiation, wanted, interactions ? &*interactions : nullptr, cell_mm_);

  const auto view_count = static_cast<int>(views_.size());
  column_layout_ = Layout::of_projections(body.column_count, 1, grid.size[2], backend.lanes());
  picture_layout_ =
      Layout::of_projections(view_count, grid.size[0], picture_slices(scene.cells), backend.lanes());
  counts_layout_ = Layout::of_projections(view_count, detector.columns, detector.rows, backend.lanes());
  columns_ = backend.upload(body.columns);
  water_ = backend.packed(body.water, column_layout_);
  bone_ = backend.packed(body.bone, column_layout_);
  mu_per_cell_ = backend.zeros<float>(column_layout_.size());
  pictures_ =
      backend.uninitialised<float>(std::max<std::size_t>(beams_.size(), 1) * depths * picture_layout_.size());
  for (Buffer<float>* picture : {&blended_, &spare_, &total_})
    *picture = backend.zeros<float>(picture_layout_.size());
  for (int width = 1; width < widths; ++width)
    blurs_.emplace_back(backend, picture_layout_, grid.spacing_mm, sigma_mm(width));

  for (std::size_t window = 0; window < wanted.size(); ++window) {
    counts_.push_back(backend.zeros<float>(counts_layout_.size()));
    std::vector<Blend>& blends = blends_.emplace_back();
    for (int width = 0; width < widths; ++width) {
      std::vector<MixPictures::Term> terms;
      for (int picture = 0; picture < std::ssize(beams_) * depths; ++picture) {
        const double weight = beams_[picture / depths].spreads[window][picture % depths][width];
        if (weight > 0) terms.push_back({picture, static_cast<float>(weight)});
      }
      if (!terms.empty()) blends.push_back({width, backend.upload(terms)});
    }
  }
}

const std::vector<Buffer<float>>& Model::project(const Buffer<float>& image, Sample sample,
                                                 const std::stop_token& stop) {
  if (photons_) photons_->follow(image, sample, stop);
  sum_rays(image);
  for (std::size_t window = 0; window < counts_.size(); ++window) {
    throw_if_cancelled(stop);
    spread(blends_[window], counts_[window]);
  }
  return counts_;
}

void Model::sum_rays(const Buffer<float>& image) {
  for (float* pictures = pictures_.data(); const Beam& beam : beams_) {
    backend_.run(
        op::Combine{mu_per_cell_.data(), water_.data(), cell_mm_ * static_cast<float>(beam.water_per_mm),
                    bone_.data(), cell_mm_ * static_cast<float>(beam.bone_per_mm)},
        column_layout_);
    kernels_->run(SumRays{.pictures = pictures,
                          .views = views_.data(),
                          .cell_mm = cell_mm_,
                          .columns = columns_.data(),
                          .mu_per_cell = mu_per_cell_.data(),
                          .scattered = beam.scored ? photons_->collect(*beam.scored).data() : nullptr,
                          .image = beam.scored ? nullptr : image.data(),
                          .image_layout = image_layout_},
                  picture_layout_);
    pictures += depths * picture_layout_.size();
  }
}

void Model::spread(std::span<const Blend> blends, Buffer<float>& counts) {
  if (blends.empty()) return;
  for (const Blend& blend : blends) {
    const bool first = &blend == blends.data();
    Buffer<float>& picture = first ? total_ : blended_;
    kernels_->run(MixPictures{picture.data(), pictures_.data(), blend.terms.data(),
                              static_cast<int>(blend.terms.size())},
                  picture_layout_);
    if (blend.width > 0) blurs_[blend.width - 1](picture, spare_);
    if (!first)
      backend_.run(op::Combine{.out = total_.data(), .u = total_.data(), .v = picture.data()},
                   picture_layout_);
  }
  kernels_->run(PlaceOnDetector{counts.data(), total_.data(), picture_layout_, views_.data()},
                counts_layout_);
}

}  // namespace photopeak::scatter
