#pragma once

#include <array>
#include <cstdint>

#include "app/render/colour.hpp"
#include "gui/model/charts.hpp"
#include "gui/model/projections.hpp"
#include "gui/model/session.hpp"

namespace photopeak::gui {

/// The scan's views beside those that the image would give. Several beds follow one another; gates are summed
/// as the job sums them.
class ScanCheck {
 public:
  enum class Kind : std::uint8_t { measured, steadied, modelled, residual, scatter };

  /// Projections with the windows that suit them.
  struct Stack {
    Projections projections;
    render::Window window;
    render::Window linogram_window;
    std::vector<double> totals;  ///< Of each view, over the pixels in the model.
  };

  ScanCheck(UiQueue& ui_queue, Session& session);

  /// Nothing is worked out until someone looks.
  void set_wanted(bool wanted);
  void choose_window(int window);
  /// Turns to the photopeak, and asks whoever shows the scan to show its residuals.
  void ask_for_residuals();

  /// The energy window, from 0.
  [[nodiscard]] int window() const { return shown_window_; }
  /// Null until it is ready. All but the first two need a photopeak's window, and the model and the residual
  /// a finished run.
  [[nodiscard]] const Stack* stack(Kind kind) const { return stacks_[static_cast<int>(kind)].get(); }
  /// 1 for the pixels of a view that are left out of the model, laid out as `Projections::view` does.
  [[nodiscard]] Bytes dead_pixels(int view) const;
  /// The mean of the squared residuals, where the model has a count or more. Poisson noise alone gives 1.
  [[nodiscard]] double misfit() const { return misfit_; }
  /// The view in which that mean is highest.
  [[nodiscard]] int worst_view() const { return worst_view_; }
  /// Against the view, from 1: the shifts if motion was corrected, and otherwise the counts.
  [[nodiscard]] Chart chart() const;
  [[nodiscard]] std::vector<std::string> window_names() const;
  [[nodiscard]] double angle_deg(int view) const;
  /// Whether the modelled counts are there or on their way.
  [[nodiscard]] bool has_model() const { return run_ != nullptr; }
  /// Whether the scatter is still being simulated.
  [[nodiscard]] bool awaits_scatter() const { return subject_ && !subject_->modelled; }
  [[nodiscard]] bool busy() const { return worker_.busy(); }

  Signal changed;
  Signal residuals_asked_for;

 private:
  using SharedStack = std::shared_ptr<const Stack>;

  void update();
  void measure();
  void model();

  Session& session_;
  bool wanted_ = false;
  std::optional<int> window_;
  SharedSubject subject_;  ///< What the stacks are of, as are the next two.
  SharedRun run_;
  int shown_window_ = 0;
  std::array<SharedStack, 5> stacks_;
  double misfit_ = 0;
  int worst_view_ = 0;
  Worker worker_;
};

}  // namespace photopeak::gui
