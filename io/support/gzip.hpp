#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "io/output.hpp"

namespace photopeak::io {

/// Compresses the file `from` on all cores, into one ordinary gzip stream.
void gzip(const std::filesystem::path& from, AtomicFile& to);

/// Whether `packed` starts with a sound zlib or gzip stream that fills `plain` exactly.
[[nodiscard]] bool inflate_into(std::string packed, std::span<char> plain);

}  // namespace photopeak::io
