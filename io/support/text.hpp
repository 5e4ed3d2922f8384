#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace photopeak::io {

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);

/// The pieces that `split` gives, trimmed, without the empty ones.
std::vector<std::string_view> filled_pieces(std::string_view text, std::string_view separators);

bool contains_ignoring_case(std::string_view text, std::string_view part);

/// A header's text as one short line of ASCII, which is safe in a message or in another header.
std::string printable(std::string_view text);

}  // namespace photopeak::io
