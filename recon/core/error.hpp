#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace photopeak {

/// A failure that the user can act on. Its message is one line that names the file and the cause.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> message, Args&&... args)
      : std::runtime_error(fmt::format(message, std::forward<Args>(args)...)) {}
};

/// A setting that is wrong whatever the files hold.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// A device has too little memory for a job, which another device may be able to do.
class MemoryError : public Error {
 public:
  using Error::Error;
};

}  // namespace photopeak
