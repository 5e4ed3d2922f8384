#pragma once

#include <QString>
#include <functional>

class QWidget;

/// The parts of the main window. Each shows a part of the workspace, and keeps itself up to date.
namespace photopeak::gui {

class Commands;
struct Scene;
struct Workspace;

QWidget* make_welcome_page(Commands& commands);
/// What was found and assumed.
QWidget* make_study_page(Workspace& workspace, Commands& commands);
QWidget* make_scan_page(Workspace& workspace);
QWidget* make_image_page(Workspace& workspace);
QWidget* make_compare_page(Workspace& workspace, Commands& commands);
QWidget* make_heart_page(Workspace& workspace, Commands& commands);

QWidget* make_tool_bar(Commands& commands);
/// The colours, fusion and windows of the pages that show slices.
QWidget* make_display_bar(Workspace& workspace);
/// It hides unless the image has gates.
QWidget* make_gate_bar(Workspace& workspace, const char* player_name);
QWidget* make_colour_bar(Workspace& workspace, std::function<Scene()> scene);
/// How well the result explains the counts. A click asks for the residuals.
QWidget* make_fit_button(Workspace& workspace);
/// The last failure.
QWidget* make_banner(Workspace& workspace, Commands& commands);

QWidget* make_convergence_panel(Workspace& workspace);
QWidget* make_regions_panel(Workspace& workspace, Commands& commands);
QWidget* make_queue_panel(Workspace& workspace);

}  // namespace photopeak::gui
