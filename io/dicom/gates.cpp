#include <algorithm>
#include <cmath>

#include "io/dicom/orbit.hpp"
#include "recon/core/error.hpp"
#include "recon/core/sequences.hpp"
#include "recon/core/validate.hpp"

namespace photopeak::io::dicom {
namespace {

/// What describes each range of R-R intervals. The counts of all of them are added together.
std::vector<Item> intervals_of(const Item& root) {
  std::vector<Item> intervals(std::min<std::size_t>(root.items(DCM_GatedInformationSequence), limits::gates));
  for (std::size_t i = 0; i < intervals.size(); ++i)
    intervals[i] = root.item(DCM_GatedInformationSequence, i).item(DCM_DataInformationSequence);
  return intervals;
}

/// Each gate's Time Slot Time; empty unless all have one.
std::vector<double> slot_times_s(std::span<const Item> intervals, int gates) {
  std::vector<double> times_s(gates);
  for (const Item& interval : intervals) {
    for (int gate = 0; gate < gates; ++gate) {
      const Item slot = interval.item(DCM_TimeSlotInformationSequence, gate);
      times_s[gate] += slot.positive(DCM_TimeSlotTime).value_or(0) / 1000;
    }
  }
  return std::ranges::min(times_s) > 0 ? times_s : std::vector<double>();
}

/// A beat that the first range of intervals rejected may have been accepted by another.
double share_of_beats_accepted(std::span<const Item> intervals) {
  double accepted = 0;
  for (const Item& interval : intervals) accepted += interval.count(DCM_IntervalsAcquired);
  const double beats =
      1.0 * intervals[0].count(DCM_IntervalsAcquired) + intervals[0].count(DCM_IntervalsRejected);
  return accepted > 0 && accepted < beats ? accepted / beats : 1;
}

/// The standard leaves open whether Time Slot Time is that of one view or of all. Only one reading can have
/// the gates fill much of a view and no more than all of it. None does where it is the time in a single beat.
std::optional<double> share_of_view_filled(double all_slots_s, const std::vector<View>& views) {
  const double stops = std::ranges::max(views, {}, &View::stop).stop + 1;
  for (const double summed_over : {1.0, stops, 1.0 * views.size()}) {
    const double share = all_slots_s / (summed_over * views.front().duration_s);
    if (share >= 0.25 && share <= 1.05) return std::min(share, 1.0);
  }
  return std::nullopt;
}

}  // namespace

void read_gate_shares(const Item& root, Scan& scan) {
  const std::vector<Item> intervals = intervals_of(root);
  if (intervals.empty()) return;
  std::vector<double> shares = slot_times_s(intervals, scan.gates);
  // Count loss normalisation has scaled every gate up to the longest.
  if (!shares.empty() && root.lists(DCM_CorrectedImage, "CLN"))
    shares.assign(scan.gates, std::ranges::max(shares));

  // Slot times come first, since a camera may make up for rejected beats by staying longer at each view.
  const double filled =
      share_of_view_filled(sum_of(shares), scan.views).value_or(share_of_beats_accepted(intervals));
  if (shares.empty()) shares.assign(scan.gates, 1);
  const double sum = sum_of(shares);
  for (double& share : shares) share *= filled / sum;

  const auto [least, most] = std::ranges::minmax(shares);
  if (std::abs(least * scan.gates - 1) < 1e-3 && std::abs(most * scan.gates - 1) < 1e-3) return;
  scan.gate_shares = std::move(shares);
  assume(scan,
         fmt::format("By their times and beats, the gates counted for {:.1f}% to {:.1f}% of each view, and "
                     "{:.0f}% together.",
                     100 * least, 100 * most, 100 * filled));
}

}  // namespace photopeak::io::dicom
