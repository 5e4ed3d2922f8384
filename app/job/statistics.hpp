#pragma once

#include <string_view>

#include "app/job/regions.hpp"
#include "app/report/table.hpp"

namespace photopeak {

/// The regions of a finished image, or all of it if there are none. A threshold is a value or a share of each
/// region's maximum, such as "40%".
Table region_statistics(const io::ImageFile& file, const RegionOptions& options,
                        std::string_view threshold_text, Findings& findings);

}  // namespace photopeak
