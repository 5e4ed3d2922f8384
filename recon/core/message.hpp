#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <variant>
#include <vector>

namespace photopeak {

/// A setting that a message can point the user to. Each front end has its own way to write one.
enum class Option : std::uint8_t {
  accept_ct,
  beta,
  calibration,
  camera_model,
  centre,
  collimator,
  ct,
  ct_shift,
  dead_time,
  defaults_for,
  detector_distance,
  device,
  dose,
  filter,
  focal_length,
  gates,
  grid,
  guide,
  head_row,
  hours_after_injection,
  iterations,
  keep_iterations,
  motion,
  mu,
  nuclide,
  partial_volume,
  pinhole_diameter,
  psf,
  psf_stack,
  radius,
  scatter,
  sensitivity,
  subsets,
  uncertainty,
  view_seconds,
  voxel,
  weight,
  window,
  window_number,
};

/// Such as "view_seconds".
std::string keyword(Option option);

/// Words for the user, and among them the options that would help:
///
///     Message{"the scan gives no radius; add ", Option::radius, " MM"}
struct Message {
  using Part = std::variant<std::string, Option>;

  Message() = default;
  Message(std::initializer_list<Part> words_and_options) : parts(words_and_options) {}

  /// The text, with each option written by `name`.
  [[nodiscard]] std::string spell(std::string (*name)(Option) = keyword) const;

  friend Message operator+(Message first, const Message& second) {
    first.parts.insert(first.parts.end(), second.parts.begin(), second.parts.end());
    return first;
  }
  bool operator==(const Message&) const = default;

  std::vector<Part> parts;
};

}  // namespace photopeak
