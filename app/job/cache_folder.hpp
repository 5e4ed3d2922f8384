#pragma once

#include <filesystem>

namespace photopeak {

/// Where cameras' responses are kept: $PHOTOPEAK_CACHE, else $XDG_CACHE_HOME/photopeak, else
/// ~/.cache/photopeak. Empty for a user without a home.
std::filesystem::path cache_folder();

}  // namespace photopeak
