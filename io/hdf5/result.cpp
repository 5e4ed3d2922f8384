#include <algorithm>
#include <cmath>

#include "io/hdf5/hdf5.hpp"
#include "io/output.hpp"
#include "io/support/pixels.hpp"
#include "recon/core/error.hpp"
#include "recon/core/sequences.hpp"
#include "recon/core/validate.hpp"
#include "recon/core/version.hpp"

namespace photopeak::io::hdf5 {
namespace {

constexpr std::array history_columns{std::pair{"history/log_likelihood", &IterationRecord::log_likelihood},
                                     std::pair{"history/relative_change", &IterationRecord::relative_change},
                                     std::pair{"history/seconds", &IterationRecord::seconds}};

Vec3 to_vec3(std::span<const double> numbers) {
  return {numbers[0], numbers[1], numbers[2]};
}

History read_history(const Reader& file) {
  constexpr std::size_t most_iterations = 1 << 24;
  History history;
  for (const auto& [item, field] : history_columns) {
    if (!file.has(item)) continue;
    const auto column = file.values<double>(item, most_iterations);
    history.resize(std::max(history.size(), column.size()));
    for (std::size_t i = 0; i < column.size(); ++i) history[i].*field = column[i];
  }
  return history;
}

void write_history(Writer& file, const History& history) {
  for (const auto& [item, field] : history_columns) file.list(item, mapped(history, field));
}

}  // namespace

void write_version(Writer& file, const std::string& format, int format_version) {
  file.text("format", format);
  file.dataset("version", &format_version, {});
  file.text("written_by", fmt::format("Photopeak {}", version()));
}

void check_version(const Reader& file, int newest) {
  const double found = file.number("version").value_or(1);
  if (!(found >= 1 && found <= newest && found == std::floor(found)))
    throw Error("has format version {}, and the newest that this Photopeak reads is {}", found, newest);
}

Image read_volume(const Reader& file, const std::string& item, Vec3 spacing_mm, Vec3 centre_mm) {
  Shape shape = file.shape(item);
  if (shape.size() < 2 || shape.size() > 4) throw Error("/{} must be laid out as [z][y][x]", item);
  shape.insert(shape.begin(), 4 - shape.size(), 1);
  const std::size_t size = checked_size(shape[3], shape[2], shape[1], shape[0]);

  if (file.has(item + "/spacing_mm")) spacing_mm = to_vec3(file.numbers(item + "/spacing_mm", 3));
  const std::array sides{static_cast<int>(shape[3]), static_cast<int>(shape[2]), static_cast<int>(shape[1])};
  Grid grid = Grid::centred(sides, spacing_mm, centre_mm);
  if (file.has(item + "/origin_mm")) grid.origin_mm = to_vec3(file.numbers(item + "/origin_mm", 3));
  if (file.has(item + "/axes")) {
    if (!file.has(item + "/origin_mm")) throw Error("/{} has axes but no origin_mm", item);
    const std::vector<double> axes = file.numbers(item + "/axes", 9);
    for (int i = 0; i < 3; ++i) grid.axes[i] = to_vec3(std::span(axes).subspan(3 * i));
  }
  return {grid, file.values<float>(item, size), static_cast<int>(shape[0])};
}

void write_volume(Writer& file, const std::string& item, const Image& image) {
  const Grid& grid = image.grid;
  Shape shape{grid.size[2], grid.size[1], grid.size[0]};
  if (image.frames > 1) shape.insert(shape.begin(), image.frames);
  file.dataset(item, image.values.data(), shape);
  file.attribute(item, "spacing_mm", grid.spacing_mm.data(), {3});
  file.attribute(item, "origin_mm", grid.origin_mm.data(), {3});
  file.attribute(item, "axes", grid.axes[0].data(), {3, 3});
}

ImageFile read_result(const fs::path& path) {
  const Reader file(path);
  check_version(file);
  if (!file.has("image/spacing_mm")) throw Error("/image lacks the attribute spacing_mm");
  ImageFile result{
      .image = read_volume(file, "image", {}, {}),
      .placed = file.has("image/origin_mm"),
      .notes = {.units = file.text("units"), .job = file.text("job"), .history = read_history(file)}};
  result.notes.measured_slices = file.text("measured_slices");
  return result;
}

void write_result(const fs::path& path, const Image& image, const ImageNotes& notes) {
  AtomicFile output(path);
  require_space(output.temporary(), bytes_of(image.values).size());
  Writer file(output.temporary());
  write_version(file, "photopeak-image");
  write_volume(file, "image", image);
  file.text("units", notes.units);
  if (!notes.measured_slices.empty()) file.text("measured_slices", notes.measured_slices);
  file.text("job", notes.job);
  write_history(file, notes.history);
  file.close();
  output.commit();
}

}  // namespace photopeak::io::hdf5
