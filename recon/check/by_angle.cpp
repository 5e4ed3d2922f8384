#include "recon/check/by_angle.hpp"

#include <algorithm>
#include <cmath>
#include <complex>

#include "recon/algorithms/regression.hpp"
#include "recon/core/sequences.hpp"
#include "recon/core/vec3.hpp"

namespace photopeak {
namespace {

/// measured - modelled = -shift x the model's slope, by weighted least squares. `stride` leads to the next
/// bin.
std::vector<ViewResidual> read_shifts(const Trial& trial, std::size_t stride) {
  const Detector& detector = trial.model.detector;
  const int row_margin = stride > 1 ? 1 : 0;
  std::vector<ViewResidual> residuals;
  for (std::size_t view = 0; view < trial.model.views.size(); ++view) {
    const double floor = 0.1 * trial.tally_view(view).modelled / static_cast<double>(trial.pixels());
    double products = 0;
    double squares = 0;
    double levels = 0;
    for (int row = row_margin; row < detector.rows - row_margin; ++row) {
      for (int column = 1; column < detector.columns - 1; ++column) {
        const std::size_t bin = (view * detector.rows + row) * detector.columns + column;
        if (!trial.is_measured(bin) || floor == 0) continue;
        const double slope = (trial.modelled[bin + stride] - trial.modelled[bin - stride]) / 2;
        const double weight = 1 / (trial.modelled[bin] + floor);
        products += weight * slope * (trial.modelled[bin] - trial.measurement.counts[bin]);
        squares += weight * slope * slope;
        levels += weight * trial.modelled[bin] * trial.modelled[bin];
      }
    }
    // A picture with hardly a slope cannot be placed, however many counts it has, since no model is exact.
    constexpr double model_error = 0.003;
    const double variance = (1 + model_error * model_error * levels) / squares;
    if (squares > 0) residuals.push_back({view, products / squares, std::sqrt(variance)});
  }
  return residuals;
}

/// No bin weighs more than one of `cap` counts.
std::vector<ViewResidual> read_gains_up_to(const Trial& trial, double cap) {
  std::vector<ViewResidual> residuals;
  for (std::size_t view = 0; view < trial.model.views.size(); ++view) {
    Tally tally;
    for (std::size_t bin = view * trial.pixels(); bin < (view + 1) * trial.pixels(); ++bin) {
      const double larger = std::max(trial.measurement.counts[bin], trial.modelled[bin]);
      const double weight = larger > cap ? cap / larger : 1;
      if (trial.is_measured(bin))
        tally.add(weight * trial.measurement.counts[bin], weight * trial.modelled[bin]);
    }
    if (tally.measured > 0 && tally.modelled > 0)
      residuals.push_back({view, std::log(tally.ratio()), 1 / std::sqrt(tally.measured)});
  }
  return residuals;
}

/// The level of each residual, as the sum of the abrupt jumps before it.
std::vector<double> add_up_jumps(const Trial& trial, const std::vector<ViewResidual>& bed,
                                 double least_jump) {
  const auto count = static_cast<int>(bed.size());
  std::vector<double> steps;
  std::vector<double> gaps_deg;
  for (int i = 1; i < count; ++i) {
    steps.push_back(bed[i].value - bed[i - 1].value);
    gaps_deg.push_back(std::abs(std::remainder(
        trial.model.views[bed[i].view].angle_deg - trial.model.views[bed[i - 1].view].angle_deg, 360)));
  }
  std::vector<double> levels(count);
  for (int i = 0; i + 1 < count; ++i) {
    const int first = std::clamp(i - 2, 0, std::max(0, count - 6));
    const std::vector<double> near(steps.begin() + first, steps.begin() + std::min(first + 5, count - 1));
    const double jump = steps[i] - quantile(near, 0.5);
    // Across a wide gap, a smooth change can pass for a jump.
    const double allowed =
        least_jump * std::max(1.0, gaps_deg[i] / 12) + 4 * std::hypot(bed[i].noise, bed[i + 1].noise);
    // A run that began with a jump ends with one, though noise may have made that one smaller.
    const bool returns = levels[i] != 0 && std::abs(levels[i] + jump) < std::abs(levels[i]) / 2;
    levels[i + 1] = returns ? 0 : levels[i] + (std::abs(jump) > allowed ? jump : 0);
  }
  return levels;
}

constexpr int harmonics = 12;  // The shortest has a period of 30 degrees, so a step stays a step.
/// A constant, a drift in time, the harmonics of the angle, and last the members' offset.
using Curve = Regression<2 * harmonics + 3>;

Curve::Terms terms_of(const View& view, double time, bool member) {
  Curve::Terms terms{1, time};
  const std::complex turn = std::polar(1.0, view.angle_deg * degree);
  std::complex power = turn;
  for (std::size_t k = 1; k <= harmonics; ++k, power *= turn)
    terms[2 * k] = power.real(), terms[2 * k + 1] = power.imag();
  terms.back() = member ? 1 : 0;
  return terms;
}

/// Bayesian regression of the residuals on a Fourier series in the angle. The series' amplitude (`wander`)
/// and the scatter beyond Poisson noise (`jitter`) are those with the greatest marginal likelihood.
Offset estimate_in_bed(const Trials& trials, std::span<const ViewResidual> residuals,
                       const std::vector<bool>& members) {
  const auto is_member = [&](const ViewResidual& residual) { return members[residual.view]; };
  if (std::ranges::none_of(residuals, is_member)) return {};
  const bool all = std::ranges::all_of(residuals, is_member);
  if (all && std::find(members.begin(), members.end(), false) != members.end()) return {};
  const double stops = std::ranges::max(trials.views(), {}, &View::stop).stop + 1;
  Offset best;
  double least_cost = HUGE_VAL;
  for (const double jitter : {0.003, 0.01, 0.03, 0.1}) {
    Curve curve;
    double cost_of_noise = 0;
    for (const ViewResidual& residual : residuals) {
      const View& view = trials.views()[residual.view];
      const double noise = std::hypot(residual.noise, jitter);
      curve.add(terms_of(view, view.stop / stops - 0.5, is_member(residual)), residual.value, noise);
      cost_of_noise += 2 * std::log(noise);
    }
    for (const double wander : {0.01, 0.02, 0.04, 0.08, 0.16, 0.32, 0.64, 1.28}) {
      constexpr double any = 10;
      constexpr double washout = 0.05;  // Over a whole scan.
      Curve::Terms priors{all ? wander / 3 : any, washout};
      for (std::size_t k = 1; k <= harmonics; ++k)
        priors[2 * k] = priors[2 * k + 1] = wander / std::pow(static_cast<double>(k), 1.5);
      priors.back() = any;
      const Curve::Solution solution = curve.solve(priors);
      if (solution.cost + cost_of_noise >= least_cost) continue;
      least_cost = solution.cost + cost_of_noise;
      best = {solution.weights.back(), solution.last_deviation};
    }
  }
  return best;
}

/// The residuals of each bed, in the order of their angles from the widest gap onwards.
std::vector<std::vector<ViewResidual>> order_by_angle(const Trial& trial,
                                                      std::span<const ViewResidual> residuals) {
  const auto angle_deg = [&](const ViewResidual& residual) {
    return std::remainder(trial.model.views[residual.view].angle_deg, 360);
  };
  std::vector<std::vector<ViewResidual>> beds(trial.model.views.back().bed + 1);
  for (const ViewResidual& residual : residuals)
    beds[trial.model.views[residual.view].bed].push_back(residual);
  std::erase_if(beds, [](const std::vector<ViewResidual>& bed) { return bed.empty(); });
  for (std::vector<ViewResidual>& bed : beds) {
    std::ranges::sort(bed, {}, [&](const ViewResidual& one) { return std::pair(angle_deg(one), one.view); });
    auto start = bed.begin();
    double widest_deg = angle_deg(bed.front()) + 360 - angle_deg(bed.back());
    for (auto next = bed.begin() + 1; next != bed.end(); ++next) {
      const double gap_deg = angle_deg(*next) - angle_deg(next[-1]);
      if (gap_deg > widest_deg) widest_deg = gap_deg, start = next;
    }
    std::rotate(bed.begin(), start, bed.end());
  }
  return beds;
}

}  // namespace

std::vector<ViewResidual> read_gains(const Trial& trial) {
  return read_gains_up_to(trial, HUGE_VAL);
}

std::vector<ViewResidual> read_levelled_gains(const Trial& trial) {
  return read_gains_up_to(trial, trial.warm_level());
}

std::vector<ViewResidual> read_lateral_shifts(const Trial& trial) {
  return read_shifts(trial, 1);
}

std::vector<ViewResidual> read_axial_shifts(const Trial& trial) {
  return read_shifts(trial, trial.model.detector.columns);
}

std::vector<bool> find_outliers(const Trials& trials, const Trial& trial,
                                std::span<const ViewResidual> residuals, double least_jump) {
  std::vector<std::vector<ViewResidual>> heads(trials.heads());
  for (const ViewResidual& residual : residuals)
    heads[trials.views()[residual.view].head].push_back(residual);
  std::vector<bool> outliers(trial.model.views.size());
  for (const std::vector<ViewResidual>& head : heads) {
    for (const std::vector<ViewResidual>& bed : order_by_angle(trial, head)) {
      if (bed.size() < 8) continue;
      const std::vector<double> levels = add_up_jumps(trial, bed, least_jump);
      const double usual = quantile(levels, 0.5);
      for (std::size_t i = 0; i < bed.size(); ++i)
        outliers[bed[i].view] = std::abs(levels[i] - usual) > least_jump;
    }
  }
  return outliers;
}

Offset estimate_offset(const Trials& trials, const Trial& trial, std::span<const ViewResidual> residuals,
                       const std::vector<bool>& members) {
  double weights = 0;
  double sum = 0;
  for (const std::vector<ViewResidual>& bed : order_by_angle(trial, residuals)) {
    const Offset offset = estimate_in_bed(trials, bed, members);
    weights += 1 / (offset.deviation * offset.deviation);
    sum += offset.value / (offset.deviation * offset.deviation);
  }
  return weights > 0 ? Offset{sum / weights, 1 / std::sqrt(weights)} : Offset{};
}

}  // namespace photopeak
