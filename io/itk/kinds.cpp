#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>

#include "io/itk/itk.hpp"
#include "io/itk/text_header.hpp"
#include "io/output.hpp"
#include "io/support/text.hpp"

namespace photopeak::io::itk_formats {
namespace {

struct Entry {
  Kind kind;
  std::string_view name;
  std::string_view extensions;
  std::string_view signatures;  ///< Any one of them starts the file.
};

constexpr std::array<Entry, 8> entries{{
    {Kind::nifti, "NIfTI-1", ".nii .nii.gz .hdr", ""},
    {Kind::nrrd, "NRRD", ".nrrd .nhdr", "NRRD"},
    {Kind::meta, "MetaImage", ".mha .mhd", ""},
    {Kind::vtk, "VTK", ".vtk", "#"},
    {Kind::png, "PNG", ".png", "\x89PNG"},
    {Kind::tiff, "TIFF", ".tif .tiff", "II MM"},
    {Kind::jpeg, "JPEG", ".jpg .jpeg", "\xff\xd8"},
    {Kind::bmp, "BMP", ".bmp", "BM"},
}};

const Entry& entry_of(Kind kind) {
  return *std::ranges::find(entries, kind, &Entry::kind);
}

/// The unsigned number in `width` bytes at an offset, or in as many as the file has there.
std::size_t number_at(const InputFile& file, std::size_t offset, std::size_t width, std::endian order) {
  std::string bytes = file.text(offset, width);
  if (order == std::endian::little) std::ranges::reverse(bytes);
  std::size_t number = 0;
  for (const unsigned char byte : bytes) number = number << 8 | byte;
  return number;
}

/// Every chunk, up to the last, has its checksum. libpng would print what is wrong.
bool png_is_sound(const InputFile& file) {
  for (std::size_t at = 8; at + 12 <= file.size();) {
    const std::string chunk = file.text(at + 4, 4 + number_at(file, at, 4, std::endian::big));
    at += 8 + chunk.size();
    const uLong crc = crc32_z(0, reinterpret_cast<const Bytef*>(chunk.data()), chunk.size());
    if (at > file.size() || crc != number_at(file, at - 4, 4, std::endian::big)) return false;
    if (chunk == "IEND") return true;
  }
  return false;
}

/// For a text header that ends in `last_line`, with raw pixels behind it.
bool raw_pixels_fit(const InputFile& file, std::string_view raw_line, std::string_view last_line,
                    std::size_t pixel_bytes) {
  const std::string start = file.text(0, longest_header);
  const std::size_t end = start.find(last_line);
  if (start.find(raw_line) > end || end == std::string::npos) return true;  // ITK notices these itself.
  return file.size() >= end + last_line.size() + pixel_bytes;
}

}  // namespace

Kind kind_of(const fs::path& path) {
  const std::string extension = extension_of(path);
  for (const Entry& entry : entries) {
    if (std::ranges::count(filled_pieces(entry.extensions, " "), extension) > 0) return entry.kind;
  }
  return Kind::none;
}

std::string_view name_of(Kind kind) {
  return entry_of(kind).name;
}

bool has_signature(const fs::path& path, Kind kind) {
  if (kind == Kind::nifti) return has_nifti_header(path);
  const std::string start = InputFile(path).text(0, 8192);
  if (kind == Kind::meta) return start.find("NDims") != std::string::npos;
  return std::ranges::any_of(filled_pieces(entry_of(kind).signatures, " "),
                             [&](std::string_view signature) { return start.starts_with(signature); });
}

std::vector<fs::path> data_files_of(const fs::path& path) {
  if (extension_of(path) != ".hdr") return TextHeader(path, kind_of(path)).data_files();
  fs::path data = fs::path(path).replace_extension(path.extension() == ".HDR" ? ".IMG" : ".img");
  if (!fs::exists(data)) data += data.extension() == ".IMG" ? ".GZ" : ".gz";
  return {data};
}

// TIFF 6.0, section 2. BigTIFF widens the offsets and counts to 8 bytes.
std::size_t count_tiff_pages(const fs::path& path) {
  constexpr std::array<std::size_t, 19> bytes_of_type{0, 1, 1, 2, 4, 8, 1, 1, 2, 4,
                                                      8, 4, 8, 4, 0, 0, 8, 8, 8};
  const InputFile file(path);
  const std::endian order = file.text(0, 1) == "I" ? std::endian::little : std::endian::big;
  const auto number = [&](std::size_t offset, std::size_t width) {
    return number_at(file, offset, width, order);
  };
  const auto fits = [&](double offset, double bytes) { return offset + bytes <= file.size(); };
  const bool big_tiff = number(2, 2) == 43;
  const std::size_t word = big_tiff ? 8 : 4, count_bytes = big_tiff ? 8 : 2, tag_bytes = 4 + 2 * word;
  std::size_t pages = 0, tags_left = file.size() / tag_bytes;  // So that a loop of pages ends.
  for (std::size_t at = number(word, word); at != 0; at = number(at, word), ++pages) {
    const std::size_t tags = number(at, count_bytes);
    if (tags == 0 || tags > tags_left || !fits(at, count_bytes + tags * tag_bytes + word)) return 0;
    tags_left -= tags;
    at += count_bytes;
    for (std::size_t i = 0; i < tags; ++i, at += tag_bytes) {
      const std::size_t type = number(at + 2, 2);
      const double bytes = type < bytes_of_type.size() ? 1.0 * bytes_of_type[type] * number(at + 4, word) : 0;
      if (bytes > word && !fits(number(at + 4 + word, word), bytes)) return 0;
    }
  }
  return pages;
}

bool is_complete(const fs::path& path, Kind kind, std::size_t pixel_bytes) {
  const InputFile file(path);
  switch (kind) {
    case Kind::nifti:
      return file.size() >= nifti_data_offset + pixel_bytes;
    case Kind::nrrd:
      return raw_pixels_fit(file, "encoding: raw", "\n\n", pixel_bytes);
    case Kind::meta:
      return raw_pixels_fit(file, "CompressedData = False", "ElementDataFile = LOCAL\n", pixel_bytes);
    case Kind::vtk:
      return raw_pixels_fit(file, "\nBINARY", "LOOKUP_TABLE default\n", pixel_bytes);
    case Kind::png:
      return png_is_sound(file);
    case Kind::jpeg: {
      const std::string end = file.text(file.size() - std::min(file.size(), longest_header), longest_header);
      const std::size_t last_scan = end.rfind("\xff\xda");
      return end.find("\xff\xd9", last_scan == std::string::npos ? 0 : last_scan) != std::string::npos;
    }
    case Kind::bmp:
      return file.size() >= number_at(file, 2, 4, std::endian::little);
    case Kind::tiff:
      return count_tiff_pages(path) > 0;
    default:
      return true;
  }
}

}  // namespace photopeak::io::itk_formats
