#pragma once

#include <vector>

#include "app/job/choose.hpp"

namespace photopeak {

/// The job's scan, as an image file whose slices are views, with the geometry that `job.stack` gives it. The
/// file's first index is the column, and its second the row.
std::vector<ScanFile> read_stacks(const InputOptions& job);

/// Puts what the options say of the collimator in place of what the scan does.
void override_optics(const OpticsOptions& given, Scan& scan);

}  // namespace photopeak
