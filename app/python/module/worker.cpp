#include "app/python/module/worker.hpp"

#include <chrono>
#include <thread>

#include "app/python/module/gil.hpp"
#include "recon/core/cancel.hpp"

namespace photopeak::python {

void Worker::run(const std::function<void(const std::stop_token&)>& work) {
  std::exception_ptr failure;
  std::jthread thread([&] {
    try {
      work(stop_.get_token());
    } catch (...) {
      failure = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    ended_ = true;
    changed_.notify_all();
  });
  while (wait_a_little()) attend_to_python();
  thread.join();
  if (raised_ || failure) std::rethrow_exception(raised_ ? raised_ : failure);
}

void Worker::call_back(const std::function<void()>& call) {
  std::unique_lock lock(mutex_);
  call_ = &call;
  changed_.notify_all();
  changed_.wait(lock, [&] { return call_ == nullptr; });
  throw_if_cancelled(stop_.get_token());
}

bool Worker::wait_a_little() {
  const WithoutGil released;
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, std::chrono::milliseconds(50), [&] { return ended_ || call_ != nullptr; });
  return !ended_;
}

void Worker::attend_to_python() {
  const std::scoped_lock lock(mutex_);
  try {
    if (!raised_ && PyErr_CheckSignals() != 0) throw nb::python_error();
    if (!raised_ && call_ != nullptr) (*call_)();
  } catch (const std::exception&) {
    raised_ = std::current_exception();
    stop_.request_stop();
  }
  call_ = nullptr;
  changed_.notify_all();
}

}  // namespace photopeak::python
