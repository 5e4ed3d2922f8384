#include "gui/model/scan_check.hpp"

#include <algorithm>
#include <cmath>

#include "recon/core/vec3.hpp"
#include "recon/prepare/describe.hpp"

namespace photopeak::gui {
namespace {

using Stack = ScanCheck::Stack;

constexpr float residual_reach = 4;

std::shared_ptr<const Stack> stack_of(Projections projections, const Problem& problem) {
  const std::vector<float>& counts = problem.measurements.front().counts;
  std::vector<double> totals(projections.views());
  const std::size_t pixels = projections.detector().pixels();
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] != not_measured) totals[i / pixels] += projections.values()[i];
  }
  const render::Window window{0, bright_level(projections.values())};
  const render::Window linogram_window{0, bright_level(projections.linogram().values)};
  return std::make_shared<const Stack>(
      Stack{std::move(projections), window, linogram_window, std::move(totals)});
}

/// Dead pixels keep their stray counts. With an image for each gate, this is the first gate.
Projections counts_in(const Subject& subject, int window) {
  std::vector<float> counts;
  for (const Scan& scan : subject.study->scans) {
    counts.resize(counts.size() + scan.bins());
    const std::span bed = std::span(counts).last(scan.bins());
    for (int gate = 0; gate < (subject.plan->frames > 1 ? 1 : scan.gates); ++gate)
      std::ranges::transform(bed, scan.counts_of(window, gate), bed.begin(), std::plus());
  }
  return {subject.study->scans.front().detector, std::move(counts)};
}

/// What is added to the projector's counts in a window; null if nothing is.
std::shared_ptr<const Stack> scatter_in(const Subject& subject, int window) {
  if (!subject.modelled) return nullptr;
  const auto& [study, plan, problem] = *subject.modelled;
  const auto peak = std::ranges::find(plan.peaks, window, &Photopeak::window);
  if (peak == plan.peaks.end()) return nullptr;
  const std::vector<float>& scatter = problem.measurements[peak - plan.peaks.begin()].additive;
  return scatter.empty() ? nullptr : stack_of({study->scans.front().detector, scatter}, problem);
}

double misfit_of(std::span<const float> measured, std::span<const float> modelled) {
  double squares = 0, bins = 0;
  for (std::size_t i = 0; i < measured.size(); ++i) {
    if (measured[i] == not_measured || modelled[i] < 1) continue;
    squares += std::pow(measured[i] - modelled[i], 2) / modelled[i];
    ++bins;
  }
  return bins > 0 ? squares / bins : 0;
}

int worst_view_of(std::span<const float> measured, std::span<const float> modelled, std::size_t pixels) {
  std::vector<double> misfits;
  for (std::size_t first = 0; first < measured.size(); first += pixels)
    misfits.push_back(misfit_of(measured.subspan(first, pixels), modelled.subspan(first, pixels)));
  return static_cast<int>(std::ranges::max_element(misfits) - misfits.begin());
}

Chart chart_of(const Shifts& shifts) {
  Chart chart{.title = "Shift (mm)", .series = {{.name = "lateral"}, {.name = "axial", .colour = 1}}};
  for (std::size_t view = 0; view < shifts.size(); ++view) {
    chart.series[0].points.push_back({view + 1.0, shifts[view].lateral_mm});
    chart.series[1].points.push_back({view + 1.0, shifts[view].axial_mm});
  }
  return chart;
}

}  // namespace

ScanCheck::ScanCheck(UiQueue& ui_queue, Session& session) : session_(session), worker_(ui_queue) {
  session.opened.connect([this] {
    worker_.cancel();
    window_.reset();
    subject_.reset();
    run_.reset();
    stacks_ = {};
  });
  session.changed.connect([this] { update(); });
}

void ScanCheck::set_wanted(bool wanted) {
  wanted_ = wanted;
  update();
}

void ScanCheck::choose_window(int window) {
  window_ = window;
  update();
}

void ScanCheck::ask_for_residuals() {
  window_.reset();
  update();
  residuals_asked_for();
}

