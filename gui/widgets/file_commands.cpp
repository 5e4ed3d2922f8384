#include <QAction>
#include <QClipboard>
#include <QDialog>
#include <QDialogButtonBox>
#include <QGuiApplication>
#include <QLabel>
#include <QMainWindow>
#include <QStatusBar>
#include <QVBoxLayout>

#include "gui/model/workspace.hpp"
#include "gui/widgets/commands.hpp"
#include "gui/widgets/parts.hpp"
#include "gui/widgets/settings_form.hpp"
#include "recon/phantoms/phantom.hpp"

// The commands that open and save.
namespace photopeak::gui {

std::function<void()> Commands::saying(const QString& message) {
  return [this, message] { window_.statusBar()->showMessage(message, 6000); };
}

std::function<void()> Commands::saving(const QString& name, const QStringList& formats, const Save& save) {
  return [=, this] {
    ask_for_output(
        &window_, "Save the " + name, QString(name).replace(' ', '-'), formats,
        [=, this](const std::string& path) { save(workspace_, path, saying("Saved the " + name + ".")); });
  };
}

void Commands::when_safe(const std::function<void()>& then) {
  if (!workspace_.session.unsaved()) return then();
  ask_before_losing(
      &window_, "The reconstructed image has not been saved.", [=, this] { ask_to_save_image(then); }, then);
}

void Commands::open(const Paths& paths) {
  when_safe([=, this] { workspace_.session.open(paths); });
}

void Commands::retry_opening() {
  const std::optional<Failure> failure = workspace_.session.failure();
  if (!failure || !failure->unopened) return;
  auto* dialog = new QDialog(&window_);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle("Open with other settings");
  auto* form = new SettingsForm({}, [](const Job&) {});
  form->show_job(*failure->unopened, {});
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Open | QDialogButtonBox::Cancel);
  auto* column = new QVBoxLayout(dialog);
  column->addWidget(make_paragraph(qt(failure->message)));
  column->addWidget(form, 1);
  column->addWidget(buttons);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, [=, this] {
    workspace_.session.open(form->job().scans, form->job());
    dialog->accept();
  });
  dialog->resize(520, 560);
  form->point_at_options_in(failure->message);
  dialog->open();
}

void Commands::add_opening() {
  const auto asking = [this](const char* title, Pick pick) {
    return [=, this] { ask_for_input(&window_, title, pick, [this](const Paths& paths) { open(paths); }); };
  };
  open_file = add("open-file", "&Open file…", QKeySequence::Open, "Open a scan, a saved image or a job",
                  asking("Open a scan, an image or a job", Pick::files), Icon::file);
  open_folder = add("open-folder", "Open &folder…", {"Ctrl+Shift+O"}, "Open a folder with a scan and its CT",
                    asking("Open a study's folder", Pick::folder), Icon::folder);
  for (const std::string_view phantom : phantom_names()) {
    const std::string name(phantom);
    phantoms.append(add(("phantom-" + name).c_str(), qt(name).left(1).toUpper() + qt(name).mid(1), {},
                        "Simulate a Tc-99m scan of this phantom",
                        [=, this] { when_safe([=, this] { workspace_.session.open_phantom(name); }); }));
  }
}

void Commands::ask_to_save_image(const std::function<void()>& then) {
  const QStringList formats{"NIfTI, compressed (*.nii.gz)",
                            "NIfTI (*.nii)",
                            "DICOM (*.dcm)",
                            "NRRD (*.nrrd)",
                            "MetaImage (*.mha)",
                            "HDF5 (*.h5)",
                            "Interfile (*.hv)"};
  ask_for_output(&window_, "Save the image", "image", formats,
                 [=, this, result = workspace_.session.run()](const std::string& path) {
                   // It is the result that is saved, so that is what should be in view.
                   workspace_.display.edit([](Look& look) { look.iteration.reset(); });
                   workspace_.session.save_image(
                       result, path, [=, say = saying(qt("Saved the image of " + result->method + "."))] {
                         say();
                         if (then) then();
                       });
                 });
}

