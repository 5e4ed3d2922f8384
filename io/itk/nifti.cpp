
#include <nifti1_io.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <memory>

#include "io/itk/itk.hpp"
#include "io/output.hpp"
#include "io/support/pixels.hpp"
#include "io/support/text.hpp"
#include "recon/core/error.hpp"
#include "recon/core/validate.hpp"
#include "recon/core/vec3.hpp"

namespace photopeak::io::itk_formats {
namespace {

constexpr std::string_view units_label = "Photopeak units: ";
constexpr std::string_view slices_label = "; slices ";

/// zlib reads a file that is not compressed as it is.
std::unique_ptr<gzFile_s, int (*)(gzFile)> open_gzip(const fs::path& path) {
  if (gzFile file = gzopen(path.c_str(), "rbe")) return {file, gzclose};
  throw Error("cannot be opened");
}

struct Header : nifti_1_header {
  bool swapped = false;

  explicit Header(const fs::path& path) : nifti_1_header{} {
    nifti_1_header& fields = *this;
    if (gzfread(&fields, sizeof fields, 1, open_gzip(path).get()) != 1) fields = {};
    swapped = !is_valid();
    if (swapped) swap_nifti_header(this, NIFTI_VERSION(*this));
    // Analyze keeps other things in the bytes that NIfTI took for these.
    if (NIFTI_VERSION(*this) != 0) return;
    qform_code = sform_code = 0;
    xyzt_units = 0;
    scl_slope = 0;
  }

