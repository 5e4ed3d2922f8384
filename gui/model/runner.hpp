#pragma once

#include <atomic>
#include <cstdint>

#include "app/job/devices.hpp"
#include "gui/model/recorder.hpp"
#include "gui/model/subject.hpp"
#include "gui/model/worker.hpp"

namespace photopeak::gui {

/// Runs jobs off the UI thread, on devices that stay warm. Each new one replaces the one before it.
class Runner {
 public:
  enum class State : std::uint8_t { idle, preparing, running, paused, dragging, cancelling };

  /// Called on the UI thread.
  struct Listener {
    std::function<void(const SharedSubject&)> prepared;
    std::function<void(const SharedRun&)> advanced;
    Worker::Failed failed;
  };

  /// `budget_bytes` is for the images that each run keeps besides its latest.
  Runner(UiQueue& ui_queue, std::size_t budget_bytes, Listener listener);

  /// Redoes those of the subject's stages before solving that the job changes.
  void prepare(const SharedSubject& subject, const Job& job);
  /// Prepares and solves.
  void start(const SharedSubject& subject, const Job& job);
  /// Solves with the CT moved, and nothing else redone. A run that is under way from an earlier call goes on,
  /// so that images keep coming while the mouse moves.
  void drag_ct(const SharedSubject& subject, const MethodOptions& method, const CtShift& shift);
  /// A pause begins when the present iteration ends.
  void set_paused(bool paused);
  void cancel();

  /// Work that needs the devices. It waits for the run, and is cancelled with it.
  void submit(std::function<void(Devices&, const Task&)> work);

  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] bool solving() const { return state_ == State::running || state_ == State::paused; }
  [[nodiscard]] bool busy() const { return worker_.busy(); }
  [[nodiscard]] const Step& step() const { return step_; }
  Signal changed;

 private:
  void begin(State state, const SharedSubject& subject, const Job& job);
  void enter(State state, Step step = {});
  // On the worker's thread.
  SharedSubject make_ready(Reconstruction& reconstruction, const Task& task);
  void work(Reconstruction reconstruction, bool solve, const Task& task);

  std::size_t budget_bytes_;
  Listener listener_;
  State state_ = State::idle;
  Step step_;
  std::atomic<bool> paused_ = false;
  Gate gate_;
  Devices devices_ = machine_devices();
  SetUpStage set_up_;
  std::shared_ptr<Reconstruction> dragged_;  ///< Only the worker looks into it.
  Worker worker_;
};

}  // namespace photopeak::gui
