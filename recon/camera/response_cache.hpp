#pragma once

#include <filesystem>
#include <memory>

#include "recon/camera/response_table.hpp"

namespace photopeak {

/// The head's table: one of the last few that were asked for, or else from the cache folder, or else
/// simulated. Any thread may call it.
std::shared_ptr<const ResponseTable> response_table(const Camera& camera, std::span<const double> lines_kev,
                                                    const ResponseHooks& hooks, const std::stop_token& stop);

/// Fills an empty table from the folder. Returns false, and leaves it empty, unless a sound copy is there.
bool load_table(ResponseTable& table, const Camera& camera, const std::filesystem::path& folder);

/// Other processes see the whole file or none of it. A folder that cannot be written is no error.
void save_table(const ResponseTable& table, const Camera& camera, const std::filesystem::path& folder);

}  // namespace photopeak
