#pragma once

#include <array>

#include "recon/core/image.hpp"
#include "recon/heart/ventricle.hpp"

namespace photopeak {

/// The same direction, with a length of 1.
Vec3 unit(const Vec3& direction);

/// Right-handed axes whose third is along `normal`. The first is level, and the second points as nearly to
/// the feet as it can. Across z they are those of transaxial slices.
std::array<Vec3, 3> axes_across(const Vec3& normal);

/// Of short-axis slices as they are read, from the apex: from the septum to the lateral wall, from the
/// anterior wall to the inferior one, and from the apex to the base.
std::array<Vec3, 3> short_axes(const Vec3& base_to_apex);

/// An axis-aligned grid whose x, y and z are turned into `axes`, and whose origin is moved to `centre_mm`.
Grid turned(Grid grid, const std::array<Vec3, 3>& axes, const Vec3& centre_mm);

/// Cubic voxels with those axes that cover all of `source`, and are as fine as its finest spacing.
Grid grid_over(const Grid& source, const std::array<Vec3, 3>& axes);

/// Short-axis slices with such voxels, round the ventricle and with a margin.
Grid short_axis_grid(const Grid& source, const Ventricle& ventricle);

/// Every frame on another grid, by position in the patient.
Image reslice(const Image& image, const Grid& grid);

}  // namespace photopeak
