#include "gui/model/workspace.hpp"

#include "gui/model/form.hpp"
#include "io/output.hpp"
#include "recon/core/error.hpp"
#include "recon/cpu/backend.hpp"

namespace photopeak::gui {

namespace fs = std::filesystem;

Workspace::Workspace(SessionOptions options, Action wake)
    : ui_queue(std::move(wake)),
      session(ui_queue, std::move(options)),
      display(session),
      spinner(ui_queue, display),
      measures(ui_queue, session, display),
      comparison(ui_queue, session, display),
      scan_check(ui_queue, session),
      heart(ui_queue, session, display),
      queue(ui_queue),
      painter_(cpu::make_backend(1)) {}

bool Workspace::busy() const {
  return session.busy() || spinner.busy() || measures.busy() || comparison.busy() || scan_check.busy() ||
         heart.busy() || queue.running();
}

render::Picture Workspace::draw(const Scene& scene, const Viewport& viewport) {
  const render::Box& box = viewport.box();
  if (box.width < 1 || box.height < 1) return {};
  return render::render_slice(*painter_, scene.layers, viewport.visible(), box.width, box.height);
}

render::Picture Workspace::draw(const Scene& scene, const render::PlaneGeometry& plane) {
  return render::render_slice(*painter_, scene.layers, plane, plane.width, plane.height);
}

std::string Workspace::command_line() const {
  Job job = effective(session.job());
  if (job.outputs.empty()) job.outputs = {"image.nii.gz"};
  return photopeak::command_line(job);
}

void Workspace::save_job(const fs::path& path, Action saved) {
  Job job = effective(session.job());
  for (const Setting& setting : settings_of(job)) {
    std::vector<std::string> texts = setting.texts();
    if (setting.positional || setting.path == PathRole::output) texts.clear();
    for (std::string& text : texts) {
      if (setting.is_path(text)) text = fs::path(".") / fs::proximate(text, fs::absolute(path).parent_path());
    }
    if (setting.path != PathRole::none) setting.assign(texts);
  }
  session.save(path, [path, text = to_toml(job)] { io::write_text(path, text); }, std::move(saved));
}

void Workspace::save_picture(const fs::path& path, render::Picture picture, Action saved) {
  session.save(
      path,
      [path, pixels = std::move(picture)] {
        if (io::extension_of(path) != ".png") throw Error("{}: a picture is a .png file", path.string());
        io::write_png(path, pixels.width, pixels.height, render::rgb_bytes(pixels));
      },
      std::move(saved));
}

void Workspace::save_curves(const fs::path& path, Action saved) {
  const std::string text = curves_csv(*session.run(), session.reference().get(), measures);
  session.save(path, [=] { io::write_text(path, text); }, std::move(saved));
}

void Workspace::save_table(const fs::path& path, Action saved) {
  session.save(
      path, [path, text = measures.of_run().table().csv()] { io::write_text(path, text); }, std::move(saved));
}

void Workspace::save_profile(const fs::path& path, Action saved) {
  Table table{.columns = {"distance_mm", "value", "units"}};
  for (const auto& [mm, value] : measures.of_run().profile)
    table.rows.push_back({mm, value, measures.of_run().units});
  session.save(path, [path, text = table.csv()] { io::write_text(path, text); }, std::move(saved));
}

void Workspace::save_regions(const fs::path& path, Action saved) {
  const std::string text = to_toml(Job{.regions = {.shapes = session.job().regions.shapes}});
  session.save(path, [=] { io::write_text(path, text); }, std::move(saved));
}

void Workspace::compare_devices() {
  session.repeat_on(session.run()->device.starts_with("cuda") ? DeviceKind::cpu : DeviceKind::cuda);
}

}  // namespace photopeak::gui
