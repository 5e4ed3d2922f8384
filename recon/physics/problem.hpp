#pragma once

#include <variant>
#include <vector>

#include "recon/core/custom_model.hpp"
#include "recon/physics/spect_model.hpp"

namespace photopeak {

/// The system models that every back end can project.
using SystemModel = std::variant<SpectModel, TableModel, MatrixModel>;

inline const Grid& grid_of(const SystemModel& model) {
  return std::visit([](const auto& held) -> const Grid& { return held.grid; }, model);
}

/// Stands for the counts of a bin that is left out of the model, such as a dead pixel.
inline constexpr float not_measured = -1;

/// counts ~ Poisson(A image + additive). Both are [view][row][column].
struct Measurement {
  std::vector<float> counts;
  std::vector<float> additive;  ///< Empty for none.
};

/// Where the noise of a measurement's `additive` came from: the weighted sum of these windows, smoothed over
/// the measured bins of each view. The rest of it is taken as exact.
struct ScatterWindows {
  struct Window {
    std::vector<float> counts;  ///< [view][row][column]
    float weight = 0;
  };

  std::vector<Window> windows;
  std::vector<float> column_taps{1};  ///< Of odd length and any scale.
  std::vector<float> row_taps{1};
};

/// One image seen in one or more photopeaks: `measurements[i]` goes with `models[i]`, and all share a grid.
struct Problem {
  std::vector<SystemModel> models;
  std::vector<Measurement> measurements;
};

}  // namespace photopeak
