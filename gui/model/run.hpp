#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/render/colour.hpp"
#include "app/render/hottest.hpp"
#include "io/image_file.hpp"
#include "recon/core/history.hpp"
#include "recon/prepare/findings.hpp"

namespace photopeak {
class Reconstruction;
struct Job;
struct Result;
}  // namespace photopeak

namespace photopeak::gui {

using SharedImage = std::shared_ptr<const Image>;

/// The images of a run's iterations. Past its budget it keeps every second one, then every fourth, and so on.
class Timeline {
 public:
  Timeline() = default;
  explicit Timeline(std::size_t budget_bytes) : budget_bytes_(budget_bytes) {}

  [[nodiscard]] bool wants(int iteration) const { return iteration % stride_ == 0; }
  void add(int iteration, SharedImage image);
  /// By iteration, from 1.
  [[nodiscard]] const std::map<int, SharedImage>& images() const { return images_; }

 private:
  std::size_t budget_bytes_ = 0;
  int stride_ = 1;
  std::map<int, SharedImage> images_;
};

/// A CT or mu map to show under an image.
struct Anatomy {
  SharedImage image;
  render::Window window;
  std::optional<Grid> moved_to;
};

/// A reconstruction as far as it has got, or an image from a file. Its images are in `units`.
struct Run {
  SharedImage image;  ///< The latest.
  render::HotSpot hottest;
  std::string units;
  std::string method;
  std::string device;
  std::vector<bool> measured_slices;  ///< Empty if that is not known.

  // Of an image from a file. A reconstruction's are its subject's.
  Anatomy anatomy;
  Findings findings;
  io::ImageNotes notes;

  History history;
  std::vector<HeldOutScore> held_out;
  Timeline timeline;                    ///< Of the first gate.
  std::vector<SharedImage> replicates;  ///< Of the first gate, from resampled counts.
  SharedImage deviation;

  /// Once it has been solved. Copy it to use it.
  std::shared_ptr<const Reconstruction> finished;
  const Result* result = nullptr;       ///< Of `finished`.
  std::shared_ptr<const Job> resolved;  ///< Of `result`.
  std::optional<double> seconds;        ///< From the start to the result, without pauses.

  /// The iteration nearest to this one that has an image.
  [[nodiscard]] int nearest_kept(int iteration) const;
  /// The image after that iteration.
  [[nodiscard]] SharedImage image_at(int iteration) const;
  [[nodiscard]] int iterations() const { return static_cast<int>(history.size()); }
};

using SharedRun = std::shared_ptr<const Run>;

/// Such as "OSEM 4 x 8 on cpu (2 threads), 0.61 s, 118 ms an iteration".
std::string describe(const Run& run);

}  // namespace photopeak::gui
