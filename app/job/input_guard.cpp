#include "app/job/input_guard.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "io/output.hpp"
#include "recon/core/error.hpp"
#include "recon/core/sequences.hpp"

namespace photopeak {
namespace {

namespace fs = std::filesystem;

/// The same through every link. Empty unless it is a regular file.
std::optional<std::pair<dev_t, ino_t>> identity_of(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

}  // namespace

Paths paths_of(const Settings& settings, PathRole role) {
  Paths paths;
  for (const Setting& setting : settings) {
    for (const std::string& text : setting.texts()) {
      if (setting.path == role && setting.is_path(text)) paths.emplace_back(text);
    }
  }
  return paths;
}

Paths files_of(const io::Survey& survey) {
  Paths files = mapped(survey.scans, &io::FileInfo::path);
  for (const io::Series& ct : survey.ct_series) files.insert(files.end(), ct.files.begin(), ct.files.end());
  return files;
}

Paths files_of_input(const fs::path& input) {
  std::error_code unreadable;
  if (!fs::is_directory(input, unreadable)) return {input};
  const io::Survey survey = io::survey({&input, 1});
  Paths files = files_of(survey);
  // Images beside a scan or a CT are not read, and may be earlier results.
  if (!files.empty()) return files;
  std::ranges::transform(survey.images, std::back_inserter(files), &io::FileInfo::path);
  for (const io::Series& series : survey.pet_series)
    std::ranges::copy(series.files, std::back_inserter(files));
  return files;
}

InputGuard::InputGuard(std::span<const fs::path> inputs) {
  for (const fs::path& input : inputs) {
    for (const fs::path& file : files_of_input(input)) {
      for (const fs::path& needed : io::needed_files(file)) {
        if (const auto identity = identity_of(needed)) needed_.insert(*identity);
      }
    }
  }
}

void InputGuard::check(const fs::path& output) const {
  for (const fs::path& file : io::files_of_output(output)) {
    const auto identity = identity_of(file);
    if (!identity || !needed_.contains(*identity)) continue;
    throw Error("{}: {} is also an input, so it will not be replaced", output.string(),
                file == output ? "it" : "its file " + file.string());
  }
}

void check_not_input(const fs::path& output, std::span<const fs::path> inputs) {
  const auto exists = [](const fs::path& file) { return identity_of(file).has_value(); };
  if (std::ranges::any_of(io::files_of_output(output), exists)) InputGuard(inputs).check(output);
}

}  // namespace photopeak
