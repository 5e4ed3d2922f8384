#include "app/cli/command.hpp"

namespace photopeak::cli {

std::unique_ptr<Command> recon_command();
std::unique_ptr<Command> info_command();
std::unique_ptr<Command> convert_command();
std::unique_ptr<Command> project_command();
std::unique_ptr<Command> simulate_command();
std::unique_ptr<Command> compare_command();
std::unique_ptr<Command> crosscheck_command();
std::unique_ptr<Command> motion_command();
std::unique_ptr<Command> centre_command();
std::unique_ptr<Command> stats_command();
std::unique_ptr<Command> correlate_command();
std::unique_ptr<Command> filter_command();
std::unique_ptr<Command> reorient_command();
std::unique_ptr<Command> calibrate_command();
std::unique_ptr<Command> response_command();
std::unique_ptr<Command> batch_command();

Commands make_commands() {
  Commands commands;
  for (const auto make :
       {recon_command, info_command, convert_command, project_command, simulate_command, compare_command,
        crosscheck_command, motion_command, centre_command, stats_command, correlate_command, filter_command,
        reorient_command, calibrate_command, response_command, batch_command})
    commands.push_back(make());
  return commands;
}

}  // namespace photopeak::cli
