#include "io/interfile/header.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "io/interfile/interfile.hpp"
#include "io/output.hpp"
#include "io/support/text.hpp"
#include "recon/core/error.hpp"
#include "recon/core/sequences.hpp"
#include "recon/core/words.hpp"

namespace photopeak::io::interfile {
namespace {

constexpr std::size_t longest_header = 16 << 20;
constexpr std::size_t most_blocks = 4096;

std::string normalised(std::string_view key) {
  std::string plain = lower_case(key);
  std::erase_if(plain,
                [](unsigned char c) { return c <= ' ' || c > '~' || c == '_' || c == '!' || c == '#'; });
  return plain;
}

/// Ctrl-Z or a padding of NULs ends a header, and a backslash joins a line to the next.
std::string header_text(const InputFile& file) {
  std::string text = file.text(0, longest_header);
  text.resize(std::min({text.find('\x1a'), text.find(std::string_view("\0\0", 2)), text.size()}));
  std::erase(text, '\0');
  for (std::size_t at = text.find('\\'); at != std::string::npos; at = text.find('\\', at + 1)) {
    const std::string_view rest = std::string_view(text).substr(at);
    const std::size_t length = rest.starts_with("\\\r\n") ? 3 : rest.starts_with("\\\n") ? 2 : 0;
    text.replace(at, length, length, ' ');
  }
  return text;
}

/// The two sides of ':=', which GATE sometimes writes as ': ='.
std::optional<std::pair<std::string_view, std::string_view>> key_and_value(std::string_view line) {
  for (const std::string_view sign : {":=", ": ="}) {
    if (const std::size_t mark = line.find(sign); mark != std::string_view::npos)
      return std::pair(line.substr(0, mark), line.substr(mark + sign.size()));
  }
  return std::nullopt;
}

/// Whether meeting `key` again means that another head's keys have begun.
bool opens_block(std::string_view key) {
  constexpr std::array<std::string_view, 9> keys{
      "spectstudy(general)", "numberofimages/energywindow", "processstatus",
      "matrixsize[1]",       "numberofprojections",         "extentofrotation",
      "directionofrotation", "spectstudy(acquireddata)",    "startangle"};
  return std::ranges::count(keys, normalised(key)) > 0;
}

/// A file's name as a header gives it, perhaps in quotes or with Windows' separators.
fs::path as_path(std::string_view name) {
  std::string spelt(name);
  std::erase(spelt, '"');
  std::ranges::replace(spelt, '\\', '/');
  return fs::path(spelt).lexically_normal();
}

std::optional<fs::path> find_beside(const fs::path& header, std::string_view name) {
  const fs::path named = as_path(name);
  if (named.empty()) return std::nullopt;
  const fs::path folder = header.parent_path();
  const bool inside = named.is_relative() && !named.string().starts_with("..");
  std::error_code impossible_name;
  if (inside && fs::is_regular_file(folder / named, impossible_name)) return folder / named;
  // Headers keep the folders of the machine that wrote them, and discs change the case of names.
  if (fs::is_regular_file(folder / named.filename(), impossible_name)) return folder / named.filename();
  const std::string wanted = lower_case(named.filename().string());
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_of(header))) {
    if (lower_case(entry.path().filename().string()) == wanted) return folder / entry.path().filename();
  }
  return std::nullopt;
}

}  // namespace

void Keys::add(std::string_view key, std::string_view value) {
  std::string& stored = values_[normalised(key)];
  value = trimmed(value);
  if (value.size() > 1 && value.starts_with('"') && value.ends_with('"'))
    value = value.substr(1, value.size() - 2);
  if (stored.empty()) stored = value;
}

void Keys::add_mistyped(std::string_view key, std::string_view line) {
  mistyped_lines_.emplace(normalised(key), printable(line));
}

bool Keys::mentions(std::string_view key) const {
  return values_.contains(normalised(key));
}

std::string_view Keys::text(std::string_view key) const {
  const std::string plain = normalised(key);
  if (const auto found = values_.find(plain); found != values_.end()) return found->second;
  if (const auto found = mistyped_lines_.find(plain); found != mistyped_lines_.end())
    throw Error("has the line '{}', which lacks ':='", found->second);
  return {};
}

std::string Keys::word(std::string_view key) const {
  return normalised(text(key));
}

std::vector<double> Keys::numbers(std::string_view key) const {
  return mapped(filled_pieces(text(key), "{}, \t"), [&](std::string_view part) {
    if (const std::optional<double> value = to_number(part)) return *value;
    throw Error("'{}' holds '{}', which is not a number", key, printable(part));
  });
}

std::optional<double> Keys::number(std::string_view key) const {
  const std::vector<double> list = numbers(key);
  if (list.size() > 1) throw Error("'{}' is '{}', which is not one number", key, printable(text(key)));
  return list.empty() ? std::nullopt : std::optional(list[0]);
}

double Keys::required(std::string_view key) const {
  const std::optional<double> value = number(key);
  if (!value) throw Error("lacks the key '{}'", key);
  return *value;
}

