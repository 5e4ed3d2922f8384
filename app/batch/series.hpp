#pragma once

#include <stop_token>
#include <vector>

#include "app/job/reconstruction.hpp"

namespace photopeak::batch {

/// One reconstruction if the job's scans are the beds and windows of one acquisition. Otherwise there is one
/// for each study, in the order in which they were named, and `hours_after_injection` has a value for each.
std::vector<Reconstruction> split_into_series(const Job& job, const std::stop_token& stop);

}  // namespace photopeak::batch
