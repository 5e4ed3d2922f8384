#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "recon/core/history.hpp"
#include "recon/core/image.hpp"

namespace photopeak {

/// Given to an observer after each step, on the thread that solves. Blocking there pauses the run.
struct Progress {
  enum class Phase : std::uint8_t {
    searching,   ///< An iteration on half of the counts, for an automatic setting. `total` is 0.
    solving,     ///< An iteration on the way to the result.
    resampling,  ///< A whole reconstruction of resampled counts, after the result's.
  };

  Phase phase = Phase::solving;
  int done = 0;  ///< Steps of this phase so far, over all frames.
  int total = 0;
  int frame = 0;
  IterationRecord record;
  std::optional<HeldOutScore> held_out;  ///< While searching, if this iteration was scored.
  /// Fetches the frame's current image, in counts and on the written grid. Valid only during the call.
  std::function<Image()> image;
  /// Makes this iteration the last. It is offered while the first frame is solved, and the others follow it.
  std::function<void()> end_here;
  const Image* solved = nullptr;  ///< While resampling: the image of the measured counts, in the same form.
};

using Observer = std::function<void(const Progress&)>;

}  // namespace photopeak
