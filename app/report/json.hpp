#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace photopeak {

/// An object's members keep the order in which they were added.
using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

/// Indented, with a line end. Headers and paths need not be UTF-8.
inline std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace photopeak
