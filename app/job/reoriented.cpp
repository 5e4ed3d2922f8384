#include "app/job/reoriented.hpp"

#include "app/job/outputs.hpp"
#include "app/render/heart_views.hpp"
#include "io/output.hpp"
#include "recon/cpu/backend.hpp"

namespace photopeak {

void write_resliced(const std::filesystem::path& path, const Image& image, io::ImageNotes notes,
                    const Grid& grid) {
  Image slices = reslice(image, grid);
  if (notes.units == "counts") {
    const auto share = static_cast<float>(grid.voxel_ml() / image.grid.voxel_ml());
    for (float& value : slices.values) value *= share;
  }
  notes.measured_slices.clear();
  notes.pixel_type = io::PixelType::float32;
  write_image_or_picture(path, slices, notes);
}

void write_short_axis(const std::filesystem::path& path, const Image& image, io::ImageNotes notes,
                      const Ventricle& ventricle) {
  if (io::extension_of(path) == ".png") {
    const render::Picture picture =
        render::heart_picture(*cpu::make_backend(1), image, ventricle, notes.units);
    return io::write_png(path, picture.width, picture.height, render::rgb_bytes(picture));
  }
  notes.short_axis = true;
  notes.method = notes.method.empty() ? "short axis" : "short axis of " + notes.method;
  write_resliced(path, image, std::move(notes), short_axis_grid(image.grid, ventricle));
}

}  // namespace photopeak
