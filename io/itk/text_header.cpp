#include "io/itk/text_header.hpp"

#include <fmt/printf.h>

#include <algorithm>
#include <cmath>

#include "io/support/text.hpp"
#include "recon/core/error.hpp"
#include "recon/core/sequences.hpp"
#include "recon/core/validate.hpp"
#include "recon/core/words.hpp"

namespace photopeak::io::itk_formats {
namespace {

/// The names that a field such as "slice%03d.raw 1 40 1" stands for: a pattern, first, last and step.
std::vector<std::string> numbered_names(const std::vector<std::string_view>& words) {
  const auto number = [&](std::size_t i, double fallback) {
    return std::lround(
        std::clamp(i < words.size() ? to_number(words[i]).value_or(fallback) : fallback, -1e9, 1e9));
  };
  const long first = number(1, 1);
  const long step = number(3, 1);
  const long last = number(2, 1.0 * first + limits::image_side);
  const long count = step == 0 ? 0 : std::min<long>((last - first) / step + 1, limits::image_side);
  std::vector<std::string> names;
  names.reserve(std::max(count, 0L));
  for (long i = 0; i < count; ++i) names.push_back(fmt::sprintf(words[0], first + i * step));
  return names;
}

/// Whether `word` has the one short conversion, such as %03d, that a series of files may have.
bool is_pattern(std::string_view word) {
  const std::size_t mark = word.find('%');
  const std::size_t end = word.find_first_not_of("0123456789", mark + 1);
  return std::ranges::count(word, '%') == 1 && end <= mark + 3 && (word[end] == 'd' || word[end] == 'i');
}

}  // namespace

TextHeader::TextHeader(const fs::path& path, Kind kind) : folder_(path.parent_path()) {
  if (kind != Kind::nrrd && kind != Kind::meta) return;
  const InputFile file(path);
  const std::string text = file.text(0, longest_header);
  bool listing = false;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t end = std::min(rest.find('\n'), rest.size() - 1);
    const std::string_view line = trimmed(rest.substr(0, end + 1));
    rest.remove_prefix(end + 1);
    length_ += end + 1;
    if (line.empty() && kind == Kind::nrrd) break;
    if (listing) {
      listed_names_.emplace_back(line);
      continue;
    }
    const std::size_t mark = line.find(kind == Kind::nrrd ? ':' : '=');
    if (mark == std::string_view::npos || line.starts_with('#')) continue;
    const std::string key = squash(line.substr(0, mark));
    const std::string_view value = trimmed(line.substr(mark + (line.substr(mark).starts_with(":=") ? 2 : 1)));
    fields_.emplace(key, value);
    if (key != (kind == Kind::nrrd ? "datafile" : "elementdatafile")) continue;
    listing = value.starts_with("LIST");
    if (!listing && lower_case(value) != "local") data_name_ = value;
    if (!listing && kind == Kind::meta) break;  // It is MetaImage's last field.
  }
  // ITK hands such a name to sprintf, as a pattern.
  const std::vector<std::string_view> words = filled_pieces(data_name_, " \t");
  const bool is_formatted = kind == Kind::meta ? !is_compressed() : words.size() > 3;
  if (is_formatted && data_name_.find('%') != std::string::npos && !is_pattern(data_name_))
    throw Error("names its data files as '{}', which is no pattern such as slice%03d.raw",
                printable(data_name_));
}

std::string TextHeader::field(const std::string& key) const {
  const auto found = fields_.find(key);
  return found == fields_.end() ? std::string() : found->second;
}

bool TextHeader::is_compressed() const {
  return contains_ignoring_case(field("encoding"), "z") || is_true("compresseddata");
}

std::vector<fs::path> TextHeader::data_files() const {
  std::vector<std::string> names = listed_names_;
  if (const std::vector<std::string_view> words = filled_pieces(data_name_, " \t"); !words.empty())
    names = is_pattern(words[0]) ? numbered_names(words) : std::vector{data_name_};
  return mapped(names, [&](const std::string& name) { return folder_ / name; });
}

}  // namespace photopeak::io::itk_formats
