#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "recon/core/detector.hpp"

namespace photopeak {

/// Reverses the order of the runs of `length` values, such as a frame's rows or a volume's slices.
template <class T>
void reverse_runs(std::span<T> values, std::size_t length) {
  const std::size_t runs = values.size() / length;
  for (std::size_t low = 0; low < runs / 2; ++low)
    std::ranges::swap_ranges(values.subspan(low * length, length),
                             values.subspan((runs - 1 - low) * length, length));
}

/// Turns each of a detector's frames upside down.
template <class T>
void reverse_rows(std::span<T> frames, const Detector& detector) {
  for (std::size_t first = 0; first < frames.size(); first += detector.pixels())
    reverse_runs(frames.subspan(first, detector.pixels()), detector.columns);
}

}  // namespace photopeak
