#pragma once

#include <filesystem>

#include "gui/model/runner.hpp"

namespace photopeak::gui {

struct SessionOptions {
  std::filesystem::path phantom_folder;
  std::size_t budget_bytes = 2'000'000'000;  ///< For a run's earlier iterations and replicates, half each.
};

/// Something to tell the user. It may hold paths.
struct Failure {
  std::string message;
  std::optional<Job> unopened;  ///< A scan that other settings might open.
};

/// What is open, its settings and its runs. Nothing here blocks, and a failure changes nothing else.
class Session {
 public:
  Session(UiQueue& ui_queue, SessionOptions options);

  /// Scans and their folders, an image, or a job file. Without `settings`, those of the algorithm and the
  /// device stay as they are, and the rest go back to their defaults.
  void open(std::vector<std::string> paths, const std::optional<Job>& settings = {});
  void open_phantom(const std::string& name, const std::optional<Job>& settings = {});

  /// In live mode this restarts the run.
  void set_job(Job job);
  void set_live(bool live);
  void start();
  /// Runs the result's job again on `device`. The result becomes the reference, and the device the setting,
  /// only once that run has an image to show.
  void repeat_on(DeviceKind device);
  /// Shows the CT there, and in live mode the image that it gives. The settings change only on `drop_ct`.
  void drag_ct(const CtShift& shift);
  void drop_ct();
  void cancel();

  void keep_as_reference();
  void open_reference(const std::filesystem::path& path);
  void set_reference(SharedRun run);
  /// Adds the drawn regions of a job file to the job's.
  void open_regions(const std::filesystem::path& path);

  /// Writes a finished run's image as the command line would.
  void save_image(const SharedRun& run, const std::filesystem::path& path, Action saved = {});
  /// `write` is called off the UI thread, unless `path` is one of the study's files.
  void save(const std::filesystem::path& path, Action write, Action saved = {});
  void fail(Failure failure);
  void dismiss_failure();

  [[nodiscard]] const SharedSubject& subject() const { return subject_; }
  [[nodiscard]] const Job& job() const { return job_; }
  [[nodiscard]] bool live() const { return live_; }
  [[nodiscard]] const SharedRun& run() const { return run_; }
  [[nodiscard]] const SharedRun& reference() const { return reference_; }
  [[nodiscard]] Runner& runner() { return runner_; }
  [[nodiscard]] const std::optional<Failure>& failure() const { return failure_; }
  /// What was opened, as it would be given to `open`; empty for a phantom.
  [[nodiscard]] const std::vector<std::string>& source() const { return source_; }

  /// The finished result, or null.
  [[nodiscard]] const Result* result() const { return run_ ? run_->result : nullptr; }
  /// What goes under the image; it may have no image.
  [[nodiscard]] Anatomy anatomy() const;
  [[nodiscard]] bool can_move_ct() const {
    return subject_ && subject_->anatomy != nullptr && subject_->plan->attenuation;
  }
  /// Where the CT or mu map is shown.
  [[nodiscard]] CtShift ct_shift() const;
  /// Of the saved image, or of the study, with those of the result while the settings are still its own.
  [[nodiscard]] const Findings& findings() const;
  /// The settings with their defaults filled in, as far as they are known.
  [[nodiscard]] const Job& resolved() const;
  /// What is going on, or else what the image is.
  [[nodiscard]] Step status() const;
  /// Whether the settings have changed since the image was made.
  [[nodiscard]] bool stale() const;
  [[nodiscard]] bool unsaved() const { return run_ && run_->finished && saved_.lock() != run_; }
  [[nodiscard]] bool opening() const { return reader_.busy(); }
  [[nodiscard]] bool saving() const { return writer_.busy(); }
  [[nodiscard]] bool busy() const { return opening() || saving() || runner_.busy(); }

  Signal opened;  ///< Before `changed`, when it is another study or image.
  Signal changed;

 private:
  void read(Worker::Work work);
  void read_study(const Job& job, std::optional<io::Survey> survey, std::vector<std::string> source,
                  const Task& task);
  void adopt(SharedSubject subject, SharedRun image, std::vector<std::string> source);
  void take(const SharedSubject& subject);
  void advance(const SharedRun& run);
  void replace(SharedRun& slot, SharedRun run);
  Worker::Failed report();

  SessionOptions options_;
  SharedSubject subject_;
  std::vector<std::string> source_;
  Job job_;
  bool live_ = true;
  std::optional<CtShift> dragged_ct_;  ///< Until the subject has it there.
  bool holding_ct_ = false;
  MethodOptions dragged_method_;  ///< With what was `auto` as it came out before the drag.
  SharedRun run_;
  SharedRun reference_;
  std::optional<DeviceKind> repeating_on_;  ///< Until the first image of `repeat_on`.
  std::weak_ptr<const Run> saved_;
  std::optional<Failure> failure_;
  Runner runner_;
  Worker reader_;
  Worker writer_;
  Worker janitor_;
};

}  // namespace photopeak::gui
