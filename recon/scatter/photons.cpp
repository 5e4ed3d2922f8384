#include "recon/scatter/photons.hpp"

#include "recon/physics/view_axes.hpp"

namespace photopeak::scatter {
namespace {

/// About what the whole body's sums for one direction come to, which leaves an `int` room for 32 times more.
constexpr double expected_sum = 1 << 26;

std::vector<float> each_direction(double ViewAxes::* part) {
  std::vector<float> parts(directions);
  for (int i = 0; i < directions; ++i) parts[i] = static_cast<float>(ViewAxes(360.0 * i / directions).*part);
  return parts;
}

}  // namespace

PhotonRun::PhotonRun(Backend& backend, Kernels& kernels, const Grid& cells, const Body& body,
                     const Interactions& interactions, IndexRange measured_slices)
    : backend_(backend),
      kernels_(kernels),
      counts_per_decay_(interactions.counts_per_decay),
      body_layout_{.planes = cells.size[1],
                   .width = cells.size[0],
                   .depth = body.slices,
                   .pitch = body.slices,
                   .lines_per_plane = cells.size[0]},
      source_layout_(Layout::of_projections(body.column_count, directions, cells.size[2], backend.lanes())),
      activity_(backend.uninitialised<float>(body.matter.size())),
      births_(backend.uninitialised<int>(body.matter.size())),
      sums_(backend.zeros<int>(body.water.size() * counts_per_decay_.size() * directions)),
      source_(backend.zeros<float>(source_layout_.size())),
      extend_{.activity = activity_.data(),
              .image_layout = backend.image_layout(cells),
              .margin = body.margin,
              .measured_slices = measured_slices},
      transport_{.width = cells.size[0],
                 .slices = body.slices,
                 .cells_per_mm = static_cast<float>(1 / cells.spacing_mm[0]),
                 .slices_per_mm = static_cast<float>(1 / cells.spacing_mm[2]),
                 .matter = keep(body.matter),
                 .births = births_.data(),
                 .line_level = keep(interactions.line_level),
                 .line_weight = keep(interactions.line_weight),
                 .levels = interactions.levels.count,
                 .levels_per_wavelength = static_cast<float>(1 / interactions.levels.step),
                 .free_path_mm = keep(interactions.free_path_mm),
                 .water_chance = keep(interactions.water_chance),
                 .bone_chance = keep(interactions.bone_chance),
                 .survival = keep(interactions.survival),
                 .deflection = keep(interactions.deflection)},
      scoring_{.windows = static_cast<int>(counts_per_decay_.size()),
               .scores = keep(interactions.scores),
               .counted_levels = keep(interactions.counted_levels),
               .towards_x = keep(each_direction(&ViewAxes::sine)),
               .towards_y = keep(each_direction(&ViewAxes::cosine)),
               .place = keep(body.places),
               .sums = sums_.data()} {}

void PhotonRun::follow(const Buffer<float>& decays, Sample sample, const std::stop_token& stop) {
  extend_.image = decays.data();
  kernels_.run(extend_, body_layout_);
  const double total = backend_.sum(op::Total{activity_.data()}, body_layout_).numerator;
  decays_per_sum_ = total / expected_sum;
  const auto photons_per_decay = static_cast<float>(sample.photons / total);
  if (!std::isfinite(photons_per_decay)) return;
  kernels_.run(AllotPhotons{births_.data(), activity_.data(), photons_per_decay, sample.seed}, body_layout_);
  kernels_.accumulate({births_.data(), births_.size()});
  transport_.seed = mixed(sample.seed + 1);
  scoring_.gain = static_cast<float>(expected_sum / sample.photons);
  kernels_.follow(transport_, scoring_, stop);
}

const Buffer<float>& PhotonRun::collect(int window) {
  const auto counts_per_sum = static_cast<float>(counts_per_decay_[window] * decays_per_sum_);
  kernels_.run(CollectScores{source_.data(), scoring_, window, counts_per_sum}, source_layout_);
  return source_;
}

}  // namespace photopeak::scatter
