#include "recon/camera/response_cache.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <deque>
#include <fstream>
#include <mutex>
#include <random>

#include "recon/core/cancel.hpp"

namespace photopeak {
namespace {

namespace fs = std::filesystem;

/// Raise it with every change to the transport, the cross-sections or the table's layout.
constexpr int physics_version = 1;
constexpr std::size_t tables_in_memory = 4;

/// All that a table depends on. The blurs in energy and place come after it.
std::vector<double> key_of(const ResponseTable& table, const Camera& camera) {
  std::vector<double> key{physics_version, camera.hole_mm, camera.length_mm, camera.septa_mm.value_or(-1),
                          camera.crystal_mm};
  for (const EnergyResponse& response : table) key.push_back(response.kev);
  return key;
}

/// Fowler, Noll and Vo's hash, four bytes at a time.
std::uint64_t hash(std::span<const std::byte> bytes, std::uint64_t sum = 0xcbf29ce484222325) {
  for (std::size_t i = 0; i < bytes.size(); i += sizeof(std::uint32_t)) {
    std::uint32_t word = 0;
    std::memcpy(&word, &bytes[i], sizeof word);
    sum = (sum ^ word) * 0x100000001b3;
  }
  return sum;
}

std::uint64_t hash_of_key(const ResponseTable& table, const Camera& camera) {
  const std::vector<double> key = key_of(table, camera);
  return hash(std::as_bytes(std::span(key)));
}

/// It covers the key too, so that another head's file is refused under any name.
std::uint64_t checksum(const ResponseTable& table, const Camera& camera) {
  std::uint64_t sum = hash_of_key(table, camera);
  for (const EnergyResponse& response : table) sum = hash(std::as_bytes(std::span(response.spreads)), sum);
  return sum;
}

/// The file holds each energy's spreads as they lie in memory, and then the checksum.
fs::path file_of(const ResponseTable& table, const Camera& camera, const fs::path& folder) {
  return folder / fmt::format("response-{:016x}.bin", hash_of_key(table, camera));
}

template <class T>
void read(std::istream& file, std::span<T> values) {
  file.read(reinterpret_cast<char*>(values.data()), static_cast<std::streamsize>(values.size_bytes()));
}

template <class T>
void write(std::ostream& file, std::span<T> values) {
  file.write(reinterpret_cast<const char*>(values.data()), static_cast<std::streamsize>(values.size_bytes()));
}

}  // namespace

bool load_table(ResponseTable& table, const Camera& camera, const fs::path& folder) {
  const fs::path path = file_of(table, camera, folder);
  if (std::error_code failure; !fs::is_regular_file(path, failure)) return false;
  std::ifstream file(path, std::ios::binary);
  for (EnergyResponse& response : table) read(file, std::span(response.spreads));
  std::uint64_t stored_sum = 0;
  read(file, std::span(&stored_sum, 1));
  if (file && stored_sum == checksum(table, camera)) return true;
  for (EnergyResponse& response : table) std::ranges::fill(response.spreads, Spread{});
  return false;
}

void save_table(const ResponseTable& table, const Camera& camera, const fs::path& folder) {
  std::error_code failure;
  fs::create_directories(folder, failure);
  const fs::path path = file_of(table, camera, folder);
  const fs::path partial = fmt::format("{}.{:08x}.part", path.string(), std::random_device()());
  std::ofstream file(partial, std::ios::binary);
  for (const EnergyResponse& response : table) write(file, std::span(response.spreads));
  const std::uint64_t sum = checksum(table, camera);
  write(file, std::span(&sum, 1));
  file.close();
  if (file) fs::rename(partial, path, failure);
  fs::remove(partial, failure);
}

std::shared_ptr<const ResponseTable> response_table(const Camera& camera, std::span<const double> lines_kev,
                                                    const ResponseHooks& hooks, const std::stop_token& stop) {
  static std::timed_mutex mutex;
  static std::deque<std::pair<std::vector<double>, std::shared_ptr<const ResponseTable>>> recent;

  // The lock is held while simulating, so that a batch's studies wait for one table and do not each make it.
  std::unique_lock lock(mutex, std::defer_lock);
  while (!lock.try_lock_for(std::chrono::milliseconds(50))) throw_if_cancelled(stop);
  ResponseTable table = empty_table(lines_kev);
  std::vector<double> key = key_of(table, camera);
  for (const auto& [known_key, known] : recent) {
    if (known_key == key) return known;
  }
  const fs::path& folder = hooks.cache_folder;
  if (folder.empty() || !load_table(table, camera, folder)) {
    fill_table(table, camera, hooks.progress, stop);
    if (!folder.empty()) save_table(table, camera, folder);
  }
  if (recent.size() == tables_in_memory) recent.pop_front();
  return recent.emplace_back(std::move(key), std::make_shared<ResponseTable>(std::move(table))).second;
}

}  // namespace photopeak
