#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "io/interfile/data.hpp"
#include "io/interfile/interfile.hpp"
#include "io/interfile/study.hpp"
#include "io/support/pixels.hpp"
#include "io/support/text.hpp"
#include "recon/core/error.hpp"
#include "recon/core/parallel.hpp"
#include "recon/core/validate.hpp"
#include "recon/core/words.hpp"

namespace photopeak::io::interfile {
namespace {

Vec3 read_spacing(const Keys& keys) {
  const double x = keys.required("scaling factor (mm/pixel) [1]");
  const double y = keys.required("scaling factor (mm/pixel) [2]");
  const double in_pixels = keys.number("centre-centre slice separation (pixels)")
                               .value_or(keys.number("slice thickness (pixels)").value_or(1));
  return {x, y, keys.number("scaling factor (mm/pixel) [3]").value_or(std::abs(in_pixels) * (x + y) / 2)};
}

std::int64_t count_slices(const Keys& keys) {
  for (const char* key : {"matrix size [3]", "number of slices", "number of images/energy window"}) {
    if (keys.has(key)) return keys.count(key);
  }
  return keys.count("total number of images");
}

/// MedCon puts the slices of each energy window and head after the first's. Other writers' total may still be
/// the number of projections.
std::size_t count_listed(const Header& header, std::size_t slices) {
  if (header.author() != Author::medcon) return slices;
  return std::max<std::size_t>(slices,
                               std::min(header.keys.count("total number of images", 0), limits::values));
}

/// Whether the first slice is the one nearest the head.
bool starts_at_head(const Header& header, std::vector<std::string>& assumptions) {
  if (const std::string told = header.remarks.word("first slice"); !told.empty()) {
    if (told != "head" && told != "feet")
      throw Error("its first slice is '{}', not head or feet", printable(told));
    return told == "head";
  }
  if (header.author() != Author::medcon) return header.author() == Author::simind;
  // MedCon copies the slices, and drops the sign of their spacing. It passes on the maker's name, and cameras
  // mostly start at the head. Where it names itself, the slices came from a format that starts at the feet.
  const std::string source = header.keys.word("originating system");
  if (source.starts_with("photopeak")) return false;
  const bool from_camera = !source.empty() && !contains_ignoring_case(source, "medcon");
  assumptions.push_back(
      fmt::format("MedCon does not record the order of slices, so the first was taken as nearest the {}. If "
                  "it is not, add ';# first slice := {}' to the header.",
                  from_camera ? "head" : "feet", from_camera ? "feet" : "head"));
  return from_camera;
}

/// Densities, which SIMIND stores as whole numbers of g/dm3, become g/cm3.
void read_simind_units(const Header& header, ImageFile& file) {
  file.notes.units = printable(header.remarks.text("units of data (ECT)"));
  if (const std::string units = squash(file.notes.units); units != "gdm3" && units != "gcm31000") return;
  Rescale{1e-3}.apply(file.image.values);
  file.notes.units = "g/cm3";
  file.notes.pixel_type = PixelType::float32;
}

}  // namespace

ImageFile read_image(const fs::path& path) {
  const Header header(path);
  const Keys& keys = header.keys;
  if (keys.has("slice orientation") && keys.word("slice orientation") != "transverse" &&
      keys.word("slice orientation") != "unknown") {
    throw Error("holds slices that are not transverse");
  }
  const std::array<std::int64_t, 3> size{keys.count("matrix size [1]"), keys.count("matrix size [2]"),
                                         count_slices(keys)};
  const std::int64_t frames =
      keys.count("number of time frames", keys.count("number of images in time window", 1));
  const std::size_t voxels = checked_size(size[0], size[1], size[2], frames);
  const std::size_t pixels = size[0] * size[1];
  const std::size_t slices = voxels / pixels;
  const std::size_t listed = count_listed(header, slices);
  const DataFile data(header, listed, pixels);

  const Grid grid = Grid::centred(
      {static_cast<int>(size[0]), static_cast<int>(size[1]), static_cast<int>(size[2])}, read_spacing(keys));
  ImageFile result{.image = {grid, allocate_values(voxels), static_cast<int>(frames)},
                   .placed = false,
                   .notes = {.pixel_type = data.type()}};
  const bool from_head = starts_at_head(header, result.assumptions);
  parallel_for(slices, [&](std::size_t slice) {
    const std::size_t z = slice % size[2];
    const std::size_t stored = from_head ? slice - z + (size[2] - 1 - z) : slice;
    data.read(stored, std::span(result.image.values).subspan(slice * pixels, pixels));
  });
  if (header.author() == Author::simind) read_simind_units(header, result);
  if (listed > slices) {
    result.assumptions.push_back(
        fmt::format("The file holds {} slices, for several windows or heads, and the first {} were read.",
                    listed, slices));
  }
  if (header.author() == Author::photopeak) {
    result.notes.units = printable(header.remarks.text("units"));
    result.notes.measured_slices = header.remarks.text("measured slices");
    const std::vector<double> origin = header.remarks.numbers("origin_mm");
    result.placed = origin.size() == 3;
    if (result.placed) std::ranges::copy(origin, result.image.grid.origin_mm.begin());
    for (int axis = 0; axis < 3; ++axis) {
      const std::vector<double> direction = header.remarks.numbers(fmt::format("{} direction", "xyz"[axis]));
      if (direction.size() == 3) std::ranges::copy(direction, result.image.grid.axes[axis].begin());
    }
  }
  return result;
}

void write_image(const fs::path& path, const Image& image, const ImageNotes& notes) {
  // Interfile has no key for a direction, so oblique slices are stored as they are, with a remark.
  const bool oblique = std::ranges::any_of(image.grid.axes, [](const Vec3& axis) {
    return std::ranges::none_of(axis, [](double part) { return std::abs(part) > 1 - 1e-6; });
  });
  const Image aligned = oblique ? image : along_patient_axes(image);
  const Grid& grid = aligned.grid;
  std::string keys;
  if (notes.scan != nullptr) {
    keys = window_keys({&notes.scan->windows.at(notes.window), 1}) +
           position_keys(notes.scan->acquisition.patient_position);
  }
  keys += "!SPECT STUDY (General) :=\nprocess status := Reconstructed\nnumber of dimensions := 3\n";
  for (int axis = 0; axis < 3; ++axis) {
    keys += fmt::format("matrix axis label [{0}] := {1}\n!matrix size [{0}] := {2}\n", axis + 1, "xyz"[axis],
                        grid.size[axis]);
    keys += fmt::format("scaling factor (mm/pixel) [{}] := {}\n", axis + 1, grid.spacing_mm[axis]);
  }
  keys += fmt::format("number of time frames := {}\n", image.frames);
  if (!notes.units.empty()) keys += fmt::format(";# units := {}\n", value_text(notes.units));
  // Slices that were turned to lie along z are no longer those that the list counts.
  if (!notes.measured_slices.empty() && grid.axes[2] == image.grid.axes[2])
    keys += fmt::format(";# measured slices := {}\n", notes.measured_slices);
  for (int axis = 0; oblique && axis < 3; ++axis)
    keys += fmt::format(";# {} direction := {{{}}}\n", "xyz"[axis], fmt::join(grid.axes[axis], ", "));
  if (oblique || std::ranges::any_of(grid.centre_mm(), [](double mm) { return std::abs(mm) > 1e-3; })) {
    keys += fmt::format(";# origin_mm := {{{}}}\n", fmt::join(grid.origin_mm, ", "));
  }
  write_pair(path, "STIR3.0", "Tomographic", keys, std::array{std::span<const float>(aligned.values)});
}

}  // namespace photopeak::io::interfile
