#include <algorithm>
#include <map>
#include <set>

#include "io/dicom/acquisition.hpp"
#include "io/dicom/dicom.hpp"
#include "io/dicom/frames.hpp"
#include "io/dicom/optics.hpp"
#include "io/dicom/orbit.hpp"
#include "io/support/text.hpp"
#include "recon/core/error.hpp"
#include "recon/core/sequences.hpp"
#include "recon/core/validate.hpp"

namespace photopeak::io::dicom {
namespace {

/// Where one stored frame belongs.
struct Frame {
  int window = 0;
  int beat = 0;
  int gate = 0;
  int view = 0;

  auto operator<=>(const Frame&) const = default;
};

struct FrameTable {
  std::vector<Frame> frames;
  std::vector<ViewIndex> views;  ///< In the order in which they first appear.

  [[nodiscard]] int count(int Frame::* index) const { return std::ranges::max(frames, {}, index).*index + 1; }
};

/// Converters may leave Angular View Vector out, or fill it with ones. Frames that no other vector tells
/// apart are then the views in their order, provided that the rotation has that many.
std::vector<int> steps_in_stored_order(const Item& root, std::span<const std::array<int, 5>> other_indices) {
  std::map<std::array<int, 5>, int> seen;
  std::vector<int> steps = mapped(other_indices, [&](const auto& indices) { return seen[indices]++; });
  const int stored = std::ranges::max(steps) + 1;
  const int stated = root.item(DCM_RotationInformationSequence).count(DCM_NumberOfFramesInRotation);
  if (stored > 1 && stored != stated) {
    throw Error("its AngularViewVector does not number its {} views, and its NumberOfFramesInRotation is {}",
                stored, stated);
  }
  return steps;
}

/// Programs that convert a simulation's output write a fixed orientation, whichever way its rows run.
bool is_converted(const Item& root) {
  return root.text(DCM_ImageType).empty() ||
         std::ranges::any_of(
             std::array{DCM_Manufacturer, DCM_ManufacturerModelName, DCM_SoftwareVersions},
             [&](const DcmTagKey& tag) { return contains_ignoring_case(root.text(tag), "SIMIND"); });
}

FrameTable read_frame_table(const Item& root, Scan& scan) {
  constexpr int most_heads = 64;
  constexpr int most_rotations = 1024;
  constexpr int most_frames = 1 << 22;
  const int count = root.count(DCM_NumberOfFrames, 1);
  if (count < 1 || count > most_frames) throw Error("has {} frames, outside 1 to {}", count, most_frames);
  const auto vector = [&](const DcmTagKey& tag, int limit) {
    std::vector<int> indices = frame_vector(root, tag, limit);
    indices.resize(count);
    return indices;
  };
  const std::vector<int> windows = vector(DCM_EnergyWindowVector, limits::windows);
  const std::vector<int> heads = vector(DCM_DetectorVector, most_heads);
  const std::vector<int> rotations = vector(DCM_RotationVector, most_rotations);
  const std::vector<int> beats = vector(DCM_RRIntervalVector, limits::gates);
  const std::vector<int> gates = vector(DCM_TimeSlotVector, limits::gates);
  std::vector<int> steps = vector(DCM_AngularViewVector, limits::views);
  if (std::ranges::max(steps) == 0) {
    std::vector<std::array<int, 5>> others(count);
    for (int i = 0; i < count; ++i) others[i] = {windows[i], heads[i], rotations[i], beats[i], gates[i]};
    steps = steps_in_stored_order(root, others);
    if (std::ranges::max(steps) > 0)
      assume(scan, "The file does not number its views, so they were taken in their stored order.");
  }

  FrameTable table;
  std::map<ViewIndex, int> numbers;
  std::set<Frame> seen;
  for (int i = 0; i < count; ++i) {
    const ViewIndex view{rotations[i], heads[i], steps[i]};
    const auto [entry, is_new] = numbers.emplace(view, table.views.size());
    if (is_new) table.views.push_back(view);
    table.frames.push_back({windows[i], beats[i], gates[i], entry->second});
    if (!seen.insert(table.frames.back()).second)
      throw Error("its index vectors do not tell frame {} from an earlier one", i + 1);
  }
  const std::int64_t needed =
      std::ssize(table.views) * table.count(&Frame::window) * table.count(&Frame::gate);
  if (std::ranges::count(table.frames, 0, &Frame::beat) != needed) {
    throw Error("has {} frames, where its windows, time slots and views need {}", count, needed);
  }
  return table;
}

void read_counts(const File& file, const FrameTable& table, std::size_t size, Scan& scan) {
  Frames frames(file);
  const Rescale rescale = rescale_of(file.root());
  const std::size_t pixels = scan.detector.pixels();
  std::vector<float> frame(pixels);
  const bool summed = table.count(&Frame::beat) > 1;
  if (summed) assume(scan, "The file sorts its beats by their length; all were added together.");
  scan.counts = allocate_values(size);
  for (const Frame& place : table.frames) {
    const std::size_t stack = std::size_t{1} * place.window * scan.gates + place.gate;
    const std::span counts =
        std::span(scan.counts).subspan(stack * scan.bins() + place.view * pixels, pixels);
    const std::span values = summed ? std::span(frame) : counts;
    frames.read_next(values);
    rescale.apply(values);
    orient(values, scan.detector, scan.views[place.view]);
    if (summed) std::ranges::transform(counts, values, counts.begin(), std::plus());
  }
}

}  // namespace

Scan read_scan(const fs::path& path) {
  const File file(path, File::Extent::whole);
  const Item root = file.root();
  Scan scan{.head_end_known = !is_converted(root)};
  const FrameTable table = read_frame_table(root, scan);
  const auto [between_rows, between_columns] = pixel_spacing_mm(root);
  scan.detector = {root.count(DCM_Columns), root.count(DCM_Rows), between_columns, between_rows};
  scan.windows = read_windows(root, table.count(&Frame::window));
  scan.gates = table.count(&Frame::gate);
  const std::size_t size = checked_size({scan.detector.columns, scan.detector.rows, std::ssize(table.views),
                                         std::ssize(scan.windows), scan.gates});
  read_acquisition(root, scan);
  scan.optics = read_optics(root);
  read_orbit(root, table.views, scan);
  read_place(root, table.views, scan);
  centre_continuous_views(root, table.views, scan);
  read_gate_shares(root, scan);
  if (root.text(DCM_LossyImageCompression) == "01") assume(scan, "Lossy compression has changed the counts.");
  read_counts(file, table, size, scan);
  return scan;
}

}  // namespace photopeak::io::dicom
