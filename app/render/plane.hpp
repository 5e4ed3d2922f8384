#pragma once

#include <array>
#include <string_view>

#include "recon/core/image.hpp"
#include "recon/core/vec3.hpp"
#include "recon/imaging/raster.hpp"

namespace photopeak::render {

/// Shown as radiologists expect: axial from the feet, coronal from the front, sagittal from the left.
enum class Plane { axial, coronal, sagittal };

inline constexpr std::array all_planes{Plane::axial, Plane::coronal, Plane::sagittal};

std::string_view name_of(Plane plane);

/// The side of the patient at each edge of the screen: R, L, A, P, S or I.
struct SideLabels {
  char left, right, top, bottom;
};

SideLabels side_labels(Plane plane);

/// One axis of a grid, as seen from the patient.
struct GridAxis {
  int index = 0;          ///< Into `Grid::size`.
  bool reversed = false;  ///< The index falls along the patient's axis.
};

/// The grid's axes that lie nearest to the patient's x, y and z.
std::array<GridAxis, 3> patient_axes(const Grid& grid);

/// A rectangle of pixels in the patient.
struct PlaneGeometry {
  int width = 0;
  int height = 0;
  Vec3 origin_mm{};  ///< The centre of the top left pixel.
  Vec3 right_mm{};   ///< From one pixel to the next in its row.
  Vec3 down_mm{};

  [[nodiscard]] double width_mm() const { return width * distance_mm(right_mm); }
  [[nodiscard]] double height_mm() const { return height * distance_mm(down_mm); }
  [[nodiscard]] Vec3 position_mm(double x, double y) const;
  /// The pixel (x, y) nearest to a point, in fractions.
  [[nodiscard]] std::array<double, 2> pixel_at(Vec3 point_mm) const;
  /// The same rectangle, divided into other pixels.
  [[nodiscard]] PlaneGeometry resized(int new_width, int new_height) const;
};

/// The slice of the grid's own voxels that is nearest to `plane` and to a point, one pixel to a voxel.
PlaneGeometry slice_through(const Grid& grid, Plane plane, Vec3 point_mm);

/// The values of any image on a plane: copied where pixels are voxels, and otherwise interpolated linearly.
Raster<float> extract(const Image& image, const PlaneGeometry& plane, int frame = 0, float outside = 0);

/// The same rectangle in other pixels, interpolated linearly and averaged where it shrinks.
Raster<float> resize(const Raster<float>& raster, int width, int height);

Raster<float> transposed(const Raster<float>& raster);

}  // namespace photopeak::render