void ScanCheck::update() {
  const SharedSubject& subject = session_.subject();
  if (!wanted_ || !subject) return;
  const int peak = subject->plan->peaks.front().window;
  const int window =
      window_ && *window_ < std::ssize(subject->study->scans.front().windows) ? *window_ : peak;
  const bool current = session_.result() != nullptr && !session_.stale() && !session_.runner().solving();
  const SharedRun run = current && window == peak ? session_.run() : nullptr;
  const bool same_scan = subject_ && subject_->problem == subject->problem &&
                         subject_->shifts == subject->shifts && subject_->modelled == subject->modelled;
  if (same_scan && run_ == run && shown_window_ == window) return;
  if (subject_ && subject_->study != subject->study) stacks_ = {};
  subject_ = subject;
  run_ = run;
  shown_window_ = window;
  std::fill(stacks_.begin() + 1, stacks_.end(), nullptr);
  measure();
  if (run) model();
  changed();
}

void ScanCheck::measure() {
  worker_.cancel();
  worker_.submit([this, subject = subject_, run = run_, window = shown_window_](const Task& task) {
    const SharedStack measured = stack_of(counts_in(*subject, window), *subject->problem);
    const SharedStack steadied =
        subject->shifts.empty()
            ? nullptr
            : stack_of(measured->projections.unshifted(subject->shifts), *subject->problem);
    const SharedStack scatter = scatter_in(*subject, window);
    task.reply([=, this] {
      stacks_[static_cast<int>(Kind::scatter)] = scatter;
      stacks_[static_cast<int>(Kind::measured)] = measured;
      stacks_[static_cast<int>(Kind::steadied)] = steadied;
      changed();
    });
  });
}

void ScanCheck::model() {
  session_.runner().submit([this, run = run_](Devices& devices, const Task& task) {
    Reconstruction reconstruction = *run->finished;
    const Detector& detector = reconstruction.inputs().study.scans.front().detector;
    const SharedStack modelled =
        stack_of({detector, reconstruction.pipeline().modelled_counts(devices, task.stop)},
                 reconstruction.planned().problem);
    const std::vector<float>& expected = modelled->projections.values();
    const std::vector<float>& counts = reconstruction.planned().problem.measurements.front().counts;
    Projections differences(detector, residuals(counts, expected));
    const float reach = bright_level(differences.linogram().values);
    const double misfit = misfit_of(counts, expected);
    const int worst_view = worst_view_of(counts, expected, detector.pixels());
    const auto residual = std::make_shared<const Stack>(
        Stack{std::move(differences), {-residual_reach, residual_reach}, {-reach, reach}});
    task.reply([=, this] {
      if (run != run_) return;
      stacks_[static_cast<int>(Kind::modelled)] = modelled;
      stacks_[static_cast<int>(Kind::residual)] = residual;
      misfit_ = misfit;
      worst_view_ = worst_view;
      changed();
    });
  });
}

Bytes ScanCheck::dead_pixels(int view) const {
  const Detector& detector = subject_->study->scans.front().detector;
  const std::span counts = std::span(subject_->problem->measurements.front().counts);
  auto dead = Bytes::filled(detector.columns, detector.rows);
  if ((view + 1) * detector.pixels() > counts.size()) return dead;
  for (int row = 0; row < detector.rows; ++row) {
    std::ranges::transform(
        counts.subspan(view * detector.pixels() + row * detector.columns, detector.columns),
        dead.row(detector.rows - 1 - row), [](float value) { return value == not_measured; });
  }
  return dead;
}

Chart ScanCheck::chart() const {
  if (!subject_->shifts.empty()) return chart_of(subject_->shifts);
  Chart chart{.title = "Counts by view"};
  for (auto [kind, series] : {std::pair{Kind::measured, Series{.name = "scan"}},
                              std::pair{Kind::modelled, Series{.name = "model", .colour = 1, .dashed = true}},
                              std::pair{Kind::scatter, Series{.name = "scatter", .colour = 2}}}) {
    if (stack(kind) == nullptr) continue;
    for (const double total : stack(kind)->totals)
      series.points.push_back({series.points.size() + 1.0, total});
    chart.series.push_back(std::move(series));
  }
  return chart;
}

std::vector<std::string> ScanCheck::window_names() const {
  std::vector<std::string> names;
  for (const EnergyWindow& window : subject_->study->scans.front().windows)
    names.push_back(fmt::format("{}, {}", describe(window), role_of(*subject_->plan, std::ssize(names))));
  return names;
}

double ScanCheck::angle_deg(int view) const {
  for (const Scan& scan : subject_->study->scans) {
    if (view < std::ssize(scan.views)) return within_turn(scan.views[view].angle_deg);
    view -= std::ssize(scan.views);
  }
  return 0;
}

}  // namespace photopeak::gui
