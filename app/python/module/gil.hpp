#pragma once

#include <cxxabi.h>
#include <unistd.h>

#include "app/python/module/parts.hpp"

namespace photopeak::python {

/// Lets other threads run Python for as long as it lasts.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

  ~WithoutGil() {
    try {
      PyEval_RestoreThread(state_);
    } catch (const abi::__forced_unwind&) {
      // Python is shutting down and wants this daemon thread ended, which in a destructor would abort the
      // process. From 3.14 on, Python itself waits here.
      for (;;) pause();
    }
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

}  // namespace photopeak::python
