#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <stop_token>

namespace photopeak::python {

/// Does one long piece of work on a thread that never touches Python. The calling thread waits without the
/// GIL, and wakes to look for Ctrl-C and to run callbacks.
class Worker {
 public:
  /// An exception in Python stops the work, and is raised once the work has ended.
  void run(const std::function<void(const std::stop_token&)>& work);
  /// From within the work: has the calling thread run `call`, with the GIL, and waits for it.
  void call_back(const std::function<void()>& call);

 private:
  /// Returns false once the work has ended.
  bool wait_a_little();
  void attend_to_python();

  std::stop_source stop_;
  std::exception_ptr raised_;
  std::mutex mutex_;
  std::condition_variable changed_;
  const std::function<void()>* call_ = nullptr;
  bool ended_ = false;
};

}  // namespace photopeak::python
