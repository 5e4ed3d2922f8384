#include "io/dicom/orbit.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "io/dicom/vendor.hpp"
#include "io/support/text.hpp"
#include "recon/core/error.hpp"

namespace photopeak::io::dicom {
namespace {

struct Rotation {
  std::optional<double> start_deg;
  double step_deg = 0;  ///< Negative for clockwise.
  double duration_s = 0;
  std::vector<double> radii_mm;
  int steps = 0;
  int first_stop = 0;
  double start_s = 0;
};

struct Head {
  double start_deg = 0;  ///< In the first rotation.
  double axis_offset_mm = 0;
  std::vector<double> radii_mm;
  bool columns_reversed = false;
  bool rows_reversed = true;
};

Rotation read_rotation(const Item& item, int steps_stored) {
  if (item.get() == nullptr) throw Error("lacks the rotation information that gives its angles");
  Rotation rotation{.start_deg = item.number(DCM_StartAngle),
                    .step_deg = std::abs(item.number(DCM_AngularStep).value_or(0)),
                    .duration_s = item.positive(DCM_ActualFrameDuration).value_or(0) / 1000,
                    .radii_mm = item.numbers(DCM_RadialPosition),
                    .steps = std::max(steps_stored, 1)};
  if (rotation.step_deg == 0) rotation.step_deg = item.positive(DCM_ScanArc).value_or(0) / rotation.steps;
  if (rotation.step_deg == 0) throw Error("has no angular step and no scan arc");
  const std::string direction = item.text(DCM_RotationDirection);
  if (direction != "CW" && direction != "CC" && direction != "CCW") {
    throw Error("has the rotation direction '{}', not CW or CC", direction);
  }
  if (direction == "CW") rotation.step_deg = -rotation.step_deg;
  return rotation;
}

std::vector<Rotation> read_rotations(const Item& root, std::span<const ViewIndex> indices) {
  std::vector<int> steps(std::ranges::max(indices, {}, &ViewIndex::rotation).rotation + 1);
  for (const ViewIndex& index : indices)
    steps[index.rotation] = std::max(steps[index.rotation], index.step + 1);
  std::vector<Rotation> rotations;
  const auto table_mm = [&](std::size_t i) {
    return root.item(DCM_RotationInformationSequence, i).number(DCM_TableTraverse);
  };
  for (std::size_t i = 0; i < steps.size(); ++i) {
    Rotation rotation = read_rotation(root.item(DCM_RotationInformationSequence, i), steps[i]);
    if (i > 0) {
      const Rotation& before = rotations.back();
      rotation.first_stop = before.first_stop + before.steps;
      rotation.start_s = before.start_s + before.steps * before.duration_s;
    }
    if (table_mm(i) && table_mm(0) && std::abs(*table_mm(i) - *table_mm(0)) > 1) {
      throw Error(
          "moves the table between rotations, in a direction that DICOM leaves open; export each bed");
    }
    rotations.push_back(std::move(rotation));
  }
  return rotations;
}

/// Without a start angle of its own, a later head is as far from the first as their orientations are apart.
double start_of_head(const Item& root, int index, const Rotation& rotation, Scan& scan) {
  const Item head = root.item(DCM_DetectorInformationSequence, index);
  if (const std::optional<double> own = head.number(DCM_StartAngle)) return *own;
  if (index == 0) {
    if (!rotation.start_deg) throw Error("has no start angle");
    return *rotation.start_deg;
  }
  const auto first = axes_of(root.item(DCM_DetectorInformationSequence));
  const auto own = axes_of(head);
  if (!first || !own || dot(first->front(), own->front()) > std::cos(5 * degree)) {
    throw Error("gives head {} neither a start angle nor an orientation of its own", index + 1);
  }
  const double lead_deg =
      std::atan2(cross(own->front(), first->front())[2], dot(own->front(), first->front())) / degree;
  assume(scan,
         fmt::format("Head {} has no start angle; its orientation puts it {:.0f} degrees from the first.",
                     index + 1, std::abs(lead_deg)));
  return start_of_head(root, 0, rotation, scan) + lead_deg;
}

/// How far to the right of the picture's middle the axis lies. Zoom Center is the middle's place on the whole
/// detector, down and then to the right; the head's position already holds the first of these.
double axis_offset_mm(const Item& root, const Item& head) {
  const std::vector<double> zoom_centre = head.numbers(DCM_ZoomCenter);
  const double on_detector =
      root.lists(DCM_CorrectedImage, "COR") ? 0 : head.number(DCM_CenterOfRotationOffset).value_or(0);
  return on_detector - (zoom_centre.size() == 2 ? zoom_centre[1] : 0);
}

Head read_head(const Item& root, int index, const Rotation& rotation, Scan& scan) {
  const Item item = root.item(DCM_DetectorInformationSequence, index);
  Head head{.start_deg = start_of_head(root, index, rotation, scan),
            .axis_offset_mm = axis_offset_mm(root, item),
            .radii_mm = item.numbers(DCM_RadialPosition)};
  if (const double tilt_deg = item.number(DCM_GantryDetectorTilt).value_or(0); std::abs(tilt_deg) > 1)
    assume(scan, fmt::format("A head is tilted by {:g} degrees, which is not modelled.", tilt_deg));
  const auto axes = axes_of(item);
  if (!axes) {
    assume(scan, "A head has no orientation, so its first row was put nearest the patient's head.");
    scan.head_end_known = false;
    return head;
  }
  const double rise = (*axes)[1][2];
  if (std::abs(rise) < 0.99)
    throw Error("the columns of head {} do not run along the patient's axis", index + 1);
  head.rows_reversed = rise < 0;
  const double agreement = dot(axes->front(), column_direction(head.start_deg));
  head.columns_reversed = agreement < -0.7;
  if (std::abs(agreement) < 0.7)
    assume(scan, "A head's orientation disagrees with its start angle, which was trusted.");
  return head;
}

/// A list has one radius for all, or one for each step, or goes on through the rotations or the heads.
double radius_mm(const Head& head, const std::vector<Rotation>& rotations, const ViewIndex& index,
                 int heads) {
  const Rotation& rotation = rotations[index.rotation];
  const bool of_head = std::ranges::any_of(head.radii_mm, [](double radius) { return radius > 0; });
  const std::vector<double>& radii = of_head ? head.radii_mm : rotation.radii_mm;
  const int size = static_cast<int>(radii.size());
  if (size <= 1) return size == 0 ? 0 : radii[0];
  if (size == rotation.steps) return radii[index.step];
  if (of_head && size == rotations.back().first_stop + rotations.back().steps)
    return radii[rotation.first_stop + index.step];
  if (!of_head && size == heads * rotation.steps) return radii[index.head * rotation.steps + index.step];
  if (!of_head && size == heads) return radii[index.head];
  if (std::ranges::count(radii, radii[0]) == size) return radii[0];
  throw Error("has {} radial positions for {} views", size, rotation.steps);
}

/// GE stores its two heads' views one after the other as a single detector's, and a contoured orbit as the
/// third of each view's private offsets.
void apply_ge_habits(const Item& root, bool one_sweep, Scan& scan) {
  std::vector<View>& views = scan.views;
  const int count = static_cast<int>(views.size());
  const std::vector<double> offsets =
      root.item({0x0055, 0x1022}).private_numbers({0x0013, 0x101e}, 3 * count);
  if (offsets.size() == 3 * views.size()) {
    for (View& view : views)
      view.radius_mm += view.radius_mm > 0 ? offsets[3 * (&view - views.data()) + 2] : 0;
  } else if (!offsets.empty()) {
    assume(scan, "GE's offsets of the orbit do not match the number of views and were ignored.");
  }
  const bool single_headed = contains_ignoring_case(root.text(DCM_ManufacturerModelName), "615");
  if (!one_sweep || single_headed || count % 2 != 0) return;
  for (View& view : views) {
    view.head = view.stop / (count / 2);
    view.stop %= count / 2;
    view.start_s = view.stop * view.duration_s;
  }
}

}  // namespace

void assume(Scan& scan, const std::string& sentence) {
  if (std::ranges::count(scan.assumptions, sentence) == 0) scan.assumptions.push_back(sentence);
}

Vec3 column_direction(double angle_deg) {
  return {-std::cos(angle_deg * degree), std::sin(angle_deg * degree), 0};
}

void read_orbit(const Item& root, std::span<const ViewIndex> indices, Scan& scan) {
  const std::vector<Rotation> rotations = read_rotations(root, indices);
  std::vector<Head> heads(std::ranges::max(indices, {}, &ViewIndex::head).head + 1);
  for (int i = 0; i < std::ssize(heads); ++i) heads[i] = read_head(root, i, rotations[0], scan);

  for (const ViewIndex& index : indices) {
    const Head& head = heads[index.head];
    const Rotation& rotation = rotations[index.rotation];
    // The heads keep their places on the gantry from one rotation to the next.
    const double turned =
        rotation.start_deg && rotations[0].start_deg ? *rotation.start_deg - *rotations[0].start_deg : 0;
    scan.views.push_back(
        {.angle_deg = head.start_deg + turned + index.step * rotation.step_deg,
         .radius_mm = std::max(radius_mm(head, rotations, index, std::ssize(heads)), 0.0),
         .lateral_shift_mm = head.columns_reversed ? -head.axis_offset_mm : head.axis_offset_mm,
         .duration_s = rotation.duration_s,
         .start_s = rotation.start_s + index.step * rotation.duration_s,
         .head = index.head,
         .stop = rotation.first_stop + index.step,
         .columns_reversed = head.columns_reversed,
         .rows_reversed = head.rows_reversed});
  }
  if (vendor_of(root) == Vendor::ge) apply_ge_habits(root, heads.size() == 1 && rotations.size() == 1, scan);
}

void centre_continuous_views(const Item& root, std::span<const ViewIndex> indices, Scan& scan) {
  if (root.text(DCM_TypeOfDetectorMotion) != "CONTINUOUS") return;
  const std::vector<Rotation> rotations = read_rotations(root, indices);
  for (std::size_t i = 0; i < indices.size(); ++i)
    scan.views[i].angle_deg += rotations[indices[i].rotation].step_deg / 2;
}

}  // namespace photopeak::io::dicom
