
#include <set>

#include "io/hdf5/hdf5.hpp"
#include "io/hdf5/links.hpp"
#include "io/interfile/interfile.hpp"
#include "io/itk/itk.hpp"
#include "io/survey.hpp"

namespace photopeak::io {
namespace {

std::vector<fs::path> files_named_by(const fs::path& input) {
  try {
    const InputFile file(input);
    if (hdf5::recognises(file)) return hdf5::linked_files(input);
    if (interfile::recognises(file)) return interfile::files_named_by(input);
    return itk_formats::data_files_of(input);
  } catch (const std::runtime_error&) {
    return {};  // Reading the input will report it.
  }
}

}  // namespace

std::vector<fs::path> needed_files(const fs::path& input) {
  std::vector<fs::path> files{input};
  std::set<fs::path> seen{input.lexically_normal()};
  for (const fs::path& file : files_named_by(input)) {
    std::error_code impossible_name;
    if (fs::is_regular_file(file, impossible_name) && seen.insert(file.lexically_normal()).second)
      files.push_back(file);
  }
  return files;
}

}  // namespace photopeak::io
