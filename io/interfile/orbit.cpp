
#include <cmath>

#include "io/interfile/study.hpp"
#include "io/support/text.hpp"
#include "recon/core/error.hpp"
#include "recon/core/sequences.hpp"
#include "recon/core/words.hpp"

namespace photopeak::io::interfile {
namespace {

using Convention = InterfileConvention;

constexpr std::string_view first_angle_key = "first projection angle in data set";

Convention choose_convention(const Header& header, Scan& scan) {
  switch (header.author()) {
    case Author::photopeak:
    case Author::stir:
    case Author::stir_from_dicom:
    case Author::stir_from_simind:
      return Convention::stir;
    case Author::simind:
      if (header.keys.word("direction of rotation") == "cw" &&
          header.keys.number("start angle").value_or(0) != 0) {
        scan.assumptions.emplace_back(
            "SIMIND's start angle was taken as clockwise from the top, which is untried.");
      }
      return Convention::simind;
    case Author::medcon:
      return Convention::medcon;
    case Author::unknown:
      break;
  }
  // STIR does not sign its scans, but it leaves out two keys that the standard requires.
  const bool like_stir = !header.keys.has("total number of images") &&
                         !header.keys.has("number of images/energy window") &&
                         !header.keys.has(first_angle_key);
  scan.assumptions.push_back(
      fmt::format("The Interfile header does not name its writer, so the '{}' convention was assumed: {}.",
                  like_stir ? "stir" : "standard",
                  like_stir ? "0 degrees is behind the back and the first row is nearest the feet"
                            : "0 degrees is at the top and the first row is nearest the head"));
  return like_stir ? Convention::stir : Convention::standard;
}

/// Only Photopeak and SIMIND record which way their rows run. MedCon's 'feet_in' does not: it is DICOM's
/// Patient Position where there is one, and the rows are copied as they are.
bool records_head_end(const Header& header) {
  return header.author() == Author::photopeak || header.author() == Author::simind ||
         (header.author() == Author::stir_from_simind && header.remarks.has("image orientation"));
}

/// The keys of one head. What it does not repeat is as for the first head.
struct Head {
  const Header& header;
  const Keys& own;

