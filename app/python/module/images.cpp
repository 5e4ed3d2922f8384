#include "app/python/module/images.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>

#include "app/job/naming_file.hpp"
#include "app/job/outputs.hpp"
#include "app/job/statistics.hpp"
#include "app/python/module/keywords.hpp"
#include "app/python/module/values.hpp"
#include "app/python/module/worker.hpp"
#include "io/output.hpp"
#include "recon/core/validate.hpp"

namespace photopeak::python {
namespace {

namespace fs = std::filesystem;

Header header_of(nb::handle image) {
  const nb::object header = image.attr("_header");
  return header.is_none() ? Header() : nb::cast<Header>(header);
}

nb::tuple read_image(const fs::path& path) {
  io::ImageFile file;
  Worker().run([&](const std::stop_token&) { file = io::read_image(path); });
  file.notes.source = fs::absolute(path);
  Findings findings;
  for (const std::string& assumption : file.assumptions) findings.assumed(Topic::file, "{}", assumption);
  nb::list history;
  for (const IterationRecord& record : file.notes.history) history.append(to_python(record));
  Header header{.notes = file.notes,
                .frame_of_reference = file.frame_of_reference,
                .source_written = dicom_written(path)};
  return nb::make_tuple(to_python(std::move(file.image), std::move(header), file.placed), to_python(findings),
                        history);
}

void save_image(nb::handle image, const fs::path& path, bool force) {
  const io::ImageFile file = image_from(image, "the image");
  const Header header = header_of(image);
  Worker().run([&](const std::stop_token&) {
    const bool picture = io::extension_of(path) == ".png";
    const fs::path& source = file.notes.source;
    if ((io::names_series(path) || io::extension_of(path) == ".dcm") &&
        dicom_written(source) != header.source_written)
      throw Error("{}: DICOM output takes its patient from this file, which has changed or gone",
                  source.string());
    check_not_input(path, header.inputs);
    io::check_output(path, picture ? io::OutputKind::any : io::OutputKind::image, force);
    const std::optional<Image> anatomy =
        picture && header.study ? moved_anatomy(*header.study, header.ct_shift) : std::nullopt;
    write_image_or_picture(path, file.image, file.notes, anatomy ? &*anatomy : nullptr);
  });
}

nb::tuple measure_image(nb::handle image, const nb::dict& encoded, const std::string& threshold) {
  const io::ImageFile file = image_from(image, "the image");
  const Keywords keywords(encoded);
  Table table;
  Findings findings;
  Worker().run([&](const std::stop_token&) {
    JobOnCard chosen;
    keywords.assign(chosen);
    chosen.job.regions.check();
    table = region_statistics(file, chosen.job.regions, threshold, findings);
  });
  return nb::make_tuple(to_python(table), to_python(findings));
}

/// The texts of a header, which are what a pickle keeps of it.
auto texts_of(auto& header) {
  auto& notes = header.notes;
  return std::array{&header.frame_of_reference, &notes.job, &notes.measured_slices, &notes.method};
}

}  // namespace

nb::dict to_python(Image image, Header header, bool placed) {
  const Grid& grid = image.grid;
  std::vector<std::size_t> shape(grid.size.rbegin(), grid.size.rend());
  if (image.frames > 1) shape.insert(shape.begin(), image.frames);
  // Python may have changed the values by the time they are saved.
  header.notes.pixel_type = io::PixelType::float32;
  nb::dict fields;
  fields["image"] = to_numpy(std::move(image.values), shape);
  fields["spacing_mm"] = grid.spacing_mm;
  fields["origin_mm"] = grid.origin_mm;
  fields["axes"] = grid.axes;
  fields["units"] = to_python(header.notes.units);
  fields["placed"] = placed;
  fields["header"] = std::move(header);
  return fields;
}

std::optional<fs::file_time_type> dicom_written(const fs::path& path) {
  if (!fs::is_regular_file(path) || io::identify(path).format != io::Format::dicom) return std::nullopt;
  return fs::last_write_time(path);
}

io::ImageFile image_from(nb::handle image, std::string_view name) {
  const nb::object values = image.attr("_frames")();
  const auto frames = nb::cast<HostArray<float>>(values);
  Header header = header_of(image);
  io::ImageFile file{.placed = nb::cast<bool>(image.attr("placed")),
                     .frame_of_reference = std::move(header.frame_of_reference),
                     .notes = std::move(header.notes)};
  file.notes.units = nb::cast<std::string>(image.attr("units"));
  naming_file(name, [&] {
    const std::int64_t* shape = frames.shape_ptr();
    checked_size(shape[3], shape[2], shape[1], shape[0]);
    const auto side = [&](int axis) { return static_cast<int>(shape[axis]); };
    file.image = {.grid = {.size = {side(3), side(2), side(1)},
                           .spacing_mm = nb::cast<Vec3>(image.attr("spacing_mm")),
                           .origin_mm = nb::cast<Vec3>(image.attr("origin_mm")),
                           .axes = nb::cast<std::array<Vec3, 3>>(image.attr("axes"))},
                  .values = to_vector<float>(values),
                  .frames = side(0)};
    validate(file.image);
  });
  return file;
}

void bind_images(nb::module_& module) {
  nb::class_<Header>(module, "Header")
      .def("__getstate__",
           [](const Header& header) {
             nb::list texts;
             for (const std::string* text : texts_of(header)) texts.append(to_python(*text));
             return texts;
           })
      .def("__setstate__", [](Header* place, const nb::list& texts) {
        Header header;
        for (int i = 0; std::string * text : texts_of(header)) *text = nb::cast<std::string>(texts[i++]);
        new (place) Header(std::move(header));
      });
  module.def("read_image", read_image);
  module.def("save_image", save_image);
  module.def("measure_image", measure_image);
}

}  // namespace photopeak::python
