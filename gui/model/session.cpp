#include "gui/model/session.hpp"

#include <utility>

#include "app/job/outputs.hpp"
#include "app/settings/flags.hpp"
#include "gui/model/form.hpp"
#include "gui/model/saved_image.hpp"
#include "io/output.hpp"
#include "recon/core/error.hpp"

namespace photopeak::gui {

namespace fs = std::filesystem;

Session::Session(UiQueue& ui_queue, SessionOptions options)
    : options_(std::move(options)),
      runner_(ui_queue, options_.budget_bytes,
              {.prepared = [this](const SharedSubject& subject) { take(subject); },
               .advanced = [this](const SharedRun& run) { advance(run); },
               .failed = report()}),
      reader_(ui_queue),
      writer_(ui_queue),
      janitor_(ui_queue) {
  for (Signal* signal : {&runner_.changed, &reader_.became_idle, &writer_.became_idle})
    signal->connect([this] { changed(); });
}

Worker::Failed Session::report() {
  return [this](const std::string& message) { fail({message}); };
}

void Session::read(Worker::Work work) {
  reader_.cancel();
  reader_.submit(std::move(work), report());
  dismiss_failure();
}

void Session::open(std::vector<std::string> paths, const std::optional<Job>& settings) {
  for (std::string& path : paths) path = fs::absolute(path).lexically_normal();
  read([this, paths, job = settings.value_or(for_next_study(job_)),
        scans = job_.scans](const Task& task) mutable {
    if (paths.size() == 1 && io::extension_of(paths.front()) == ".toml") {
      job = {};
      read_job(paths.front(), job);
      job.regions.check();
      if (!job.scans.empty()) return read_study(job, std::nullopt, paths, task);
      if (scans.empty()) throw Error("{}: this job names no scan; open one first", paths.front());
      job.scans = scans;
      return task.reply([this, job] { set_job(job); });
    }
    job.scans = paths;
    io::Survey survey = survey_inputs(job);
    if (!survey.scans.empty()) return read_study(job, std::move(survey), paths, task);
    if (survey.images.size() + survey.pet_series.size() != 1)
      load_inputs(job, survey);  // It says what is wrong.
    const fs::path saved =
        survey.images.empty() ? survey.pet_series.at(0).files.front().parent_path() : survey.images[0].path;
    const SharedRun image = read_run(saved, std::nullopt, survey.ct_series);
    task.reply([this, paths, image] { adopt(nullptr, image, paths); });
  });
}

void Session::open_phantom(const std::string& name, const std::optional<Job>& settings) {
  read([this, name, job = settings.value_or(for_next_study(job_))](const Task& task) mutable {
    job.scans = {phantom_scan(name, options_.phantom_folder, task.stop)};
    read_study(job, std::nullopt, {}, task);
  });
}

void Session::read_study(const Job& job, std::optional<io::Survey> survey, std::vector<std::string> source,
                         const Task& task) {
  try {
    job.regions.check();
    Reconstruction reconstruction(as_run(job), std::move(survey));
    const auto subject = std::make_shared<const Subject>(make_subject(reconstruction, task.stop));
    task.reply([this, job, subject, paths = std::move(source)] {
      job_ = job;
      adopt(subject, nullptr, paths);
    });
  } catch (const Error& error) {
    task.reply([this, failure = Failure{with_flags(error), job}] { fail(failure); });
  }
}

void Session::adopt(SharedSubject subject, SharedRun image, std::vector<std::string> source) {
  runner_.cancel();
  subject_ = std::move(subject);
  source_ = std::move(source);
  dragged_ct_.reset();
  if (!subject_) job_ = for_next_study(job_);
  // The reference goes too: another patient's image beside this one would be taken for the same patient's.
  std::array old{std::exchange(run_, std::move(image)), std::move(reference_)};
  if (subject_) runner_.prepare(subject_, as_run(job_));
  opened();
  changed();
  janitor_.submit([runs = std::move(old)](const Task&) {});
}

void Session::take(const SharedSubject& subject) {
  subject_ = subject;
  if (!holding_ct_) dragged_ct_.reset();
  changed();
}

void Session::advance(const SharedRun& run) {
  if (const auto device = std::exchange(repeating_on_, std::nullopt)) {
    job_.device.kind = *device;
    keep_as_reference();
  }
  replace(run_, run);
}

void Session::replace(SharedRun& slot, SharedRun run) {
  slot.swap(run);
  changed();
  // Freeing a long run's images takes too long for the UI thread.
  janitor_.submit([old = std::move(run)](const Task&) {});
}

void Session::set_job(Job job) {
  const bool matters = !give_same_image(as_run(job_), as_run(job));
  job_ = std::move(job);
  if (matters && live_ && subject_) return start();
  if (matters && subject_ && !runner_.solving()) {
    failure_.reset();
    runner_.prepare(subject_, as_run(job_));
  }
  changed();
}

void Session::set_live(bool live) {
  live_ = live;
  if (live && stale()) start();
  changed();
}

void Session::start() {
  if (!subject_) return;
  failure_.reset();
  repeating_on_.reset();
  runner_.start(subject_, as_run(job_));
}

void Session::repeat_on(DeviceKind device) {
  Job job = run_->finished->job();
  job.device.kind = device;
  failure_.reset();
  repeating_on_ = device;
  runner_.start(subject_, job);
}

void Session::drag_ct(const CtShift& shift) {
  if (!can_move_ct()) return;
  dragged_ct_ = shift;
  if (!std::exchange(holding_ct_, true)) dragged_method_ = resolved().method;
  live_ ? runner_.drag_ct(subject_, dragged_method_, shift) : changed();
}

void Session::drop_ct() {
  if (!std::exchange(holding_ct_, false) || !dragged_ct_) return;
  job_ = with_setting(job_, "ct-shift", to_text(*dragged_ct_));
  live_ ? start() : runner_.prepare(subject_, as_run(job_));
}

CtShift Session::ct_shift() const {
  return dragged_ct_.value_or(subject_ ? subject_->ct_shift : CtShift{});
}

void Session::cancel() {
  reader_.cancel();
  runner_.cancel();
}

void Session::keep_as_reference() {
  set_reference(run_);
}

void Session::open_reference(const fs::path& path) {
  std::optional<Vec3> centre_mm;
  if (run_) centre_mm = run_->image->grid.centre_mm();
  read([=, this](const Task& task) {
    task.reply([this, image = read_run(path, centre_mm)] { set_reference(image); });
  });
}

void Session::open_regions(const fs::path& path) {
  read([=, this](const Task& task) {
    Job saved;
    read_job(path, saved);
    saved.regions.check();
    if (saved.regions.shapes.empty()) throw Error("{}: this job has no drawn regions", path.string());
    task.reply([this, shapes = saved.regions.shapes] {
      Job job = job_;
      for (const std::string& shape : shapes) {
        if (std::ranges::count(job.regions.shapes, shape) == 0) job.regions.shapes.push_back(shape);
      }
      set_job(std::move(job));
    });
  });
}

void Session::set_reference(SharedRun run) {
  replace(reference_, std::move(run));
}

void Session::save_image(const SharedRun& run, const fs::path& path, Action saved) {
  const auto write = [path, finished = run->finished] {
    Reconstruction reconstruction = *finished;
    Job job = reconstruction.job();
    job.outputs = {path};
    job.report.clear();
    // The user has agreed to replace that file, but to replace its companions only along with it.
    job.force = fs::exists(path);
    reconstruction.change(job);
    write_outputs(reconstruction);
  };
  save(path, write, [this, path, then = std::move(saved), written = std::weak_ptr(run)] {
    if (io::extension_of(path) != ".png") saved_ = written;
    if (then) then();
  });
}

void Session::save(const fs::path& path, Action write, Action saved) {
  writer_.submit(
      [path, subject = subject_, source = Paths(source_.begin(), source_.end()), work = std::move(write),
       then = std::move(saved)](const Task& task) {
        if (subject) {
          Reconstruction stages = *subject->stages;
          Job job = stages.job();
          job.outputs = {path};
          check_not_inputs(job, stages.inputs());
        } else {
          check_not_input(path, source);
        }
        work();
        if (then) task.reply(then);
      },
      report());
  dismiss_failure();
}

void Session::fail(Failure failure) {
  failure_ = std::move(failure);
  if (!holding_ct_) dragged_ct_.reset();
  changed();
}

void Session::dismiss_failure() {
  failure_.reset();
  changed();
}

Anatomy Session::anatomy() const {
  if (!subject_) return run_ ? run_->anatomy : Anatomy{};
  if (subject_->anatomy == nullptr) return {};
  Anatomy anatomy{SharedImage(subject_, subject_->anatomy), subject_->anatomy_window};
  if (ct_shift() != CtShift{})
    anatomy.moved_to = ct_shift().applied_to(anatomy.image->grid, subject_->study->scans.front().centre_mm);
  return anatomy;
}

const Findings& Session::findings() const {
  static const Findings none;
  if (!subject_) return run_ ? run_->findings : none;
  return result() != nullptr && !stale() ? result()->findings : subject_->findings;
}

const Job& Session::resolved() const {
  if (result() != nullptr && !stale()) return *run_->resolved;
  return subject_ ? subject_->resolved : job_;
}

Step Session::status() const {
  if (opening()) return {"Opening…"};
  if (saving()) return {"Saving…"};
  Step step = runner_.step();
  if (runner_.state() == Runner::State::paused) step.activity.insert(0, step.held ? "Paused: " : "Pausing: ");
  if (runner_.state() != Runner::State::idle || !run_) return step;
  if (stale()) return {"The settings have changed since this image was made."};
  if (subject_ && !run_->finished) return {"Stopped before the end. Run again for an image to save."};
  return {describe(*run_)};
}

bool Session::stale() const {
  return run_ && run_->finished && !give_same_image(run_->finished->job(), as_run(job_));
}

}  // namespace photopeak::gui