  [[nodiscard]] const Keys& with(std::string_view key) const { return own.has(key) ? own : header.keys; }
  [[nodiscard]] std::optional<double> number(std::string_view key) const { return with(key).number(key); }
};

double step_deg(const Head& head, std::int64_t views) {
  const double extent = head.with("extent of rotation").required("extent of rotation");
  if (extent <= 0 && views > 1) throw Error("has an extent of rotation of {} degrees", extent);
  const std::string direction = head.with("direction of rotation").word("direction of rotation");
  if (direction == "ccw" || direction == "cc") return extent / views;
  if (direction == "cw") return -extent / views;
  if (direction.empty()) throw Error("lacks the key 'direction of rotation'");
  throw Error("has the direction of rotation '{}', not CW or CCW", printable(direction));
}

/// The angle of a head's first view, as `View` has it, if each view lies `step_deg` on from the last.
double first_angle_deg(const Head& head, Convention convention, double step_deg) {
  const double start = head.number("start angle").value_or(0);
  if (convention == Convention::stir) return start;
  if (convention == Convention::simind) return 180 - start;
  // A head that keeps moving is, on average, half a step on from where its frame began.
  const double drift =
      head.with("acquisition mode").word("acquisition mode") == "continuous" ? step_deg / 2 : 0;
  // MedCon writes 180 less DICOM's angle, which is the patient's, whichever way the head turns.
  if (convention == Convention::medcon) return 180 - start + drift;
  // The standard counts in the direction of rotation: this key from the chest, and the start from the top.
  const double sense = std::copysign(1, step_deg);
  const Keys& keys = head.own.has("start angle") ? head.own : head.with(first_angle_key);
  if (const std::optional<double> from_chest = keys.number(first_angle_key))
    return 180 + sense * *from_chest + drift;
  const bool prone = head.with("patient rotation").word("patient rotation") == "prone";
  return (prone ? 0 : 180) + sense * start + drift;
}

/// SIMIND's orbit file has a line for each view, which starts with the radius in centimetres.
std::vector<double> read_orbit_file(const Header& header, std::string_view name) {
  const std::string text = InputFile(header.companion(name, "orbit file")).text(0, 16 << 20);
  return mapped(filled_pieces(text, "\r\n"), [](std::string_view line) {
    if (const auto radius = to_number(line.substr(0, line.find_first_of(" \t")))) return 10 * *radius;
    throw Error("its orbit file has the line '{}', which starts with no radius", printable(line));
  });
}

std::vector<double> radii_mm(const Head& head) {
  const Header& header = head.header;
  std::vector<double> radii;
  for (const Keys* keys : {&head.own, &header.keys}) {
    if (radii.empty()) radii = keys->numbers("radii");
    if (radii.empty()) radii = keys->numbers("radius");
  }
  if (header.author() == Author::simind) {
    const std::string_view orbit_file = header.orbit_file_name();
    if (!orbit_file.empty() && radii.size() <= 1) return read_orbit_file(header, orbit_file);
    if (radii.empty()) radii = header.remarks.numbers("radius");
    for (double& radius : radii) radius *= header.simind_unit_mm();
  }
  if (radii.empty()) radii = {0};
  return radii;
}

/// MedCon gives the start of the first head only: for the others it writes nothing or, if gated, a 0.
bool lacks_start(const Head& head, const Layout& layout) {
  const std::optional<double> start = head.own.number("start angle");
  if (!start) return !head.own.has(first_angle_key);
  return head.header.author() == Author::medcon && layout.gates > 1 && *start == 0;
}

void assume_opposite_heads(const Header& header, const Layout& layout, Scan& scan) {
  if (layout.heads != 2 || header.keys.required("extent of rotation") < 179) {
    throw Error(
        "gives no start angle for the heads after the first; add them, or use the original DICOM file");
  }
  if (header.author() == Author::medcon && header.keys.number("x_offset").value_or(0) != 0) {
    throw Error("holds only one head's centre-of-rotation offset; use the original DICOM file");
  }
  scan.assumptions.emplace_back("The second head has no start angle, so it was put opposite the first.");
}

double view_duration_s(const Head& head, const Layout& layout) {
  if (head.header.author() == Author::medcon) return 0;  // It divides one view's time among all frames.
  const double whole_scan = head.number("image duration (sec) [1]").value_or(0);
  return head.number("time per projection (sec)").value_or(whole_scan / layout.views_of_head);
}

}  // namespace

void read_orbit(const Header& header, const Layout& layout, Convention convention, Scan& scan) {
  const bool told = convention != Convention::automatic;
  if (!told) convention = choose_convention(header, scan);
  // Cameras and SIMIND start at the head, and STIR's converters keep their order.
  const bool converted =
      header.author() == Author::stir_from_dicom || header.author() == Author::stir_from_simind;
  const bool descending = convention != Convention::stir || (converted && !told);
  scan.head_end_known = told || records_head_end(header);
  const std::int64_t views = layout.views_of_head;
  for (int index = 0; index < layout.heads; ++index) {
    const bool has_block = index < std::ssize(header.blocks);
    const bool opposite = index > 0 && (!has_block || lacks_start({header, header.blocks[index]}, layout));
    if (opposite) assume_opposite_heads(header, layout, scan);
    const Head head{header, header.blocks[opposite ? 0 : index]};

    const double step = step_deg(head, views);
    const double start = first_angle_deg(head, convention, step) + (opposite ? 180 : 0);
    const std::vector<double> radii = radii_mm(head);
    if (radii.size() != 1 && std::ssize(radii) != views)
      throw Error("has {} radii for {} views", radii.size(), views);
    const bool centred = head.with("centre of rotation").word("centre of rotation") == "corrected";
    const double shift = centred ? 0 : head.number("x_offset").value_or(0);
    const double duration = view_duration_s(head, layout);
    for (int i = 0; i < views; ++i) {
      scan.views.push_back({.angle_deg = start + i * step,
                            .radius_mm = radii[radii.size() == 1 ? 0 : i],
                            .lateral_shift_mm = shift,
                            .duration_s = duration,
                            .start_s = i * duration,
                            .head = index,
                            .stop = i,
                            .rows_reversed = descending});
    }
  }
  if (convention == Convention::standard && header.keys.has(first_angle_key)) return;
  if (!header.keys.has("start angle"))
    scan.assumptions.emplace_back("The start angle is missing, so 0 was assumed.");
  const std::string rotation = header.keys.word("patient rotation");
  if (convention == Convention::standard && !rotation.empty() && rotation != "supine" && rotation != "prone")
    scan.assumptions.emplace_back("The patient was neither supine nor prone, so the image may be turned.");
}

}  // namespace photopeak::io::interfile
