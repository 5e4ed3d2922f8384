#include "app/job/cache_folder.hpp"

#include <cstdlib>

namespace photopeak {
namespace {

std::filesystem::path path_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

}  // namespace

std::filesystem::path cache_folder() {
  if (std::filesystem::path own = path_in("PHOTOPEAK_CACHE"); !own.empty()) return own;
  if (const auto caches = path_in("XDG_CACHE_HOME"); caches.is_absolute()) return caches / "photopeak";
  const std::filesystem::path home = path_in("HOME");
  return home.empty() ? home : home / ".cache" / "photopeak";
}

}  // namespace photopeak
