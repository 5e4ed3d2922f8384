#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "app/job/devices.hpp"
#include "app/python/module/parts.hpp"

namespace photopeak::python {

/// A job, and which of the machine's cards it is for.
struct JobOnCard {
  Job job;
  int card = 0;

  /// Its own, so that threads need not share a back end, and a card's memory is given back after the work.
  [[nodiscard]] Devices devices() const { return machine_devices(Devices::Lifetime::many_jobs, card); }
};

/// A call's keywords, each as the texts that would follow its flag or as an image.
class Keywords {
 public:
  /// Needs the GIL, which the rest does not.
  explicit Keywords(const nb::dict& encoded);

  /// Sets what a job file names, and then the rest. A name is looked for among `own` first.
  void assign(JobOnCard& target, const Settings& own = {}) const;
  /// What was given for a setting in place of a file; or null.
  [[nodiscard]] GivenImage image(std::string_view name) const;

 private:
  std::map<std::string, std::vector<std::string>> texts_;
  std::map<std::string, GivenImage, std::less<>> images_;
  std::string job_file_;
  std::optional<int> card_;
};

}  // namespace photopeak::python
