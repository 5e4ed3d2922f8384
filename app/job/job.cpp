#include "app/job/job.hpp"

#include <cmath>
#include <tuple>

#include "app/job/attenuation_options.hpp"
#include "app/job/idle_settings.hpp"
#include "app/settings/settings_file.hpp"
#include "recon/core/error.hpp"
#include "recon/imaging/filter_spec.hpp"

namespace photopeak {
namespace {

using enum PathRole;

/// In version 1, every unit had the defaults that counts have, and nothing was simulated.
constexpr int job_file_version = 2;

// clang-format off
using Convention = io::InterfileConvention;
constexpr auto convention_words = std::to_array<Word<Convention>>({
  {"auto", Convention::automatic}, {"stir", Convention::stir}, {"simind", Convention::simind},
  {"medcon", Convention::medcon}, {"standard", Convention::standard}});
constexpr auto auto_or_none = std::to_array<Word<bool>>({{"auto", true}, {"none", false}});
constexpr auto camera_words = std::to_array<Word<std::optional<CameraModel>>>({
  {"auto", {}}, {"full", CameraModel::full}, {"geometric", CameraModel::geometric}});
constexpr auto kind_words = std::to_array<Word<std::optional<CollimatorKind>>>({
  {"auto", {}}, {"parallel", CollimatorKind::parallel}, {"fan", CollimatorKind::fan}, {"cone", CollimatorKind::cone},
  {"pinhole", CollimatorKind::pinhole}});
constexpr auto gates_words = std::to_array<Word<bool>>({{"sum", false}, {"all", true}});
constexpr auto guide_words = std::to_array<Word<std::optional<bool>>>({{"auto", {}}, {"ct", true}, {"none", false}});
constexpr auto unit_words = std::to_array<Word<std::optional<Unit>>>({
  {"auto", {}}, {"counts", Unit::counts}, {"bq/ml", Unit::bq_per_ml}, {"suv", Unit::suv}});
constexpr auto decay_words = std::to_array<Word<DecayTo>>({{"scan", DecayTo::scan}, {"injection", DecayTo::injection}});

void add_input(Settings& table, Job& job) {
  add_group(table, "Input", {
    {.name = "scans", .field = &job.scans, .value = "SCAN",
     .help = "Files or folders, recognised by their content. Several beds are joined.",
     .path = input, .positional = true, .required = true},
    {.name = "pick-scan", .field = &job.pick_scan, .value = "N[,N...]",
     .help = "Which of several scans to use, by its number in the list that is offered.", .least = 1, .most = 1e6},
    one_of("interfile-convention", job.interfile_convention, convention_words,
           "Whose zero angle and row direction an Interfile scan follows."),
    one_of("head-row", job.head_row, head_row_words,
           "Which of the file's rows is nearest the patient's head. By default as the file says; where it "
           "cannot, a CT or mu map decides."),
    {.name = "axis-offset", .field = &job.axis_offset_mm, .value = "MM",
     .help = "How far from the middle column, towards the higher ones, a SPECT camera pictures its axis. By "
             "default the header's, unless the counts contradict it.", .least = -500, .most = 500},
    {.name = "entry", .field = &job.entry, .value = "NAME", .help = "Which entry of an NXtomo file that holds several."},
    {.name = "centre", .field = &job.centre_column, .value = "COLUMN",
     .help = "The column, from 0, onto which a transmission scan's axis projects. By default found from the data.",
     .least = 0, .most = 1e5},
    {.name = "radius", .field = &job.radius_mm, .value = "MM",
     .help = "From the axis to the collimator, in place of the header's.", .least = 1, .most = 2000},
    {.name = "view-seconds", .field = &job.view_seconds, .value = "S",
     .help = "The time for each view, in place of the header's.", .least = 1e-3, .most = 1e6},
    {.name = "hours-after-injection", .field = &job.hours_after_injection, .value = "H[,H...]",
     .help = "When the scan began, or each of its beds, in place of the header's.", .least = 0, .most = 1e4},
  });
}

void add_physics(Settings& table, Job& job) {
  add_group(table, "Physics", {
    {.name = "mu", .field = &job.mu, .value = "FILE",
     .help = "An attenuation map in 1/cm at the photopeak, on any grid. By default the one in the scan file. "
             "outline takes the body that the counts show as water, and outline:PER_CM as tissue of that mu.",
     .choices = {"auto", "none", "outline"}, .path = input},
    {.name = "ct", .field = &job.ct, .value = "PATH",
     .help = "A CT for attenuation. By default the one among the inputs; none turns the correction off.",
     .choices = {"auto", "none"}, .path = input},
    {.name = "pick-ct", .field = &job.pick_ct, .value = "N[,N...]",
     .help = "Which of several CT series to use, by its number in the list that is offered.", .least = 1, .most = 1e6},
    {.name = "accept-ct", .field = &job.accept_ct,
     .help = "Use a CT or mu map that would be refused as not this patient's, with a warning."},
    {.name = "ct-shift", .field = &job.ct_shift, .value = "X,Y,Z[,RX,RY,RZ]",
     .help = "Moves the CT or mu map, in LPS millimetres and degrees. auto finds the shift from the counts, for a "
             "CT from another visit too. By default a shift is made only if the counts show it beyond doubt.",
     .choices = {"auto", "none"}},
    {.name = "psf-stack", .field = &job.psf_stack, .value = "FILE",
     .help = "Measured point responses at several distances, of any shape, in HDF5.", .path = input},
    {.name = "scatter", .field = &job.scatter, .value = "FILE",
     .help = "auto simulates it by Monte Carlo where there is a CT or mu map, and lets the side windows supply "
             "what that leaves out. A FILE is a scan of the scatter in the photopeak. One that is stored in the "
             "scan takes the place of auto and of windows.",
     .choices = {"auto", "simulated", "windows", "none"}, .path = input},
    one_of("camera-model", job.model.camera_model, camera_words,
           "full adds penetration of the septa, and scatter in the collimator and the crystal. auto is a "
           "calibration's model, or else full."),
    {.name = "scatter-sigma", .field = &job.model.scatter_sigma_mm, .value = "MM",
     .help = "The Gaussian that smooths the side windows.", .least = 0, .most = 200},
    {.name = "window", .field = &job.model.windows.energies_kev, .value = "KEV[,KEV...]",
     .help = "The photopeaks to reconstruct, jointly if several. By default the nuclide's usual ones.",
     .least = 20, .most = 1000, .choices = {"auto"}},
    {.name = "window-number", .field = &job.model.windows.number, .value = "N",
     .help = "The photopeak's window, from 1, for a file that gives no energies.", .least = 1, .most = 1e4},
    {.name = "nuclide", .field = &job.model.windows.nuclide, .value = "NAME",
     .help = "Such as Lu-177. By default from the header, else from the windows."},
    {.name = "collimator", .field = &job.collimator, .value = "NAME",
     .help = "A name such as ge-megp, or HOLE,LENGTH[,INTRINSIC_FWHM[,SEPTA]] in mm. By default from the scan.",
     .choices = {"auto", "none"}},
    {.name = "psf", .field = &job.psf, .value = "SIGMA0_MM,SLOPE",
     .help = "A response with sigma = sigma0 + slope x distance. A third number, in mm, is added in quadrature.",
     .least = 0, .most = 100},
    {.name = "dead-time", .field = &job.model.dead_time_us, .value = "MICROSECONDS",
     .help = "The camera's paralysable dead time, for the count rate in all of the scan's windows. By default "
             "the calibration's, if it has one.", .least = 0, .most = 1e3},
    one_of("dead-pixels", job.model.find_dead_pixels, auto_or_none,
           "Whether to look for dead rows, columns and patches, and leave them out."),
    one_of("mend", job.model.mend, auto_or_none,
           "Whether to mend the model where the counts show empty frames, a weak head, a dead patch or a "
           "wrong axis."),
    {.name = "voxel", .field = &job.voxel_mm, .value = "MM[,MM_Z]",
     .help = "The image's voxels. By default the pixels, or what suits a collimator's magnification.",
     .least = 1e-4, .most = 100},
    {.name = "grid", .field = &job.grid, .value = "NX,NY,NZ",
     .help = "The number of voxels, centred on the axis. By default enough to hold what the views see.",
     .least = 1, .most = 8192},
    one_of("gates", job.model.separate_gates, gates_words, "One image of a gated scan's sum, or a 4-D image."),
  });
}

void add_geometry(Settings& table, Job& job) {
  OpticsOptions& optics = job.optics;
  add_group(table, "Geometry", {
    one_of("collimator-kind", optics.kind, kind_words, "Where the holes point. By default as the scan says."),
    {.name = "focal-length", .field = &optics.focal_length_mm, .value = "MM",
     .help = "How far in front of the face the axes of a fan's or cone's holes, or of several pinholes, meet.",
     .least = 1, .most = 1e12},
    {.name = "detector-distance", .field = &optics.detector_distance_mm, .value = "MM",
     .help = "From the face back to where photons are detected. For a fan or cone, by default the holes' length.",
     .least = 0, .most = 5000},
    {.name = "pinhole-diameter", .field = &optics.diameters_mm, .value = "MM[,MM...]",
     .help = "The effective diameter of all pinholes, or of each.", .least = 0.001, .most = 50},
    {.name = "pinholes", .field = &optics.pinholes_mm, .value = "U,V[,U,V...]",
     .help = "Their places on the face in mm, along the columns and the rows. By default one, in the middle.",
     .least = -5000, .most = 5000},
    {.name = "opening", .field = &optics.opening_deg, .value = "DEG",
     .help = "The full angle of the cone that a pinhole sees.", .least = 1, .most = 180},
    {.name = "intrinsic-fwhm", .field = &optics.intrinsic_fwhm_mm, .value = "MM",
     .help = "Of the detector behind pinholes. By default 4.", .least = 0, .most = 50},
    {.name = "angles", .field = &job.stack.angles_deg, .value = "FIRST,STEP",
     .help = "Takes an image file as a stack of views at these angles, in degrees. Or give one for each view.",
     .least = -1e6, .most = 1e6},
    {.name = "pixel", .field = &job.stack.pixel_mm, .value = "MM[,MM_ROWS]",
     .help = "The pixels of such a stack. By default its file's spacing.", .least = 1e-4, .most = 100},
    {.name = "axial-shifts", .field = &job.stack.axial_shifts_mm, .value = "FIRST,STEP",
     .help = "For a helical stack: how far the patient has moved towards higher rows, in mm. Or one for each view.",
     .least = -1e4, .most = 1e4},
  });
}

void add_algorithm(Settings& table, Job& job) {
  MethodOptions& method = job.method;
  add_group(table, "Algorithm", {
    one_of("algorithm", method.algorithm, algorithm_words, "The method."),
    {.name = "iterations", .field = &method.iterations, .value = "N",
     .help = "By default 4 for osem, 32 for mlem, 10 for kem and 40 with a prior; for Bq/mL and SUV, at least "
             "160 over the subsets. auto asks held-out counts.",
     .least = 1, .most = 1e6, .choices = {"auto"}, .automatic = &method.auto_iterations},
    {.name = "subsets", .field = &method.subsets, .value = "N",
     .help = "By default 8, and fewer under 32 views.", .least = 1, .most = 1e5},
    {.name = "motion", .field = &job.motion, .value = "FILE",
     .help = "Correct for the patient's motion: found from the scan, or as in a table from photopeak motion.",
     .choices = {"auto", "none"}, .path = input},
    {.name = "filter", .field = &job.filter, .value = "SPEC",
     .help = "A post-filter that conserves counts: gaussian:FWHM_MM or butterworth:CUTOFF_PER_CM,ORDER. "
             "auto filters SUV alone, by a Gaussian that follows the camera's resolution.",
     .choices = {"auto", "none"}},
    {.name = "stop-change", .field = &method.stop_change, .value = "X",
     .help = "Stop once an iteration changes the image by less than this fraction, such as 0.01.",
     .least = 1e-7, .most = 1},
    one_of("prior", method.prior, prior_words, "For bsrem and osl. rdp is the relative difference."),
    {.name = "beta", .field = &method.beta, .value = "B",
     .help = "The prior's strength. By default it follows the count level; auto tries it on held-out counts.",
     .least = 0, .most = 1e6, .choices = {"auto"}, .automatic = &method.auto_beta},
    {.name = "gamma", .field = &method.gamma, .value = "G",
     .help = "How much rdp spares edges. By default 2.", .least = 0, .most = 100},
    {.name = "delta", .field = &method.delta, .value = "D",
     .help = "The step, over the image's typical value, that logcosh takes for an edge. By default 0.2.",
     .least = 1e-3, .most = 100},
    one_of("guide", method.guided, guide_words,
           "ct smooths only between voxels that are alike in the CT or mu map. By default for kem alone."),
    {.name = "neighbours", .field = &method.neighbours, .value = "N",
     .help = "How many of its 26 neighbours a guided voxel chooses. By default 9.", .least = 1, .most = 26},
    one_of("fbp-window", method.fbp_window, window_words, "What multiplies the ramp filter."),
    {.name = "cutoff", .field = &method.cutoff_per_cm, .value = "PER_CM",
     .help = "That window's, in cycles. By default the Nyquist frequency, and half of it for butterworth.",
     .least = 1e-3, .most = 1e6},
    {.name = "order", .field = &method.order, .value = "N",
     .help = "Of the butterworth window. By default 5.", .least = 0.5, .most = 50},
    {.name = "uncertainty", .field = &method.replicates, .value = "N",
     .help = "Resample the counts N times, and write each voxel's standard deviation to IMAGE_sd.",
     .least = 2, .most = 1e5},
    {.name = "seed", .field = &method.seed, .value = "N",
     .help = "For the Monte Carlo, for resampling and for holding counts out.", .least = 0, .most = 2e9},
    {.name = "initial", .field = &job.initial, .value = "IMAGE",
     .help = "The image to start from, on any grid, in the result's units. By default a uniform one.", .path = input},
    {.name = "keep-iterations", .field = &method.keep_iterations,
     .help = "Write a 4-D image with a frame for each iteration."},
  });
}

void add_units(Settings& table, Job& job) {
  add_group(table, "Units", {
    one_of("units", job.units.unit, unit_words, "By default counts, or bq/ml with a calibration or a sensitivity."),
    {.name = "calibration", .field = &job.calibration, .value = "CAMERA.toml",
     .help = "The camera's sensitivity, from photopeak calibrate.", .path = input},
    {.name = "sensitivity", .field = &job.units.cps_per_mbq, .value = "CPS_PER_MBQ",
     .help = "In place of a calibration: one head's count rate in the photopeak from a point in air at 100 mm.",
     .least = 1e-9, .most = 1e9},
    one_of("defaults-for", job.defaults_for, unit_words,
           "The units whose default iterations and filter to take. By default the image's own."),
    one_of("decay-to", job.units.decay_to, decay_words,
           "The time at which Bq/mL are stated: the start of the scan, or the injection."),
    {.name = "dose", .field = &job.units.dose_mbq, .value = "MBQ",
     .help = "The activity injected, for SUV, in place of the header's.", .least = 1e-3, .most = 1e5},
    {.name = "weight", .field = &job.units.weight_kg, .value = "KG",
     .help = "The patient's weight, for SUV, in place of the header's.", .least = 1e-3, .most = 700},
  });
}

void add_regions(Settings& table, Job& job) {
  add_group(table, "Regions", job.regions.settings());
  add_group(table, "Regions", {
    {.name = "partial-volume", .field = &job.partial_volume,
     .help = "Also give each region's total free of what the blur spills in and out, with its error."},
  });
}

void add_device(Settings& table, Job& job) {
  add_group(table, "Device", {
    one_of("device", job.device.kind, device_words,
           "auto takes whichever would finish sooner, and the CPU, with a warning, if the card does not start "
           "or has too little free memory. A device asked for by name never falls back."),
    {.name = "threads", .field = &job.device.threads, .value = "N", .help = "CPU threads; 0 for every core.",
     .least = 0, .most = 1024},
    {.name = "memory", .field = &job.device.memory_gb, .value = "GB",
     .help = "The most to take on the device. By default what is free.", .least = 1e-3, .most = 1e5},
  });
}

void add_output(Settings& table, Job& job) {
  add_group(table, "Output", {
    {.name = "output", .field = &job.outputs, .value = "IMAGE",
     .help = "One of .nii, .nii.gz, .nrrd, .mha, .h5, .hv and .dcm, or .png for a picture. May be repeated.",
     .path = output, .required = true},
    {.name = "report", .field = &job.report, .value = "FILE.json",
     .help = "The resolved job, the findings and each iteration's figures.", .path = output},
    {.name = "force", .field = &job.force, .help = "Replace outputs that exist."},
  });
}
// clang-format on

void check_geometry(const Job& job) {
  if (job.voxel_mm.size() > 2)
    throw UsageError("--voxel takes MM, or MM,MM_Z; voxels are square across the axis");
  const auto is_whole = [](double count) { return count == std::round(count); };
  if (!job.grid.empty() && (job.grid.size() != 3 || !std::ranges::all_of(job.grid, is_whole)))
    throw UsageError("--grid takes three whole numbers, NX,NY,NZ");
  if (job.stack.pixel_mm.size() > 2) throw UsageError("--pixel takes MM, or MM,MM_ROWS");
  if (job.stack.angles_deg.empty() && job.stack != StackOptions{})
    throw UsageError("--pixel and --axial-shifts describe a stack of views, and need --angles");
}

}  // namespace

Settings settings_of(Job& job) {
  Settings table;
  for (const auto add :
       {add_input, add_geometry, add_physics, add_algorithm, add_units, add_regions, add_device, add_output})
    add(table, job);
  return table;
}

void check_job(const Job& job) {
  const std::vector<double>& psf = job.psf;
  if (job.scans.empty()) throw UsageError("no scan is given");
  if (!psf.empty() && (psf.size() < 2 || psf.size() > 3 || psf[1] > 0.5)) {
    throw UsageError("--psf takes SIGMA0_MM,SLOPE with a slope of at most 0.5, such as 1.6,0.0207");
  }
  if (!job.psf_stack.empty() && (!psf.empty() || job.collimator != "auto")) {
    throw UsageError("--psf-stack takes the place of --psf and --collimator");
  }
  if (!psf.empty() && job.collimator == "none") throw UsageError("--psf contradicts --collimator none");
  if (job.method.algorithm == Algorithm::mlem && job.method.subsets.value_or(1) != 1)
    throw UsageError("mlem has one subset; use --algorithm osem for more");
  check_geometry(job);
  if (is_named(job.filter)) parse_post_filter(job.filter);
  with_attenuation_options(job, {});
  refuse_idle_settings(job);
  job.regions.check();
  if (job.partial_volume && !job.regions.any())
    throw UsageError("--partial-volume needs --regions or --sphere");
  if (!job.calibration.empty() && job.units.cps_per_mbq)
    throw UsageError("--sensitivity takes the place of --calibration");
  if (!job.knows_sensitivity() && job.units.unit.value_or(Unit::counts) != Unit::counts) {
    throw UsageError("--units {} needs --calibration, which photopeak calibrate makes, or --sensitivity",
                     word_for(job.units.unit, unit_words));
  }
}

PlanOptions plan_options(const Job& job, const Study& study) {
  PlanOptions options = with_attenuation_options(job, job.model);
  for (const auto [word, choice] : scatter_words)
    options.scatter = job.scatter == word ? choice : options.scatter;
  options.axis_offset_mm = job.axis_offset_mm;
  options.accept_ct = job.accept_ct;
  if (job.collimator == "none") options.response = Response{};
  if (is_named(job.collimator)) options.collimator = job.collimator;
  if (const std::vector<double>& psf = job.psf; !psf.empty())
    options.response = GaussianResponse{psf[0], psf[1], psf.size() > 2 ? psf[2] : 0};
  if (!job.psf_stack.empty()) options.response = study.scans.front().response;
  if (!job.voxel_mm.empty()) options.grid.voxel_mm = {job.voxel_mm.front(), job.voxel_mm.back()};
  if (const std::vector<double>& size = job.grid; size.size() == 3)
    options.grid.size = {static_cast<int>(size[0]), static_cast<int>(size[1]), static_cast<int>(size[2])};
  return options;
}

bool give_same_image(Job one, Job other) {
  const auto arrays_of = [](const Job& job) {
    return std::tie(job.given_scan, job.given_mu, job.given_ct, job.given_initial, job.regions.given_labels);
  };
  if (arrays_of(one) != arrays_of(other)) return false;
  return std::ranges::equal(settings_of(one), settings_of(other), [](const Setting& a, const Setting& b) {
    return a.is_about_output() || a.texts() == b.texts();
  });
}

std::string command_line(Job job) {
  Job defaults;
  return "photopeak recon " + to_arguments(settings_of(job), settings_of(defaults));
}

void read_job(const std::string& path, Job& job) {
  Job changed = job;
  const bool first_version = stated_version(path) == 1;
  if (first_version) {
    changed.defaults_for = Unit::counts;
    changed.model.camera_model = CameraModel::geometric;
    changed.model.windows.main_peak_alone = true;
  }
  read_settings_file(path, settings_of(changed), job_file_version);
  if (first_version && changed.scatter == "auto") changed.scatter = "windows";
  job = std::move(changed);
}

std::string to_toml(Job job) {
  Settings settings = settings_of(job);
  // Leave to replace files is given for one run, and is not to be passed on.
  std::erase_if(settings, [](const Setting& setting) { return setting.name == "force"; });
  return to_toml(settings, job_file_version);
}

}  // namespace photopeak
