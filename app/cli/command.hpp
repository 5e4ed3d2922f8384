#pragma once

#include <memory>
#include <stop_token>
#include <string_view>
#include <vector>

#include "app/cli/console.hpp"
#include "app/job/devices.hpp"
#include "app/job/job.hpp"
#include "app/job/reconstruction.hpp"

namespace photopeak::cli {

/// What `main` lends to a command.
struct Context {
  Console console;
  Devices devices = machine_devices(Devices::Lifetime::one_job);
  std::stop_token stop;
};

/// A subcommand. To add one, write a class in a file of its own, and name its factory in commands.cpp.
class Command {
 public:
  Command(std::string_view command_name, std::string_view command_summary)
      : name(command_name), summary(command_summary) {}
  virtual ~Command() = default;

  /// Its arguments and options, pointing at its members.
  virtual Settings settings() = 0;
  /// Called once the command line is assigned. The command line is then assigned again, over what this set.
  virtual void load_defaults() {}
  /// The most threads that it may use; 0 for every core.
  [[nodiscard]] virtual int threads() const { return 0; }
  /// Returns the exit status.
  virtual int run(Context& context) = 0;

  std::string_view name;
  std::string_view summary;
};

/// A command that takes some of a `Job`'s settings, and `--job`.
class JobCommand : public Command {
 public:
  using Command::Command;
  void load_defaults() override;
  [[nodiscard]] int threads() const override { return job_.device.threads; }

 protected:
  /// `own`, then the job's settings in `groups` except those named in `without`.
  Settings with_job(Settings own, const std::vector<std::string_view>& groups,
                    const std::vector<std::string_view>& without = {});

  Job job_;

 private:
  std::string job_file_;
};

using Commands = std::vector<std::unique_ptr<Command>>;

Commands make_commands();

/// A file that a command reads, named without a flag.
Setting input_argument(std::string_view name, Setting::Field field, std::string_view value,
                       std::string_view help);
/// The settings of a command that writes one file.
Setting output_setting(std::string& path, std::string_view value, std::string_view help);
Setting force_setting(bool& force);

/// Shows the findings, then solves with a progress bar.
void solve_aloud(Reconstruction& reconstruction, Context& context);

/// A command that runs one image kernel and writes one image.
class KernelCommand : public Command {
 public:
  using Command::Command;

 protected:
  /// `own`, then `--device`, `--threads` and `--force`.
  Settings with_device(Settings own);
  /// Throws unless `output` could be written.
  void check_output(const std::string& output) const;
  Backend& backend(Context& context) const;

 private:
  Job job_;
};

/// Finds the command that the arguments name and assigns its settings. Returns null once it has printed the
/// help, the manual or the version instead. Throws a `UsageError` for arguments that make no sense.
Command* parse_arguments(int argc, const char* const* argv, const Commands& commands, Console& console);

/// The reference page, in Markdown.
std::string manual(const Commands& commands);

/// A setting's help, with its default if it has one to show.
std::string help_with_default(const Setting& setting);

}  // namespace photopeak::cli
