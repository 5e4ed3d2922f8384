#pragma once

#include <compare>
#include <numbers>

#include "io/dicom/dataset.hpp"
#include "recon/core/scan.hpp"
#include "recon/core/vec3.hpp"

namespace photopeak::io::dicom {

/// What tells one view from another, each counted from 0.
struct ViewIndex {
  int rotation = 0;
  int head = 0;
  int step = 0;

  auto operator<=>(const ViewIndex&) const = default;
};

/// Sets a view for each index: its angle, radius, lateral shift, times and the directions of its pixels.
void read_orbit(const Item& root, std::span<const ViewIndex> indices, Scan& scan);

/// Sets the scan's centre and each head's axial shift, once it has its views.
void read_place(const Item& root, std::span<const ViewIndex> indices, Scan& scan);

/// A gantry that turns while it counts is at a view's stated angle only as the view begins, so this moves
/// each view on by half a step. The header's position is that of the start, so `read_place` comes first.
void centre_continuous_views(const Item& root, std::span<const ViewIndex> indices, Scan& scan);

/// Sets the share of each view's time during which each gate counted, once the scan has its views.
void read_gate_shares(const Item& root, Scan& scan);

/// Adds a sentence to the scan's assumptions, unless it is there already.
void assume(Scan& scan, const std::string& sentence);

/// The direction in which columns run at an angle.
Vec3 column_direction(double angle_deg);

}  // namespace photopeak::io::dicom
