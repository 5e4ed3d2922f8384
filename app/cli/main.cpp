#include <malloc.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "app/cli/command.hpp"
#include "app/job/outputs.hpp"
#include "app/settings/flags.hpp"
#include "io/chatter.hpp"
#include "recon/core/cancel.hpp"
#include "recon/core/error.hpp"
#include "recon/core/parallel.hpp"

namespace photopeak::cli {
namespace {

constexpr int interrupted_status = 130;

/// The first Ctrl-C or SIGTERM asks the run to stop, and a second ends it at once. Call it before any other
/// thread starts, so that all of them leave those signals to the one that waits here.
std::stop_token stop_on_signal() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  const std::stop_source source;
  std::thread([signals, source] {
    int signal = 0;
    sigwait(&signals, &signal);
    source.request_stop();
    // Some senders, such as timeout, signal both the process and its group.
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    const timespec now{};
    while (sigtimedwait(&signals, nullptr, &now) > 0) continue;
    sigwait(&signals, &signal);
    std::_Exit(interrupted_status);
  }).detach();
  return source.get_token();
}

/// Keeps freed arrays for reuse. Fresh pages cost more than most of what is done with them.
void keep_freed_memory() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
}

int run(int argc, char** argv, Context& context) {
  try {
    const Commands commands = make_commands();
    Command* command = parse_arguments(argc, argv, commands, context.console);
    const auto limit = limit_threads(command != nullptr ? std::min(command->threads(), count_cores()) : 0);
    if (command != nullptr) check_not_inputs(command->settings());
    const int status = command == nullptr ? 0 : command->run(context);
    if (std::fflush(stdout) != 0) throw Error("the results could not be written to stdout");
    return status;
  } catch (const Cancelled&) {
    context.console.error("interrupted");
    return interrupted_status;
  } catch (const UsageError& error) {
    context.console.error(with_flags(error));
    return 2;
  } catch (const std::bad_alloc&) {
    context.console.error("there is not enough memory");
    return 1;
  } catch (const std::exception& error) {
    context.console.error(with_flags(error));
    return 1;
  }
}

}  // namespace
}  // namespace photopeak::cli

int main(int argc, char** argv) {
  using namespace photopeak::cli;
  keep_freed_memory();
  photopeak::io::silence_libraries();
  // A file past `ulimit -f` is then an error like a full disk, and not the end of the process.
  std::signal(SIGXFSZ, SIG_IGN);
  Context context{.stop = stop_on_signal()};
  const int status = run(argc, argv, context);
  std::fflush(nullptr);
  // Every file is closed. This does not wait for a GPU that is still starting, nor for one to shut down.
  std::_Exit(status);
}
