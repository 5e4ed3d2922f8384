#include "recon/scatter/settle.hpp"

#include <algorithm>
#include <cmath>

#include "recon/algorithms/solver.hpp"
#include "recon/core/sequences.hpp"
#include "recon/physics/materials.hpp"
#include "recon/physics/scatter.hpp"

namespace photopeak::scatter {
namespace {

/// When to simulate, and with how many photons. All of it follows k, the scatter for each primary count: EM
/// converges 1 + k times more slowly, and the scatter's noise matters k times more.
struct Timetable {
  int subsets = 1;
  Sample usual;
  double scatter_per_primary = 0;

  [[nodiscard]] int iterations_between() const {
    return divide_up(static_cast<int>(std::clamp(4 * (1 + scatter_per_primary), 8.0, 64.0)), subsets);
  }
  [[nodiscard]] int early_simulations() const {
    return static_cast<int>(std::clamp(3 + scatter_per_primary / 2, 4.0, 8.0));
  }
  /// Used as it comes, the scatter swings: too much of it gives too low an image, and that too little
  /// scatter. So its source goes only this share of the way to each new image. 2 / (2 + k) damps a swing of
  /// any shape. A large k is mostly a floor of penetration that hardly swings, and the longer step is half of
  /// what diverged on simulated Pb-212, with k = 30.
  [[nodiscard]] double step() const {
    return std::max(2 / (2 + scatter_per_primary), std::min(0.5, 1.5 / std::sqrt(scatter_per_primary)));
  }
  /// These only steer the image, and have few photons until the last of them.
  [[nodiscard]] Sample early(int number) const {
    const int left = early_simulations() - number;
    return {usual.photons / (left <= 1 ? 4 : left == 2 ? 16 : 32), mixed(mixed(usual.seed) + number)};
  }
  [[nodiscard]] Sample last() const {
    return {static_cast<int>(usual.photons * std::clamp(2 * scatter_per_primary, 1.0, 3.0)), usual.seed};
  }
};

/// The photopeaks come first, and then their side windows if those are to supply what is missing.
std::vector<Wanted> list_windows(std::span<const Photopeak> peaks, Wanted::Part part) {
  std::vector<Wanted> wanted;
  for (const Photopeak& peak : peaks) wanted.push_back({peak.window, part});
  if (part == Wanted::Part::own_halos) return wanted;
  for (const Photopeak& peak : peaks) {
    for (const SideWindow& side : peak.sides) {
      if (std::ranges::count(wanted, side.window, &Wanted::window) == 0) wanted.push_back({side.window});
    }
  }
  return wanted;
}

/// In a photopeak, with S the simulated counts, and W and M the side windows' estimate of its scatter from
/// their measured and from their simulated counts:
///
///     r = S + smoothed (W - M)
class SimulatedTerm final : public AdditiveTerm {
 public:
  SimulatedTerm(System& system, const Scene& scene, const Radiation& radiation,
                std::span<const Photopeak> peaks, Wanted::Part part, const BinnedScan& scan,
                std::uint32_t seed)
      : timetable_{system.subsets(), {usual_photons(scene), seed}},
        system_(system),
        backend_(system.backend()),
        peaks_(peaks),
        wanted_(list_windows(peaks, part)),
        model_(backend_, scene, radiation, wanted_),
        layout_(model_.counts_layout()),
        smooth_(backend_, layout_, scene.cells.grid.spacing_mm, supplied_sigma_mm),
        source_(system.blank_image()) {
    for (Buffer<float>* buffer : {&live_, &missing_, &shape_, &weights_, &spare_}) *buffer = blank();
    run(op::Mark{.out = live_.data(), .in = system.data().front().counts.data(), .threshold = not_measured});
    for (const Wanted& each : wanted_)
      measured_.push_back(backend_.packed(scan.counts[each.window], layout_));
    if (part == Wanted::Part::own_halos && !scan.window_estimate.empty())
      window_estimate_ = backend_.packed(scan.window_estimate, layout_);
  }

  /// Whether the image after so many iterations is the one for the last simulation.
  [[nodiscard]] bool has_settled(int iterations) const {
    return iterations == next_iteration_ && simulations_ >= timetable_.early_simulations();
  }

  void refresh(int iteration, const Buffer<float>& image, DeviceData& data,
               const std::stop_token& stop) override {
    if (iteration != next_iteration_) return;
    simulate(image, timetable_.early(simulations_++), stop);
    next_iteration_ += timetable_.iterations_between();
    Buffer<float>& additive = data.front().additive = additive_of(0);
    if (window_estimate_.data() != nullptr)
      run(op::Combine{.out = additive.data(), .u = additive.data(), .v = window_estimate_.data()});
  }

  Settled finish(const Buffer<float>& image, const std::stop_token& stop) && {
    simulate(image, timetable_.last(), stop);
    Settled settled;
    for (std::size_t peak = 0; peak < peaks_.size(); ++peak) {
      const Buffer<float> additive = additive_of(peak);
      settled.additive.push_back(backend_.unpacked(additive, layout_));
      if (peak == 0) settled.supplied_counts = total(additive) - scale_ * total(simulated_->front());
    }
    system_.run(op::Combine{source_.data(), source_.data(), scale_});
    settled.image = std::move(source_);
    return settled;
  }

