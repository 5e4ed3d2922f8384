#include "app/cli/command.hpp"

#include "app/job/job_settings.hpp"

#include "io/output.hpp"

namespace photopeak::cli {

void JobCommand::load_defaults() {
  if (!job_file_.empty()) read_job(job_file_, job_);
}

Settings JobCommand::with_job(Settings own, const std::vector<std::string_view>& groups,
                              const std::vector<std::string_view>& without) {
  own = with_groups(std::move(own), job_, groups, without);
  own.push_back(job_file_setting(job_file_));
  return own;
}

Settings KernelCommand::with_device(Settings own) {
  const Settings all = settings_of(job_);
  for (const std::string_view wanted : {"device", "threads"}) own.push_back(*find_setting(all, wanted));
  own.push_back(force_setting(job_.force));
  return own;
}

void KernelCommand::check_output(const std::string& output) const {
  io::check_output(output, io::OutputKind::image, job_.force);
}

Backend& KernelCommand::backend(Context& context) const {
  // The CPU has finished one kernel before a GPU has started.
  DeviceOptions options = job_.device;
  if (options.kind == DeviceKind::automatic) options.kind = DeviceKind::cpu;
  return *context.devices.choose(options, 0).backend;
}

Setting input_argument(std::string_view name, Setting::Field field, std::string_view value,
                       std::string_view help) {
  return {.name = name,
          .field = std::move(field),
          .value = value,
          .help = help,
          .path = PathRole::input,
          .positional = true,
          .required = true};
}

Setting output_setting(std::string& path, std::string_view value, std::string_view help) {
  return {.name = "output",
          .field = &path,
          .value = value,
          .help = help,
          .path = PathRole::output,
          .required = true};
}

Setting force_setting(bool& force) {
  return {.name = "force", .field = &force, .help = "Replace outputs that exist."};
}

}  // namespace photopeak::cli
