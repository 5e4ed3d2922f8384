#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "recon/core/message.hpp"

namespace photopeak {

// clang-format off
enum class Topic : std::uint8_t {
  algorithm, attenuation, axis, beds, camera, centre, collimator, count_rate, ct, damaged, detector, device,
  file, filter, fit, gates, grid, guide, head_end, heads, ignored, image, job, model, motion, nuclide, orbit,
  photopeaks, prior, recon, regions, scan, scatter, stopping, time, truncation, uncertainty, units, values, views,
  window
};
// clang-format on

/// One thing that a user should know about a study. It never holds a path, a name or a date.
struct Finding {
  enum class Kind : std::uint8_t { found, assumed, warning };

  Kind kind = Kind::found;
  Topic topic = Topic::scan;
  Message text;
  std::string which;  ///< Which of several windows or scans it is about; or empty.

  /// "found", "assumed" or "warning".
  [[nodiscard]] std::string_view kind_name() const;
  /// Such as "Scatter" or "Window 2".
  [[nodiscard]] std::string heading() const;

  bool operator==(const Finding&) const = default;
};

struct Findings : std::vector<Finding> {
  void found(Topic topic, Message text) { push_back({Finding::Kind::found, topic, std::move(text)}); }
  void assumed(Topic topic, Message text) { push_back({Finding::Kind::assumed, topic, std::move(text)}); }
  void warn(Topic topic, Message text) { push_back({Finding::Kind::warning, topic, std::move(text)}); }

  template <class... Args>
  void found(Topic topic, fmt::format_string<Args...> text, Args&&... args) {
    found(topic, Message{fmt::format(text, std::forward<Args>(args)...)});
  }
  template <class... Args>
  void assumed(Topic topic, fmt::format_string<Args...> text, Args&&... args) {
    assumed(topic, Message{fmt::format(text, std::forward<Args>(args)...)});
  }
  template <class... Args>
  void warn(Topic topic, fmt::format_string<Args...> text, Args&&... args) {
    warn(topic, Message{fmt::format(text, std::forward<Args>(args)...)});
  }
};

}  // namespace photopeak