  [[nodiscard]] bool is_valid() const { return sizeof_hdr == sizeof(nifti_1_header); }
  [[nodiscard]] int side(int axis) const {
    return axis > dim[0] || (axis > 1 && dim[axis] < 1) ? 1 : dim[axis];
  }
  [[nodiscard]] double unit_mm() const {
    const int unit = XYZT_TO_SPACE(xyzt_units);
    return unit == NIFTI_UNITS_METER ? 1e3 : unit == NIFTI_UNITS_MICRON ? 1e-3 : 1;
  }
};

void require_sound(bool sound) {
  if (!sound) throw Error("is a truncated or damaged NIfTI-1 file");
}

struct Storage {
  int datatype;
  PixelType type;
  std::size_t channels = 1;
};

Storage storage_of(const Header& header) {
  using enum PixelType;
  constexpr std::array<Storage, 12> known{{{DT_UINT8, uint8},
                                           {DT_INT8, int8},
                                           {DT_UINT16, uint16},
                                           {DT_INT16, int16},
                                           {DT_UINT32, uint32},
                                           {DT_INT32, int32},
                                           {DT_UINT64, uint64},
                                           {DT_INT64, int64},
                                           {DT_FLOAT32, float32},
                                           {DT_FLOAT64, float64},
                                           {DT_RGB24, uint8, 3},
                                           {DT_RGBA32, uint8, 4}}};
  const auto* found = std::ranges::find(known, header.datatype, &Storage::datatype);
  if (found == known.end()) throw Error("has a pixel type that is not read");
  return *found;
}

/// `rows` take a voxel's indices to RAS, whose x and y run against LPS's. Nothing, if an axis has no length.
std::optional<Grid> grid_from(const std::array<const float*, 3>& rows, std::array<int, 3> size,
                              double unit_mm) {
  const auto column = [&](int i) { return Vec3{0.0 - rows[0][i], 0.0 - rows[1][i], rows[2][i]}; };
  Grid grid{.size = size, .origin_mm = moved({}, unit_mm, column(3))};
  for (int axis = 0; axis < 3; ++axis) {
    const Vec3 step = column(axis);
    const double length = std::hypot(step[0], step[1], step[2]);
    if (length == 0) return std::nullopt;
    grid.spacing_mm[axis] = length * unit_mm;
    grid.axes[axis] = {step[0] / length, step[1] / length, step[2] / length};
  }
  return grid;
}

/// The sform comes first, since registration changes it and leaves the qform as the scanner's.
void read_place(const Header& h, std::array<int, 3> size, ImageFile& file) {
  Vec3 pixdim{};
  for (int axis = 0; axis < 3; ++axis) {
    const double stated = std::abs(h.pixdim[axis + 1]);
    pixdim[axis] = stated > 0 && std::isfinite(stated) ? stated : 1 / h.unit_mm();
  }
  const mat44 turn =
      nifti_quatern_to_mat44(h.quatern_b, h.quatern_c, h.quatern_d, h.qoffset_x, h.qoffset_y, h.qoffset_z,
                             static_cast<float>(pixdim[0]), static_cast<float>(pixdim[1]),
                             static_cast<float>(pixdim[2]), h.pixdim[0]);
  std::optional<Grid> qform;
  std::optional<Grid> sform;
  if (h.qform_code > 0) qform = grid_from({turn.m[0], turn.m[1], turn.m[2]}, size, h.unit_mm());
  if (h.sform_code > 0) sform = grid_from({h.srow_x, h.srow_y, h.srow_z}, size, h.unit_mm());
  file.placed = sform || qform;
  file.image.grid = sform.value_or(qform.value_or(Grid::centred(size, moved({}, h.unit_mm(), pixdim))));
  if (!sform || !qform) return;
  if (const double mm = distance_mm(sform->centre_mm(), qform->centre_mm()); mm > 1) {
    file.assumptions.push_back(fmt::format(
        "The NIfTI file's sform was used; its qform would put the image's middle {:.0f} mm away.", mm));
  }
}

std::vector<float> read_values(const fs::path& path, const Header& header, PixelType type,
                               std::size_t count) {
  const bool detached = extension_of(path) == ".hdr";
  const fs::path data_path = detached ? data_files_of(path).front() : path;
  if (!fs::exists(data_path))
    throw Error("its data file {} is missing", printable(data_path.filename().string()));
  require_sound(header.vox_offset >= 0 && header.vox_offset < 1e12);
  const std::size_t width = bytes_of(type);
  const auto data = open_gzip(data_path);
  check_expansion(1.0 * count * width, 1.0 * fs::file_size(data_path),
                  gzdirect(data.get()) == 0 ? deflate_expansion : 1);
  gzseek(data.get(), std::max<z_off_t>(header.vox_offset, detached ? 0 : nifti_data_offset), SEEK_SET);

  constexpr std::size_t piece_values = 1 << 15;
  std::vector<float> values = allocate_values(count);
  std::string stored(piece_values * width, '\0');
  for (std::size_t first = 0; first < count; first += piece_values) {
    const std::span piece = std::span(values).subspan(first, std::min(piece_values, count - first));
    const std::span bytes = std::span(stored).first(piece.size() * width);
    require_sound(gzfread(bytes.data(), 1, bytes.size(), data.get()) == bytes.size());
    if (header.swapped) swap_byte_order(bytes, type);
    decode(bytes.data(), type, piece);
    if (type >= PixelType::float32)
      zero_unless_finite(piece);  // SPM fills what lies outside a mask with NaN.
  }
  gzgetc(data.get());  // Reading past the end tests the stream's checksum.
  int status = Z_OK;
  gzerror(data.get(), &status);
  require_sound(status == Z_OK);
  return values;
}

void read_description(const Header& header, ImageNotes& notes) {
  std::string_view text(header.descrip, strnlen(header.descrip, sizeof header.descrip));
  if (!text.starts_with(units_label)) return;
  text.remove_prefix(units_label.size());
  const std::size_t mark = text.find(slices_label);
  notes.units = printable(text.substr(0, mark));
  if (mark != std::string_view::npos) notes.measured_slices = text.substr(mark + slices_label.size());
}

}  // namespace

bool has_nifti_header(const fs::path& path) {
  return Header(path).is_valid();
}

ImageFile read_nifti(const fs::path& path) {
  const Header header(path);
  require_sound(header.is_valid() && header.dim[0] >= 1 && header.dim[0] <= 7);
  if (header.side(5) > 1) throw Error("has {} values in each voxel, where one is needed", header.side(5));
  if (header.side(6) > 1 || header.side(7) > 1)
    throw Error("has {} dimensions, where 4 are the most", header.dim[0]);
  const std::size_t voxels = checked_size(header.side(1), header.side(2), header.side(3), header.side(4));
  const auto [datatype, type, channels] = storage_of(header);

  ImageFile file{.image = {.frames = header.side(4)}, .notes = {.pixel_type = type}};
  read_place(header, {header.side(1), header.side(2), header.side(3)}, file);
  file.image.values = to_grey(read_values(path, header, type, voxels * channels), channels, type);
  const Rescale rescale{header.scl_slope, std::isfinite(header.scl_inter) ? header.scl_inter : 0};
  if (channels == 1 && std::isnormal(rescale.slope) && (rescale.slope != 1 || rescale.intercept != 0)) {
    rescale.apply(file.image.values);
    file.notes.pixel_type = PixelType::float32;
  }
  read_description(header, file.notes);
  return file;
}

void describe_nifti(const fs::path& path, const ImageNotes& notes) {
  constexpr std::size_t longest = sizeof(nifti_1_header::descrip) - 1;
  if (notes.units.empty() && notes.measured_slices.empty()) return;
  std::string text = fmt::format("{}{}", units_label, printable(notes.units)).substr(0, longest);
  const std::string slices = fmt::format("{}{}", slices_label, notes.measured_slices);
  if (!notes.measured_slices.empty() && text.size() + slices.size() <= longest) text += slices;
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
  file.seekp(offsetof(nifti_1_header, descrip)) << text;
  file.close();
  if (!file) fail_to_write();
}

}  // namespace photopeak::io::itk_formats
