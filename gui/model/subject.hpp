#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "app/job/reconstruction.hpp"
#include "app/render/colour.hpp"
#include "gui/model/run.hpp"

namespace photopeak::gui {

/// A study that is ready to solve, in a form that any thread may read.
struct Subject {
  std::shared_ptr<const Reconstruction> stages;  ///< Owns what the pointers below lead to.
  const Study* study = nullptr;
  const Plan* plan = nullptr;
  const Problem* problem = nullptr;
  const Image* anatomy = nullptr;  ///< The CT, else the mu map, else null.
  render::Window anatomy_window;
  CtShift ct_shift;
  /// With its motion corrected and its scatter simulated; null until that is done.
  std::shared_ptr<const PlannedStudy> modelled;
  Units units;
  std::optional<double> calibrated_cps_per_mbq;
  Regions regions;  ///< Those that the job names, less the drawn ones.
  Shifts shifts;    ///< Empty unless motion is corrected.
  Findings findings;
  Job resolved;  ///< With the defaults that are known before solving filled in.

  /// Such as "Lu-177, 60 views". It never comes from a path, since those often hold a patient's name.
  [[nodiscard]] std::string title() const;
};

using SharedSubject = std::shared_ptr<const Subject>;

/// Runs the stages before solving.
Subject make_subject(Reconstruction& reconstruction, const std::stop_token& stop);

/// The file of a built-in phantom's standard scan, which is simulated unless `folder` has it already.
std::filesystem::path phantom_scan(const std::string& name, const std::filesystem::path& folder,
                                   const std::stop_token& stop);

}  // namespace photopeak::gui
