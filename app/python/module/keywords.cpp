#include "app/python/module/keywords.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "app/job/job_settings.hpp"
#include "app/job/simulation.hpp"
#include "app/python/module/images.hpp"

namespace photopeak::python {
namespace {

/// Where a job keeps the image that takes the place of a setting's file; null if it has no such place.
GivenImage* place_for_image(Job& job, std::string_view setting) {
  if (setting == "mu") return &job.given_mu;
  if (setting == "ct") return &job.given_ct;
  if (setting == "initial") return &job.given_initial;
  if (setting == "regions") return &job.regions.given_labels;
  return nullptr;
}

const char* type_of(const Setting& setting) {
  if (setting.is_flag()) return "bool";
  if (setting.is_text()) return "str";
  const bool whole = std::holds_alternative<int*>(setting.field) ||
                     std::holds_alternative<std::optional<int>*>(setting.field);
  return whole ? "int" : "float";
}

/// The fields of a `Keyword` for each.
nb::list describe(const Settings& settings, Job& job) {
  nb::list rows;
  for (const Setting& setting : settings) {
    rows.append(nb::make_tuple(setting.name, setting.group, setting.help, setting.value, setting.choices,
                               type_of(setting), setting.is_list(), setting.path != PathRole::none,
                               place_for_image(job, setting.name) != nullptr));
  }
  return rows;
}

nb::list job_table() {
  Job job;
  Settings settings = settings_of(job);
  std::string job_file;
  add_group(settings, "Input", {job_file_setting(job_file)});
  return describe(settings, job);
}

nb::list simulation_table() {
  SimulationRequest request;
  Job job;
  return describe(with_groups(request.settings(), job, SimulationRequest::job_groups(),
                              SimulationRequest::idle_job_settings()),
                  job);
}

}  // namespace

Keywords::Keywords(const nb::dict& encoded) {
  for (const auto [key, value] : encoded) {
    const auto name = nb::cast<std::string>(key);
    if (name == "card") {
      card_ = nb::cast<int>(value);
    } else if (nb::isinstance<nb::list>(value)) {
      std::vector<std::string>& texts = texts_[name];
      for (const nb::bytes& text : nb::cast<std::vector<nb::bytes>>(value))
        texts.emplace_back(text.c_str(), text.size());
    } else {
      texts_[name] = {array_name(name)};
      images_[name] = std::make_shared<const io::ImageFile>(image_from(value, array_name(name)));
    }
  }
  if (const auto named = texts_.extract("job")) job_file_ = named.mapped().at(0);
}

void Keywords::assign(JobOnCard& target, const Settings& own) const {
  Job& job = target.job;
  if (!job_file_.empty()) read_job(job_file_, job);
  target.card = card_.value_or(target.card);
  Settings settings = own;
  for (const Setting& setting : settings_of(job)) settings.push_back(setting);
  for (const auto& [name, texts] : texts_) {
    const Setting* setting = find_setting(settings, name);
    if (setting == nullptr) throw UsageError("there is no setting {}", name);
    try {
      setting->assign(texts);
    } catch (const UsageError& error) {
      throw UsageError("--{}", error.what());
    }
  }
  for (const Setting& setting : settings) {
    GivenImage* place = place_for_image(job, setting.name);
    if (place == nullptr) continue;
    if (const GivenImage given = image(setting.name)) *place = given;
    if (setting.texts() != std::vector{array_name(setting.name)}) place->reset();
  }
}

GivenImage Keywords::image(std::string_view name) const {
  const auto given = images_.find(name);
  return given != images_.end() ? given->second : nullptr;
}

void bind_keywords(nb::module_& module) {
  module.def("job_table", job_table);
  module.def("simulation_table", simulation_table);
}

}  // namespace photopeak::python
