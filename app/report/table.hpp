#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <variant>
#include <vector>

namespace photopeak {

/// Results for people, spreadsheets and scripts alike.
struct Table {
  /// Empty, a text or a number.
  using Cell = std::variant<std::monostate, std::string, int, double>;

  std::vector<std::string> columns;
  std::vector<std::vector<Cell>> rows;

  /// Aligned columns, with five digits.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string csv() const;
  /// A list with an object for each row.
  [[nodiscard]] nlohmann::ordered_json json() const;
};

}  // namespace photopeak