std::int64_t Keys::count(std::string_view key, std::optional<std::int64_t> fallback) const {
  if (fallback && !has(key)) return *fallback;
  const double value = required(key);
  if (value < 0 || value > 1e12 || value != std::floor(value)) {
    throw Error("'{}' is {}, which is not a usable count", key, value);
  }
  return static_cast<std::int64_t>(value);
}

Header::Header(fs::path file) : path(std::move(file)), blocks(1) {
  const std::string text = header_text(InputFile(path));
  for (std::string_view line : filled_pieces(text, "\r\n")) {
    const bool is_remark = line.starts_with(';');
    line.remove_prefix(is_remark ? 1 : 0);
    line = line.substr(0, line.find(';'));
    const auto pair = key_and_value(line);
    if (!pair) {
      if (const std::size_t mark = line.find_first_of(":="); !is_remark && mark != std::string_view::npos)
        keys.add_mistyped(line.substr(0, mark), line);
      continue;
    }
    const auto [key, value] = *pair;
    if (is_remark) {
      remarks.add(key, value);
      continue;
    }
    if (normalised(key) == "endofinterfile") break;
    if (opens_block(key) && blocks.back().mentions(key)) blocks.emplace_back();
    if (blocks.size() > most_blocks) throw Error("repeats its keys more than {} times", most_blocks);
    keys.add(key, value);
    blocks.back().add(key, value);
  }
}

Author Header::author() const {
  if (contains_ignoring_case(keys.text("conversion program"), "medcon")) return Author::medcon;
  if (keys.word("originating system").starts_with("simind")) {
    // The converters from SIMIND to STIR turn the angles and list the window's limits as keys.
    return keys.has("energy window lower level [1]") ? Author::stir_from_simind : Author::simind;
  }
  if (remarks.word("written by").starts_with("photopeak")) return Author::photopeak;
  if (keys.word("version of keys").starts_with("stir")) return Author::stir;
  // STIR's DICOM converter does not sign its headers, but only it writes both of these.
  const bool converted =
      keys.mentions("calibration factor") && keys.word("matrix axis label [1]") == "bincoordinate";
  return converted ? Author::stir_from_dicom : Author::unknown;
}

bool Header::is_from_simind() const {
  return author() == Author::simind || author() == Author::stir_from_simind;
}

double Header::simind_unit_mm() const {
  // The converters to STIR turn this key into a comment.
  const std::string version = (keys.has("program version") ? keys : remarks).word("program version");
  const std::size_t digit = version.find_first_of("0123456789");
  if (digit == std::string::npos) throw Error("gives no SIMIND version, on which its unit of length depends");
  return std::strtol(&version[digit], nullptr, 10) < 8 ? 10 : 1;
}

bool Header::is_scan() const {
  const std::string status = keys.word("process status");
  if (!status.empty()) return status == "acquired" && !keys.has("matrix size [3]");
  return keys.has("number of projections") && !keys.has("number of slices");
}

fs::path Header::companion(std::string_view name, std::string_view role) const {
  if (const std::optional<fs::path> file = find_beside(path, name)) return *file;
  throw Error("its {} {} is not in the header's folder", role, printable(as_path(name).filename().string()));
}

fs::path Header::data_file() const {
  if (keys.has("name of data file")) return companion(keys.text("name of data file"), "data file");
  if (data_offset() > 0) return path;
  throw Error("lacks the key 'name of data file'");
}

std::size_t Header::data_offset() const {
  const std::int64_t in_blocks = keys.count("data starting block", 0) * std::int64_t{block_bytes};
  return keys.count("data offset in bytes", keys.count("data offset in bytes [1]", in_blocks));
}

bool recognises(const InputFile& file) {
  const std::string start = file.text(0, 2048);
  const auto opens_header = [](std::string_view line) { return normalised(line).starts_with("interfile:="); };
  return std::ranges::any_of(filled_pieces(std::string_view(start).substr(0, start.find('\0')), "\r\n"),
                             opens_header);
}

fs::path data_file_of(const fs::path& header) {
  return Header(header).data_file();
}

std::vector<fs::path> files_named_by(const fs::path& header) {
  const Header parsed(header);
  std::vector<fs::path> files;
  for (const std::string_view name : {parsed.keys.text("name of data file"), parsed.orbit_file_name()}) {
    if (const std::optional<fs::path> file = find_beside(header, name)) files.push_back(*file);
  }
  return files;
}

void describe(FileInfo& info) {
  const Header header(info.path);
  const Keys& keys = header.keys;
  const std::string type = keys.word("type of data");
  const std::string size =
      fmt::format("{} x {}", keys.count("matrix size [1]"), keys.count("matrix size [2]"));
  if (type == "static" || type == "dynamic" || type == "gated") {
    info.description = fmt::format("a planar Interfile study ({})", type);
  } else if (keys.has("matrix size [4]")) {
    info.description = "an Interfile PET sinogram";
  } else if (header.is_scan()) {
    info.kind = FileKind::scan;
    info.description = fmt::format("Interfile scan, views of {}", size);
  } else {
    info.kind = FileKind::image;
    info.description = fmt::format("Interfile image, slices of {}", size);
  }
}

}  // namespace photopeak::io::interfile
