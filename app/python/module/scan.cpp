#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "app/job/naming_file.hpp"
#include "app/job/simulation.hpp"
#include "app/python/module/study.hpp"
#include "app/python/module/worker.hpp"
#include "io/output.hpp"
#include "io/support/scan_fields.hpp"
#include "io/support/views.hpp"
#include "recon/core/validate.hpp"

namespace photopeak::python {
namespace {

// `items` are named as in an HDF5 scan. Python has already given each its type and its whole shape.

template <class T>
std::optional<T> item(const nb::dict& items, const char* name) {
  return items.contains(name) ? std::optional(nb::cast<T>(items[name])) : std::nullopt;
}

template <class T, std::size_t count>
void set_view_fields(const nb::dict& items, const std::array<std::pair<const char*, T View::*>, count>& table,
                     std::vector<View>& views) {
  for (const auto& [name, field] : table) {
    if (!items.contains(name)) continue;
    const std::vector<double> numbers = to_vector<double>(items[name]);
    for (std::size_t i = 0; i < views.size(); ++i)
      views[i].*field = io::fields::from_number<T>(numbers.at(i));
  }
}

std::vector<View> views_from(const nb::dict& items) {
  std::vector<View> views = io::views_at(to_vector<double>(items["angles_deg"]), "angles_deg");
  set_view_fields(items, io::fields::view_numbers, views);
  set_view_fields(items, io::fields::view_indices, views);
  io::number_stops(views);
  return views;
}

Scan scan_from(const nb::dict& items) {
  const auto counts = nb::cast<HostArray<float>>(items["counts"]);
  const std::int64_t* shape = counts.shape_ptr();
  checked_size(
      {.columns = shape[4], .rows = shape[3], .views = shape[2], .windows = shape[0], .gates = shape[1]});
  const auto pixel_mm = nb::cast<std::array<double, 2>>(items["pixel_mm"]);
  Scan scan{.detector = {static_cast<int>(shape[4]), static_cast<int>(shape[3]), pixel_mm[0], pixel_mm[1]},
            .centre_mm = item<Vec3>(items, "centre_mm").value_or(Vec3{}),
            .placed = items.contains("centre_mm"),
            .views = views_from(items),
            .windows = std::vector<EnergyWindow>(shape[0]),
            .gates = static_cast<int>(shape[1]),
            .counts = to_vector<float>(items["counts"])};
  if (const auto limits = item<std::vector<std::array<double, 2>>>(items, "windows_kev")) {
    for (std::size_t i = 0; i < scan.windows.size(); ++i)
      scan.windows[i].ranges = {{limits->at(i)[0], limits->at(i)[1]}};
  }
  if (items.contains("live")) scan.live = to_vector<std::uint8_t>(items["live"]);
  if (items.contains("scatter")) scan.scatter = to_vector<float>(items["scatter"]);
  if (items.contains("mu_per_cm")) scan.mu_per_cm = image_from(items["mu_per_cm"], "its mu map").image;
  validate(scan);
  return scan;
}

/// `like` may take the place of the keyword, and then brings its options.
nb::tuple simulate(const nb::dict& encoded, const SharedStudy* like) {
  const Keywords keywords(encoded);
  Projection made;
  Worker().run([&](const std::stop_token& stop) {
    SimulationRequest request;
    JobOnCard chosen = like != nullptr ? like->chosen() : JobOnCard();
    request.like = chosen.job.scans;
    keywords.assign(chosen, request.settings());
    request.given_activity = keywords.image(request.settings().front().name);
    Devices devices = chosen.devices();
    made = simulate_scan(request, chosen.job, devices, stop);
  });
  return nb::make_tuple(std::move(made.scan), to_python(made.findings));
}

std::vector<std::string> save_scan(const Scan& scan, const std::filesystem::path& path, bool force) {
  std::vector<std::string> losses;
  Worker().run([&](const std::stop_token&) {
    io::check_output(path, io::OutputKind::scan, force);
    losses = io::write_scan(path, scan);
  });
  return losses;
}

}  // namespace

void bind_scan(nb::module_& module) {
  nb::class_<Scan>(module, "Scan").def("save", save_scan);
  module.def("make_scan", [](const nb::dict& items) {
    return naming_file(array_name("counts"), [&] { return scan_from(items); });
  });
  module.def("simulate", simulate, nb::arg(), nb::arg().none());
}

}  // namespace photopeak::python