 private:
  /// The source takes a step towards the image, and then the scale that accounts for all the counts.
  void simulate(const Buffer<float>& image, Sample sample, const std::stop_token& stop) {
    system_.run(op::Combine{source_.data(), source_.data(), (1 - step_) * scale_, image.data(), step_});
    simulated_ = &model_.project(source_, sample, stop);
    const double primaries =
        system_.sum(op::Moments{source_.data(), system_.total_sensitivity().data()}).denominator;
    const double scatter = total(simulated_->front());
    double modelled = primaries + scatter;
    double measured =
        total(measured_.front()) - (window_estimate_.data() != nullptr ? total(window_estimate_) : 0);
    for_each_side(0, [&](std::size_t side, double weight) {
      modelled -= weight * total((*simulated_)[side]);
      measured -= weight * total(measured_[side]);
    });
    if (!(primaries > 0)) return;
    scale_ = static_cast<float>(std::max(measured, 0.0) / std::max(modelled, 0.1 * primaries));
    timetable_.scatter_per_primary = scatter / primaries;
    step_ = static_cast<float>(timetable_.step());
  }

  /// After `simulate`.
  Buffer<float> additive_of(std::size_t peak) {
    const Buffer<float>& simulated = (*simulated_)[peak];
    Buffer<float> additive = blank();
    run(op::Combine{additive.data(), simulated.data(), scale_});
    if (!find_missing(peak)) return additive;
    // What is missing is smoothed as a share of the simulated counts, so that it keeps the body's outline.
    // The constant lets it hold background too.
    const op::Sums mean = backend_.sum(op::Total{simulated.data()}, layout_);
    const auto constant = static_cast<float>(mean.numerator > 0 ? mean.ratio() / 4 : 1);
    run(op::Mark{.out = shape_.data(), .in = live_.data(), .above = constant, .elsewhere = constant});
    run(op::Combine{.out = shape_.data(), .u = shape_.data(), .v = simulated.data()});
    run(op::Divide{.out = weights_.data(), .u = shape_.data(), .v = live_.data()});
    smooth_(missing_, spare_);
    smooth_(weights_, spare_);
    run(op::Divide{missing_.data(), missing_.data(), weights_.data(), shape_.data()});
    run(op::Combine{.out = additive.data(), .u = additive.data(), .v = missing_.data()});
    run(op::Larger{additive.data(), additive.data(), blank().data()});
    return additive;
  }

  [[nodiscard]] Buffer<float> blank() const { return backend_.zeros<float>(layout_.size()); }
  void run(const op::Elementwise& operation) const { backend_.run(operation, layout_); }
  /// Over the measured bins.
  [[nodiscard]] double total(const Buffer<float>& counts) const {
    return backend_.sum(op::Moments{counts.data(), live_.data()}, layout_).denominator;
  }

  /// `visit(place among the wanted windows, weight)`
  void for_each_side(std::size_t peak, const auto& visit) const {
    for (const SideWindow& side : peaks_[peak].sides) {
      const auto found = std::ranges::find(wanted_, side.window, &Wanted::window);
      if (found != wanted_.end()) visit(found - wanted_.begin(), side.weight);
    }
  }

  /// W - M in the measured bins, and 0 in the others. False if the photopeak has no side windows.
  bool find_missing(std::size_t peak) {
    float* missing = missing_.data();
    float kept = 0;
    for_each_side(peak, [&](std::size_t side, double weight) {
      run(op::Combine{missing, measured_[side].data(), static_cast<float>(weight), missing, kept});
      run(op::Combine{missing, (*simulated_)[side].data(), static_cast<float>(-weight * scale_), missing});
      kept = 1;
    });
    run(op::Divide{.out = missing, .u = missing, .v = live_.data()});
    return kept > 0;
  }

  Timetable timetable_;
  int simulations_ = 0;
  int next_iteration_ = timetable_.iterations_between();
  System& system_;
  Backend& backend_;
  std::span<const Photopeak> peaks_;
  std::vector<Wanted> wanted_;
  Model model_;
  Layout layout_;
  ViewBlur smooth_;

  std::vector<Buffer<float>> measured_;  ///< For each wanted window, as are the simulated counts.
  const std::vector<Buffer<float>>* simulated_ = nullptr;
  Buffer<float> window_estimate_;
  Buffer<float> live_, missing_, shape_, weights_, spare_;
  Buffer<float> source_;  ///< The damped image, before `scale_`.
  float scale_ = 1;
  float step_ = 1;
};

}  // namespace

int usual_photons(const Scene& scene) {
  constexpr double photons_per_ml = 120;
  const std::vector<float>& mu = scene.cells.mu_per_cm;
  const double tissue_ml =
      sum_of(mu) * scene.cells.grid.voxel_ml() / attenuation_per_cm(Material::water, scene.mu_kev);
  // A grid of few cells has little to resolve.
  constexpr double most_in_cell = 64;
  const double most = std::clamp(most_in_cell * static_cast<double>(mu.size()), 2e5, 3e7);
  return static_cast<int>(std::min(std::max(photons_per_ml * tissue_ml, 2e6), most));
}

Settled settle(Backend& backend, const Scene& scene, const Radiation& radiation,
               std::span<const Photopeak> peaks, Wanted::Part part, const BinnedScan& scan,
               std::uint32_t seed, const std::stop_token& stop) {
  const std::vector<ViewGeometry>& views = scene.cells.views;
  const int subsets = std::clamp(static_cast<int>(views.size()) / (views.back().bed + 1) / 6, 1, 4);
  Solver solver(backend, {{scene.cells}, {{scan.counts[peaks.front().window], scan.window_estimate}}},
                {.subsets = subsets}, stop);
  auto owned = std::make_unique<SimulatedTerm>(solver.system(), scene, radiation, peaks, part, scan, seed);
  SimulatedTerm& term = *owned;
  solver.set_additive_term(std::move(owned));
  for (int done = 0; !term.has_settled(done); ++done) solver.iterate(stop);
  return std::move(term).finish(solver.device_image(), stop);
}

}  // namespace photopeak::scatter
