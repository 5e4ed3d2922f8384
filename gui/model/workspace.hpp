#pragma once

#include "gui/model/comparison.hpp"
#include "gui/model/heart.hpp"
#include "gui/model/measures.hpp"
#include "gui/model/queue.hpp"
#include "gui/model/scan_check.hpp"
#include "gui/model/spinner.hpp"

namespace photopeak::gui {

/// All that the viewer knows, without a widget. Its parts follow one another through their signals.
struct Workspace {
  explicit Workspace(SessionOptions options, Action wake = {});

  /// Whether any part is still working something out.
  [[nodiscard]] bool busy() const;
  /// The pixels of a viewport's `box`.
  render::Picture draw(const Scene& scene, const Viewport& viewport);
  render::Picture draw(const Scene& scene, const render::PlaneGeometry& plane);

  /// The command that gives the image that the settings give here.
  [[nodiscard]] std::string command_line() const;
  /// Leaves out the scan, whose path may name the patient. Other files are named relative to the job's.
  void save_job(const std::filesystem::path& path, Action saved = {});
  void save_picture(const std::filesystem::path& path, render::Picture picture, Action saved = {});
  void save_curves(const std::filesystem::path& path, Action saved = {});
  /// The figures of the regions and the values along the line, as CSV in the image's own units.
  void save_table(const std::filesystem::path& path, Action saved = {});
  void save_profile(const std::filesystem::path& path, Action saved = {});
  /// The drawn regions alone, as a job file.
  void save_regions(const std::filesystem::path& path, Action saved = {});
  /// Keeps the result as the reference, and runs its job on the GPU if it ran on the CPU, or else on the CPU.
  void compare_devices();

  UiQueue ui_queue;
  Session session;
  Display display;
  Spinner spinner;
  Measures measures;
  Comparison comparison;
  ScanCheck scan_check;
  Heart heart;
  Queue queue;

 private:
  std::shared_ptr<Backend> painter_;
};

}  // namespace photopeak::gui
