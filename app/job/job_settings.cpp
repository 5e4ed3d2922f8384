#include "app/job/job_settings.hpp"

#include <algorithm>

namespace photopeak {

Settings with_groups(Settings own, Job& job, const std::vector<std::string_view>& groups,
                     const std::vector<std::string_view>& without) {
  for (Setting& setting : settings_of(job)) {
    if (std::ranges::count(groups, setting.group) > 0 && std::ranges::count(without, setting.name) == 0)
      own.push_back(std::move(setting));
  }
  return own;
}

Setting job_file_setting(std::string& path) {
  return {.name = "job",
          .field = &path,
          .value = "FILE.toml",
          .help = "Settings from a file. Options given here override it.",
          .path = PathRole::input};
}

}  // namespace photopeak
