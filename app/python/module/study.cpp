#include "app/python/module/study.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/unique_ptr.h>

#include <cmath>

#include "app/job/outputs.hpp"
#include "app/python/module/projector.hpp"
#include "app/python/module/worker.hpp"
#include "app/report/json.hpp"
#include "recon/core/words.hpp"
#include "recon/cpu/backend.hpp"
#include "recon/pipeline/initial.hpp"

namespace photopeak::python {
namespace {

std::vector<float> of_all_frames(const PlannedStudy& planned, std::vector<float> Measurement::* part) {
  std::vector<float> values = planned.problem.measurements.front().*part;
  for (int frame = 1; frame < planned.plan.frames; ++frame) {
    const std::vector<float> next = make_measurements(*planned.study, planned.plan, frame).front().*part;
    values.insert(values.end(), next.begin(), next.end());
  }
  return values;
}

/// From [frame][z][y][x], by its shape.
Image on_either_grid(const HostArray<float>& values, const AxialLayout& layout, int frames) {
  for (const Grid& grid : {layout.written, layout.modelled}) {
    const std::array shape{frames, grid.size[2], grid.size[1], grid.size[0]};
    if (std::ranges::equal(std::span(values.shape_ptr(), values.ndim()), shape))
      return {grid, {values.data(), values.data() + values.size()}, frames};
  }
  const auto [size_x, size_y, slices] = layout.written.size;
  throw UsageError("the image must be {} of the shape ({}, {}, {})", count_of(frames, "frame"), slices,
                   size_y, size_x);
}

/// On the written grid, with 0 in the slices that were not measured.
Image as_written(Image image, const AxialLayout& layout) {
  if (image.grid != layout.written) return layout.to_written(image);
  const std::size_t slice = layout.written.index(0, 0, 1);
  for (std::size_t z = 0; z * slice < image.values.size(); ++z) {
    if (!layout.live[z % layout.live.size()]) std::fill_n(&image.values[z * slice], slice, 0.0F);
  }
  return image;
}

}  // namespace

SharedStudy::SharedStudy(Reconstruction reconstruction, int card, const std::stop_token& stop)
    : chosen_{reconstruction.job(), card},
      reconstruction_(std::move(reconstruction)),
      findings_(reconstruction_.findings(stop)),
      planned_(reconstruction_.pipeline().planned()),
      source_written_(dicom_written(reconstruction_.inputs().scan_files.front())) {
  Job job = chosen_.job;
  job.scans.assign(reconstruction_.inputs().files.begin(), reconstruction_.inputs().files.end());
  for (const auto& path : paths_of(settings_of(job), PathRole::input)) files_.push_back(absolute(path));
}

std::unique_ptr<SharedStudy> SharedStudy::open(const nb::dict& encoded, const Scan* scan) {
  const Keywords keywords(encoded);
  std::unique_ptr<SharedStudy> study;
  Worker().run([&](const std::stop_token& stop) {
    JobOnCard chosen;
    keywords.assign(chosen);
    if (scan != nullptr) {
      chosen.job.scans = {array_name("counts")};
      chosen.job.given_scan = std::make_shared<const Scan>(*scan);
    }
    study = std::make_unique<SharedStudy>(Reconstruction(chosen.job), chosen.card, stop);
  });
  return study;
}

std::unique_ptr<SharedStudy> SharedStudy::changed(const nb::dict& encoded, bool to_solve) {
  const Keywords keywords(encoded);
  std::unique_ptr<SharedStudy> study;
  Worker().run([&](const std::stop_token& stop) {
    JobOnCard chosen = chosen_;
    keywords.assign(chosen);
    const auto make = [&] {
      Reconstruction reconstruction = snapshot();
      reconstruction.change(chosen.job);
      auto made = std::make_unique<SharedStudy>(std::move(reconstruction), chosen.card, stop);
      if (made->planned_->study == planned_->study)
        made->source_written_ = source_written_;  // It was not read again.
      return made;
    };
    study = make();
    const auto later_stages = [](const Job& job) {
      return std::tie(job.motion, job.method.seed, job.device);
    };
    if (!to_solve || study->planned_ != planned_ || later_stages(chosen.job) != later_stages(chosen_.job) ||
        chosen.card != chosen_.card)
      return;
    check_outputs(chosen.job);
    modelled(stop);
    study = make();
  });
  return study;
}

Reconstruction SharedStudy::snapshot() {
  const std::scoped_lock lock(mutex_);
  return reconstruction_;
}

std::shared_ptr<const PlannedStudy> SharedStudy::moved(const std::stop_token& stop) {
  const std::scoped_lock lock(mutex_);
  Devices devices = chosen_.devices();
  return reconstruction_.run(stop, &Pipeline::motion, devices, stop).corrected;
}

std::shared_ptr<const PlannedStudy> SharedStudy::modelled(const std::stop_token& stop) {
  const std::scoped_lock lock(mutex_);
  Devices devices = chosen_.devices();
  return reconstruction_.run(stop, &Pipeline::modelled, devices, stop, SolveHooks{});
}

Header SharedStudy::header(io::ImageNotes notes) const {
  return {std::move(notes), planned_->study->scans.front().acquisition.frame_of_reference,
          planned_->study,  planned_->plan.ct_shift,
          source_written_,  files_};
}

void SharedStudy::check_one_photopeak() const {
  if (const std::size_t peaks = planned_->plan.peaks.size(); peaks > 1)
    throw UsageError("the study has {} photopeaks; make one for each, with --window KEV", peaks);
}

nb::dict SharedStudy::facts() const {
  const Grid& grid = planned_->plan.layout.written;
  nb::list angles_deg;
  for (const Scan& scan : planned_->study->scans) {
    for (const View& view : scan.views) angles_deg.append(view.angle_deg);
  }
  nb::dict facts;
  facts["findings"] = to_python(findings_);
  facts["image_shape"] = nb::make_tuple(grid.size[2], grid.size[1], grid.size[0]);
  facts["spacing_mm"] = grid.spacing_mm;
  facts["origin_mm"] = grid.origin_mm;
  facts["angles_deg"] = angles_deg;
  return facts;
}

nb::object SharedStudy::truth() const {
  const std::optional<Image>& truth = planned_->study->scans.front().truth;
  return truth ? nb::object(to_python(*truth, Header{{.units = "counts"}})) : nb::none();
}

nb::object SharedStudy::to_projections(std::vector<float> values, int frames) const {
  const Layout bins = shape_of(*cpu::make_backend(1), planned_->problem.models.front()).projections;
  const std::array sides{bins.planes, bins.depth, bins.width};
  std::vector<std::size_t> shape(sides.begin(), sides.end());
  if (frames > 1) shape.insert(shape.begin(), frames);
  values.resize(frames * bins.host_size());  // A measurement without scatter holds none.
  return to_numpy(std::move(values), shape);
}

nb::object SharedStudy::counts() {
  check_one_photopeak();
  std::vector<float> values;
  Worker().run(
      [&](const std::stop_token& stop) { values = of_all_frames(*moved(stop), &Measurement::counts); });
  return to_projections(std::move(values), planned_->plan.frames);
}

nb::object SharedStudy::scatter() {
  check_one_photopeak();
  std::vector<float> values;
  Worker().run(
      [&](const std::stop_token& stop) { values = of_all_frames(*modelled(stop), &Measurement::additive); });
  return to_projections(std::move(values), planned_->plan.frames);
}

nb::object SharedStudy::scatter_of(const HostArray<float>& counts) {
  check_one_photopeak();
  std::vector<float> values;
  Worker().run([&](const std::stop_token& stop) {
    const AxialLayout layout = moved(stop)->plan.layout;
    Image image = on_either_grid(counts, layout, 1);
    if (!std::ranges::all_of(image.values, [](float value) { return value >= 0 && std::isfinite(value); }))
      throw UsageError("photons cannot come from values that are negative, NaN or infinite");
    if (image.grid != layout.modelled) image = {layout.modelled, on_modelled_grid(image, 0, layout)};
    Devices devices = chosen_.devices();
    values = snapshot().run(stop, &Pipeline::scatter_of, image, devices, stop);
  });
  return to_projections(std::move(values), 1);
}

nb::dict SharedStudy::to_image(const HostArray<float>& counts) {
  Image image;
  io::ImageNotes notes;
  Worker().run([&](const std::stop_token& stop) {
    const std::shared_ptr<const PlannedStudy> planned = moved(stop);
    const Plan& plan = planned->plan;
    Reconstruction reconstruction = snapshot();
    image = reconstruction.run(stop, &Pipeline::finish,
                               as_written(on_either_grid(counts, plan.layout, plan.frames), plan.layout), 0);
    notes = study_notes(reconstruction);
  });
  return to_python(std::move(image), header(std::move(notes)));
}

nb::tuple SharedStudy::projector(const nb::dict& encoded, bool margins) {
  check_one_photopeak();
  const Keywords keywords(encoded);
  std::unique_ptr<SharedProjector> made;
  Findings findings;
  Worker().run([&](const std::stop_token& stop) {
    JobOnCard chosen = chosen_;
    keywords.assign(chosen);
    const std::shared_ptr<const PlannedStudy> planned = modelled(stop);
    const DenseSettings settings{
        .subsets = chosen.job.method.subsets.value_or(1),
        .grid = margins ? planned->plan.layout.modelled : planned->plan.layout.written,
        .counts = planned->problem.measurements.front().counts,
        .memory_bytes = static_cast<std::size_t>(chosen.job.device.memory_gb.value_or(0) * 1e9)};
    chosen.devices().run(chosen.job.device, 0, [&](const Device& device) {
      Backend& backend = *device.backend;
      made = std::make_unique<SharedProjector>(
          std::make_unique<DenseProjector>(backend, planned->problem.models.front(), settings),
          backend.cuda_stream() != nullptr ? std::optional(chosen.card) : std::nullopt);
      findings = planned->plan.findings;
      findings.push_back(device.finding());
    });
    if (settings.grid->index(0, 0, 1) < planned->plan.layout.modelled.index(0, 0, 1))
      findings.warn(Topic::grid,
                    "the object is wider than the image, so this projector cannot explain all the counts; "
                    "margins=True can");
  });
  return nb::make_tuple(std::move(made), to_python(findings));
}

nb::dict SharedStudy::solve(nb::handle observe, bool with_images) {
  Worker worker;
  std::optional<Reconstruction> run;
  const auto tell = [&](const Progress& progress) {
    if (progress.phase != Progress::Phase::solving) return;
    Image image;
    if (with_images) image = run->pipeline().finish(progress.image(), progress.frame);
    worker.call_back([&] {
      const nb::object values =
          with_images ? nb::object(to_python(std::move(image), Header())["image"]) : nb::none();
      const nb::object ends =
          observe(progress.done, progress.total, progress.frame, to_python(progress.record), values);
      if (nb::cast<bool>(ends) && progress.end_here) progress.end_here();
    });
  };
  Result result;
  io::ImageNotes notes;
  std::string report;
  const SolveHooks hooks{.observer = observe.is_none() ? Observer() : tell};
  worker.run([&](const std::stop_token& stop) {
    check_outputs(chosen_.job);
    modelled(stop);
    run = snapshot();
    Devices devices = chosen_.devices();
    run->solve(devices, hooks, stop);
    write_outputs(*run, stop);
    result = run->result();
    notes = notes_of(*run);
    report = json_text(report_of(*run));
    run.reset();
  });

  nb::list history;
  for (const IterationRecord& record : result.history) history.append(to_python(record));
  nb::dict fields;
  fields["image"] = to_python(std::move(result.image), header(notes));
  fields["history"] = history;
  fields["findings"] = to_python(result.findings);
  fields["method"] = to_python(result.method);
  fields["report"] = to_python(report);
  if (result.iterations) fields["iterations"] = to_python(std::move(*result.iterations), header(notes));
  notes.method = "SD of " + notes.method;
  if (result.deviation) fields["deviation"] = to_python(std::move(*result.deviation), header(notes));
  return fields;
}

void bind_study(nb::module_& module) {
  nb::class_<SharedStudy>(module, "Study")
      .def_static("open", &SharedStudy::open, nb::arg(), nb::arg().none())
      .def("changed", &SharedStudy::changed)
      .def("facts", &SharedStudy::facts)
      .def("truth", &SharedStudy::truth)
      .def("counts", &SharedStudy::counts)
      .def("scatter", &SharedStudy::scatter)
      .def("scatter_of", &SharedStudy::scatter_of)
      .def("to_image", &SharedStudy::to_image)
      .def("projector", &SharedStudy::projector)
      .def("solve", &SharedStudy::solve, nb::arg().none(), nb::arg());
}

}  // namespace photopeak::python
