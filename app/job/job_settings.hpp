#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "app/job/job.hpp"

/// What commands and Python functions take from a job's table of settings.
namespace photopeak {

/// `own`, and then the job's settings in these groups.
Settings with_groups(Settings own, Job& job, const std::vector<std::string_view>& groups,
                     const std::vector<std::string_view>& without = {});

Setting job_file_setting(std::string& path);

}  // namespace photopeak