void Commands::add_saving() {
  Session& session = workspace_.session;
  save_image = add(
      "save-image", "&Save image…", QKeySequence::Save, "Save the finished image",
      [this] { ask_to_save_image({}); }, Icon::save);
  enable_when(save_image, [&] { return session.result() != nullptr; });

  const auto offer = [&](QAction* action, const std::function<bool()>& condition) {
    exports.append(action);
    enable_when(action, condition);
  };
  const auto save_page = [this](Workspace& workspace, const std::string& path, Action saved) {
    workspace.save_picture(path, grab_without_paths(*current_page()), std::move(saved));
  };
  const auto has_study = [&session] { return session.subject() != nullptr; };
  offer(add("save-picture", "Save &picture…", {"Ctrl+P"}, "Save a picture of this page",
            saving("picture", {"PNG (*.png)"}, save_page)),
        [&] { return session.subject() || session.run(); });
  offer(add("save-curves", "Save &curves…", {}, "Save the convergence curves as CSV",
            saving("curves", {"CSV (*.csv)"}, &Workspace::save_curves)),
        [&] { return session.run() && !session.run()->history.empty(); });
  offer(add("save-profile", "Save pro&file…", {}, "Save the values along the line as CSV",
            saving("profile", {"CSV (*.csv)"}, &Workspace::save_profile)),
        [this] { return !workspace_.measures.of_run().profile.empty(); });
  offer(add("save-job", "Save &job…", {},
            "Save the settings, for this viewer or for photopeak recon SCAN --job FILE",
            saving("job", {"Job (*.toml)"}, &Workspace::save_job)),
        has_study);
  offer(add("copy-command", "Copy command &line", {"Ctrl+Shift+C"}, "Copy the command that gives this image",
            [this] {
              QGuiApplication::clipboard()->setText(qt(workspace_.command_line()));
              saying("Copied the command line.")();
            }),
        has_study);
}

void Commands::add_region_files() {
  Session& session = workspace_.session;
  const Measures& measures = workspace_.measures;
  regions = {add("open-regions", "Open re&gions…", {}, "Add the regions of a file of regions, or of a job",
                 [&] {
                   ask_for_input(&window_, "Open regions", Pick::file,
                                 [&](const Paths& paths) { session.open_regions(paths.front()); });
                 }),
             add("save-regions", "Save r&egions…", {},
                 "Save the drawn regions, for this viewer or for photopeak recon --job",
                 saving("regions", {"Regions (*.toml)"}, &Workspace::save_regions)),
             add("save-table", "Save &table…", {}, "Save the regions' figures as CSV",
                 saving("table", {"CSV (*.csv)"}, &Workspace::save_table))};
  enable_when(regions[0], [&] { return session.subject() || session.run(); });
  enable_when(regions[1], [&] { return !measures.shapes().empty(); });
  enable_when(regions[2], [&] { return !measures.of_run().statistics.empty(); });
}

void Commands::add_heart() {
  const auto save = [](Workspace& workspace, const std::string& path, Action saved) {
    workspace.heart.save(path, std::move(saved));
  };
  heart = {
      add("find-heart", "&Find the axis again", {}, "Look for the left ventricle in this image",
          [this] { workspace_.heart.find(); }),
      add("save-short-axis", "Save short a&xis…", {},
          "Save the heart's short-axis slices, or a picture of its three views",
          saving("short axis",
                 {"DICOM (*.dcm)", "NIfTI (*.nii.gz)", "NRRD (*.nrrd)", "The three views (*.png)"}, save))};
  enable_when(heart[0], [this] { return workspace_.heart.has_whole_image(); });
  enable_when(heart[1],
              [this] { return workspace_.heart.has_whole_image() && workspace_.heart.ventricle(); });
}

}  // namespace photopeak::gui
