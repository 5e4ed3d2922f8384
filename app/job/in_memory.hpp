#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "io/image_file.hpp"

/// A program can give a job arrays in place of files. The setting then holds a name for use in messages.
namespace photopeak {

using GivenImage = std::shared_ptr<const io::ImageFile>;

/// Such as "<mu array>".
inline std::string array_name(std::string_view what) {
  return "<" + std::string(what) + " array>";
}

inline bool names_array(std::string_view text) {
  return text.starts_with('<') && text.ends_with(" array>");
}

inline io::ImageFile given_or_read(const GivenImage& given, const std::string& path) {
  return given ? *given : io::read_image(path);
}

}  // namespace photopeak
