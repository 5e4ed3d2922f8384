#pragma once

#include <nlohmann/json_fwd.hpp>

#include <optional>

#include "app/settings/setting.hpp"
#include "recon/pipeline/crosscheck.hpp"

namespace photopeak {

/// The activity in a Bq/mL image, whose gates each hold all of it; nothing for other units.
std::optional<double> total_mbq(const Result& result);

nlohmann::ordered_json to_json(const Findings& findings);

/// `job` holds the settings that were run, and `shifts` are in the directions of the stored views.
nlohmann::ordered_json report_of(const Result& result, const Settings& job, const Shifts& shifts);
nlohmann::ordered_json report_of(const Crosscheck& check, const Settings& job);

}  // namespace photopeak
