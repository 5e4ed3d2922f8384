#include "io/interfile/data.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "io/interfile/interfile.hpp"
#include "io/output.hpp"
#include "io/support/pixels.hpp"
#include "io/support/text.hpp"
#include "recon/core/error.hpp"
#include "recon/core/version.hpp"

namespace photopeak::io::interfile {
namespace {

constexpr std::size_t block_bytes = 2048;
constexpr bool little_endian = std::endian::native == std::endian::little;

PixelType pixel_type(const Keys& keys) {
  using enum PixelType;
  const std::string format = keys.word("number format");
  const std::int64_t bytes = keys.count("number of bytes per pixel", format == "shortfloat" ? 4 : 0);
  const std::array<std::pair<std::string_view, PixelType>, 10> types{{{"unsignedinteger", uint8},
                                                                      {"unsignedinteger", uint16},
                                                                      {"unsignedinteger", uint32},
                                                                      {"unsignedinteger", uint64},
                                                                      {"signedinteger", int8},
                                                                      {"signedinteger", int16},
                                                                      {"signedinteger", int32},
                                                                      {"signedinteger", int64},
                                                                      {"float", float32},
                                                                      {"float", float64}}};
  const std::string_view family = format.empty()              ? "unsignedinteger"
                                  : format.ends_with("float") ? "float"
                                                              : std::string_view(format);
  for (const auto& [name, type] : types) {
    if (name == family && std::cmp_equal(bytes_of(type), bytes)) return type;
  }
  throw Error("has the number format '{}' with {} bytes per pixel, which is not read",
              printable(keys.text("number format")), bytes);
}

bool needs_swapping(const Keys& keys) {
  const std::string order = keys.word("imagedata byte order");
  if (!order.empty() && order != "bigendian" && order != "littleendian") {
    throw Error("has the byte order '{}', not BIGENDIAN or LITTLEENDIAN", printable(order));
  }
  return (order == "littleendian") != little_endian;
}

std::size_t offset_of(const Keys& keys) {
  const std::int64_t in_blocks = keys.count("data starting block", 0) * std::int64_t{block_bytes};
  return keys.count("data offset in bytes", keys.count("data offset in bytes [1]", in_blocks));
}

/// STIR's key, or MedCon's.
double scale_of(const Keys& keys) {
  return keys.number("image scaling factor [1]").value_or(keys.number("NUD/rescale slope").value_or(1));
}

/// Some file systems, such as FAT, have no links.
void link_or_copy(const fs::path& from, const fs::path& to) {
  std::error_code unlinkable;
  fs::create_hard_link(from, to, unlinkable);
  if (unlinkable) fs::copy_file(from, to);
}

}  // namespace

DataFile::DataFile(const Header& header, std::size_t frames, std::size_t pixels_in_frame)
    : file_(header.data_file()),
      type_(pixel_type(header.keys)),
      offset_(offset_of(header.keys)),
      swapped_(needs_swapping(header.keys)),
      order_assumed_(!header.keys.has("imagedata byte order")),
      scale_(scale_of(header.keys)) {
  for (const char* key : {"data compression", "data encode"}) {
    if (header.keys.has(key) && header.keys.word(key) != "none")
      throw Error("uses '{}', which is not read", key);
  }
  const std::size_t needed = frames * pixels_in_frame * bytes_of(type_);
  const std::size_t held = file_.size() - std::min(offset_, file_.size());
  if (held < needed) throw Error("its data file is truncated: it holds {} of {} bytes", held, needed);
  // Beyond padding, more data mean that a size in the header is wrong, or that several headers share the
  // file.
  holds_more_ = held - needed >= block_bytes;
  if (holds_more_ && held % needed != 0) {
    throw Error("its data file holds {} bytes, where the sizes in the header give {}", held, needed);
  }
}

void DataFile::read(std::size_t frame, std::span<float> values) const {
  std::string bytes(values.size() * bytes_of(type_), '\0');
  file_.read(offset_ + frame * bytes.size(), bytes);
  if (swapped_) swap_byte_order(bytes, type_);
  decode(bytes.data(), type_, values);
  // Whole numbers in floats of the other byte order are all vanishingly small.
  const auto is_tiny = [](float value) { return std::abs(value) < 1e-35F; };
  if (order_assumed_ && std::ranges::all_of(values, is_tiny) && std::ranges::max(values) > 0) {
    throw Error("lacks the key 'imagedata byte order', and its data are not big-endian");
  }
  Rescale{scale_}.apply(values);
}

fs::path data_file_for(const fs::path& header) {
  return fs::path(header).replace_extension(extension_of(header) == ".hs" ? ".s" : ".v");
}

void write_pair(const fs::path& path, std::string_view version_of_keys, std::string_view type_of_data,
                std::string_view keys, std::span<const std::span<const float>> values) {
  const std::string name = data_file_for(path).filename().string();
  if (name.find_first_of(";\"\\\r\n\x1a") != std::string::npos || trimmed(name) != name) {
    throw Error("an Interfile header cannot name a file with ';', '\"', '\\' or a leading blank");
  }
  AtomicFile data(data_file_for(path));
  for (const std::span<const float> piece : values) data.append(bytes_of(piece));
  const auto header_naming = [&](const fs::path& data_file) {
    return fmt::format(
        "!INTERFILE :=\n"
        ";# written by := Photopeak {}\n"
        "!imaging modality := nucmed\n"
        "!version of keys := {}\n"
        "!GENERAL DATA :=\n"
        "name of data file := {}\n"
        "!GENERAL IMAGE DATA :=\n"
        "!type of data := {}\n"
        "imagedata byte order := {}\n"
        "!number format := float\n"
        "!number of bytes per pixel := 4\n"
        "{}"
        "!END OF INTERFILE :=\n",
        version(), version_of_keys, data_file.filename().string(), type_of_data,
        little_endian ? "LITTLEENDIAN" : "BIGENDIAN", keys);
  };
  AtomicFile header(path);
  header.append(header_naming(name));
  // Two files cannot be renamed at once, and an old header must never describe the new data. So a header for
  // a second name of the new data stands in meanwhile, and the pair is whole wherever the process ends.
  // A killed run's header may still name its spare, so spares go under a name of their own and are cleared
  // last.
  const fs::path spare_name = folder_of(path) / (".spare-" + name);
  std::optional<PartialFile> spare;
  if (fs::exists(path)) {
    link_or_copy(data.temporary(), spare.emplace(spare_name).path());
    flush_to_disk(spare->path());
    write_text(path, header_naming(spare->path()));
  }
  data.commit();
  header.commit();
  PartialFile::clear_abandoned(spare_name);
}

}  // namespace photopeak::io::interfile
