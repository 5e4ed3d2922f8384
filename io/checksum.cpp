#include "io/checksum.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <vector>

#include "io/support/files.hpp"
#include "io/survey.hpp"
#include "recon/core/error.hpp"
#include "recon/core/parallel.hpp"
#include "recon/core/words.hpp"

namespace photopeak::io {
namespace {

std::string hexadecimal(XXH128_hash_t hash) {
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

void add_file(XXH3_state_t& state, const InputFile& file) {
  std::vector<char> buffer(1 << 16);
  for (std::size_t offset = 0; offset < file.size(); offset += buffer.size()) {
    const std::span piece = std::span(buffer).first(std::min(buffer.size(), file.size() - offset));
    file.read(offset, piece);
    XXH3_128bits_update(&state, piece.data(), piece.size());
  }
}

std::vector<fs::path> files_under(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  return files;
}

}  // namespace

std::string checksum(const fs::path& path) {
  return naming(path, [&] {
    if (fs::is_directory(path)) return checksum(files_under(path));
    XXH3_state_t state{};
    XXH3_128bits_reset(&state);
    for (const fs::path& file : needed_files(path)) add_file(state, InputFile(file));
    return hexadecimal(XXH3_128bits_digest(&state));
  });
}

std::string checksum(std::span<const fs::path> paths) {
  std::vector<std::string> sums(paths.size());
  parallel_for(paths.size(), [&](std::size_t i) { sums[i] = checksum(paths[i]); });
  if (sums.size() == 1) return sums[0];
  std::ranges::sort(sums);
  return digest(join(sums, ""));
}

std::string digest(std::string_view text) {
  return hexadecimal(XXH3_128bits(text.data(), text.size()));
}

}  // namespace photopeak::io
