#pragma once

#include <memory>
#include <mutex>

#include "app/job/reconstruction.hpp"
#include "app/python/module/images.hpp"
#include "app/python/module/keywords.hpp"
#include "app/python/module/values.hpp"

namespace photopeak::python {

/// A study that has been read and planned. It only ever learns more, so threads may share it.
class SharedStudy {
 public:
  /// Reads and plans whatever the reconstruction has not yet. It does not need the GIL; the rest do.
  SharedStudy(Reconstruction reconstruction, int card, const std::stop_token& stop);

  /// From the files that the keywords name, or else from `scan`.
  static std::unique_ptr<SharedStudy> open(const nb::dict& encoded, const Scan* scan);
  /// With other options. It shares the stages that they do not affect.
  /// If it is `to_solve` and has this study's scatter, that is worked out here, and so is there the next
  /// time.
  std::unique_ptr<SharedStudy> changed(const nb::dict& encoded, bool to_solve);

  [[nodiscard]] const JobOnCard& chosen() const { return chosen_; }
  /// What is known without further work.
  [[nodiscard]] nb::dict facts() const;
  [[nodiscard]] nb::object truth() const;
  /// The counts, in which dead bins are negative.
  nb::object counts();
  nb::object scatter();
  /// By Monte Carlo, for counts on either of the plan's grids.
  nb::object scatter_of(const HostArray<float>& counts);
  /// From counts on either of the plan's grids.
  nb::dict to_image(const HostArray<float>& counts);
  /// On the written grid, or with `margins` on the modelled one; and what there is to say of its device.
  nb::tuple projector(const nb::dict& encoded, bool margins);
  /// Writes the outputs that the job names. `observe` may be None, and ends the run by returning True.
  nb::dict solve(nb::handle observe, bool with_images);

 private:
  /// A copy, on which work can go on while other threads use the study.
  Reconstruction snapshot();
  /// With the motion corrected.
  std::shared_ptr<const PlannedStudy> moved(const std::stop_token& stop);
  /// With the scatter simulated too.
  std::shared_ptr<const PlannedStudy> modelled(const std::stop_token& stop);
  /// [frame][view][row][column], without the first axis if there is one frame.
  [[nodiscard]] nb::object to_projections(std::vector<float> values, int frames) const;
  void check_one_photopeak() const;
  [[nodiscard]] Header header(io::ImageNotes notes) const;

  JobOnCard chosen_;
  std::mutex mutex_;  ///< Guards `reconstruction_`. It is never taken with the GIL held.
  Reconstruction reconstruction_;
  Findings findings_;
  std::shared_ptr<const PlannedStudy> planned_;
  std::optional<std::filesystem::file_time_type> source_written_;
  Paths files_;
};

}  // namespace photopeak::python
