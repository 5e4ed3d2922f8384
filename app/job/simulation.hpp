#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "app/job/forward.hpp"
#include "recon/simulation/phantom_scan.hpp"

namespace photopeak {

/// What is to be simulated, as users give it. A job supplies the rest.
struct SimulationRequest {
  std::string phantom;
  Simulation simulation;

  /// The first is what to scan.
  Settings settings();
  /// The groups of a job's settings that apply, and those in them that do not.
  static std::vector<std::string_view> job_groups() { return {"Device"}; }
  static std::vector<std::string_view> idle_job_settings() { return {"memory"}; }
};

Projection simulate_scan(const SimulationRequest& request, const Job& job, Devices& devices,
                         const std::stop_token& stop = {});

}  // namespace photopeak
