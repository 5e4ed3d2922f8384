#pragma once

#include <filesystem>

#include "io/image_file.hpp"
#include "recon/heart/reorient.hpp"

namespace photopeak {

/// Writes an image on another grid, in any format. Counts keep their sum, and other units their values.
void write_resliced(const std::filesystem::path& path, const Image& image, io::ImageNotes notes,
                    const Grid& grid);

/// Writes its short-axis slices, or for a `.png` a picture of the three standard views.
void write_short_axis(const std::filesystem::path& path, const Image& image, io::ImageNotes notes,
                      const Ventricle& ventricle);

}  // namespace photopeak
