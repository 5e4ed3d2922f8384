#pragma once

#include <filesystem>
#include <string_view>

namespace photopeak::batch {

/// The ending of each study's own table of regions.
inline constexpr std::string_view regions_suffix = ".regions.csv";

/// The CSV file that gathers the studies' tables of regions, with each study's name and time.
class RegionsFile {
 public:
  /// Throws if it could not be written, or if it would replace another kind of file and `replace` is false.
  RegionsFile(std::filesystem::path path, bool replace);

  /// From the studies that this summary, which lies in the same folder, lists as done.
  void update(const std::filesystem::path& summary) const;

 private:
  std::filesystem::path path_;
};

}  // namespace photopeak::batch
