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
std::unique_ptr<Command> calibrate_command();
std::unique_ptr<Command> response_command();
std::unique_ptr<Command> batch_command();

Commands make_commands() {
  Commands commands;
  commands.push_back(recon_command());
  commands.push_back(info_command());
  commands.push_back(convert_command());
  commands.push_back(project_command());
  commands.push_back(simulate_command());
  commands.push_back(compare_command());
  commands.push_back(crosscheck_command());
  commands.push_back(motion_command());
  commands.push_back(centre_command());
  commands.push_back(stats_command());
  commands.push_back(correlate_command());
  commands.push_back(filter_command());
  commands.push_back(calibrate_command());
  commands.push_back(response_command());
  commands.push_back(batch_command());
  return commands;
}

}  // namespace photopeak::cli
