// clang-format off
#include "io/itk/clang_support.hpp"
// clang-format on

#include <itkBMPImageIO.h>
#include <itkJPEGImageIO.h>
#include <itkMetaDataObject.h>
#include <itkMetaImageIO.h>
#include <itkNiftiImageIO.h>
#include <itkNrrdImageIO.h>
#include <itkPNGImageIO.h>
#include <itkTIFFImageIO.h>
#include <itkVTKImageIO.h>

#include <algorithm>
#include <bit>
#include <mutex>

#include "io/itk/itk.hpp"
#include "io/itk/text_header.hpp"
#include "io/output.hpp"
#include "io/support/gzip.hpp"
#include "io/support/pixels.hpp"
#include "io/support/text.hpp"
#include "io/survey.hpp"
#include "recon/core/error.hpp"
#include "recon/core/validate.hpp"
#include "recon/core/vec3.hpp"
#include "recon/core/words.hpp"

namespace photopeak::io::itk_formats {
namespace {

using ImageIO = itk::ImageIOBase;
using Component = itk::IOComponentEnum;

constexpr std::array<std::pair<PixelType, Component>, 12> components{{
    {PixelType::uint8, Component::UCHAR},
    {PixelType::int8, Component::CHAR},
    {PixelType::uint16, Component::USHORT},
    {PixelType::int16, Component::SHORT},
    {PixelType::uint32, Component::UINT},
    {PixelType::int32, Component::INT},
    {PixelType::uint64, Component::ULONG},
    {PixelType::int64, Component::LONG},
    {PixelType::uint64, Component::ULONGLONG},
    {PixelType::int64, Component::LONGLONG},
    {PixelType::float32, Component::FLOAT},
    {PixelType::float64, Component::DOUBLE},
}};

bool is_picture(Kind kind) {
  return kind == Kind::png || kind == Kind::tiff || kind == Kind::jpeg || kind == Kind::bmp;
}

/// Runs `work` alone, since the libraries under ITK keep global state.
bool succeeds(const std::function<void()>& work) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  try {
    work();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

ImageIO::Pointer make_io(Kind kind, const fs::path& path) {
  ImageIO::Pointer io;
  succeeds([&] {
    if (kind == Kind::nifti) io = itk::NiftiImageIO::New();
    if (kind == Kind::nrrd) io = itk::NrrdImageIO::New();
    if (kind == Kind::meta) io = itk::MetaImageIO::New();
    if (kind == Kind::vtk) io = itk::VTKImageIO::New();
    if (kind == Kind::png) io = itk::PNGImageIO::New();
    if (kind == Kind::tiff) io = itk::TIFFImageIO::New();
    if (kind == Kind::jpeg) io = itk::JPEGImageIO::New();
    if (kind == Kind::bmp) io = itk::BMPImageIO::New();
  });
  if (!io) throw std::bad_alloc();
  io->SetFileName(path.string());
  return io;
}

void select_everything(ImageIO& io) {
  itk::ImageIORegion region(io.GetNumberOfDimensions());
  for (unsigned axis = 0; axis < io.GetNumberOfDimensions(); ++axis)
    region.SetSize(axis, io.GetDimensions(axis));
  io.SetIORegion(region);
}

std::string note_of(const ImageIO& io, const std::string& key) {
  std::string text;
  itk::ExposeMetaData(io.GetMetaDataDictionary(), key, text);
  return text;
}

constexpr const char* units_key = "PhotopeakUnits";
constexpr const char* slices_key = "PhotopeakMeasuredSlices";

/// The grid and the number of frames, after checking the size.
Image geometry_of(const ImageIO& io) {
  const unsigned rank = io.GetNumberOfDimensions();
  std::array<std::int64_t, 4> size{1, 1, 1, 1};
  for (unsigned axis = 0; axis < rank; ++axis) {
    if (axis < 4) size[axis] = static_cast<std::int64_t>(io.GetDimensions(axis));
    if (axis >= 4 && io.GetDimensions(axis) != 1)
      throw Error("has {} dimensions, where 4 are the most", rank);
  }
  checked_size(size[0], size[1], size[2], size[3]);
  Image image{
      .grid = {.size = {static_cast<int>(size[0]), static_cast<int>(size[1]), static_cast<int>(size[2])}},
      .frames = static_cast<int>(size[3])};
  for (unsigned axis = 0; axis < std::min(rank, 3U); ++axis) {
    const double spacing = io.GetSpacing(axis);
    const std::vector<double> direction = io.GetDirection(axis);
    image.grid.spacing_mm[axis] = std::abs(spacing);
    image.grid.origin_mm[axis] = io.GetOrigin(axis);
    for (unsigned i = 0; i < std::min(rank, 3U); ++i)
      image.grid.axes[axis][i] = std::copysign(1, spacing) * direction[i];
  }
  return image;
}

PixelType pixel_type_of(const ImageIO& io) {
  const auto* found =
      std::ranges::find(components, io.GetComponentType(), &std::pair<PixelType, Component>::second);
  if (found == components.end()) throw Error("has a pixel type that is not read");
  return found->first;
}

/// Throws, before memory is taken, unless the image's files are long enough to hold its values.
void check_length(const fs::path& path, Kind kind, const TextHeader& header, const ImageIO& io) {
  double stored_bytes = 0;
  for (const fs::path& file : needed_files(path)) stored_bytes += fs::file_size(file);
  // A picture's palette may turn one bit into three bytes, and a number written as text may be one digit.
  const double most_expansion = is_picture(kind)         ? 24 * deflate_expansion
                                : header.is_compressed() ? deflate_expansion
                                                         : io.GetComponentSize();
  check_expansion(io.GetImageSizeInBytes(), stored_bytes, most_expansion);
}

/// ITK reads short or damaged MetaImage data with no more than a remark on `std::cerr`. So we measure plain
/// data first, and inflate compressed data ourselves.
bool read_meta_pixels(const fs::path& path, const TextHeader& header, ImageIO& io, std::span<char> bytes) {
  std::vector<fs::path> files = needed_files(path);
  const bool detached = !header.data_files().empty();
  if (detached) files.erase(files.begin());
  if (files.empty()) return false;
  const double padding = std::clamp(to_number(header.field("headersize")).value_or(0), 0.0, 1e15);
  const std::size_t start = std::max(static_cast<std::size_t>(padding), detached ? 0 : header.length());
  const std::size_t share = bytes.size() / files.size();
  for (std::size_t i = 0; i < files.size(); ++i) {
    const InputFile file(files[i]);
    const bool whole = header.is_compressed()
                           ? inflate_into(file.text(start, file.size()), bytes.subspan(i * share, share))
                           : header.is_text() || file.size() >= start + share;
    if (!whole) return false;
  }
  if (!header.is_compressed()) return succeeds([&] { io.Read(bytes.data()); });
  if (header.is_big_endian() != (std::endian::native == std::endian::big))
    swap_byte_order(bytes, pixel_type_of(io));
  return true;
}

void set_geometry(ImageIO& io, const Image& image, Kind kind) {
  const Grid& grid = image.grid;
  const bool flat = grid.size[2] == 1 && image.frames == 1;
  if (kind == Kind::tiff && image.frames > 1)
    throw Error("TIFF cannot hold a volume for each gate; use .nii");
  const double shear = std::abs(dot(grid.axes[0], grid.axes[1])) + std::abs(dot(grid.axes[0], grid.axes[2])) +
                       std::abs(dot(grid.axes[1], grid.axes[2]));
  if (kind == Kind::nifti && shear > 1e-3) throw Error("cannot hold axes that are not orthogonal; use .nrrd");
  if (kind == Kind::nifti && std::max(std::ranges::max(grid.size), image.frames) > INT16_MAX) {
    throw Error("NIfTI cannot hold more than {} voxels along an axis; use .nrrd", INT16_MAX);
  }
  const unsigned rank = is_picture(kind) && flat ? 2 : image.frames > 1 ? 4 : 3;
  io.SetNumberOfDimensions(rank);
  if (rank == 4) io.SetDimensions(3, image.frames);
  for (unsigned axis = 0; axis < std::min(rank, 3U); ++axis) {
    std::vector<double> direction(grid.axes[axis].begin(), grid.axes[axis].end());
    direction.resize(rank);
    io.SetDimensions(axis, grid.size[axis]);
    io.SetSpacing(axis, grid.spacing_mm[axis]);
    io.SetOrigin(axis, grid.origin_mm[axis]);
    io.SetDirection(axis, direction);
  }
}

void write_pixels(ImageIO& io, Kind kind, const void* pixels) {
  select_everything(io);
  require_space(io.GetFileName(), io.GetImageSizeInBytes());
  if (!succeeds([&] { io.Write(pixels); }) ||
      !is_complete(io.GetFileName(), kind, io.GetImageSizeInBytes()) ||
      !has_signature(io.GetFileName(), kind) ||
      (kind == Kind::tiff && io.GetNumberOfDimensions() > 2 &&
       count_tiff_pages(io.GetFileName()) != io.GetDimensions(2))) {
    fail_to_write();
  }
}

void write_uncompressed(const fs::path& path, Kind kind, const Image& image, const ImageNotes& notes) {
  const ImageIO::Pointer io = make_io(kind, path);
  set_geometry(*io, image, kind);
  io->SetComponentType(
      std::ranges::find(components, notes.pixel_type, &std::pair<PixelType, Component>::first)->second);
  for (const auto& [key, text] : keyed_notes(notes))
    itk::EncapsulateMetaData(io->GetMetaDataDictionary(), key, text);
  if (notes.pixel_type == PixelType::float32) {
    write_pixels(*io, kind, image.values.data());
  } else {
    write_pixels(*io, kind, encode(image.values, notes.pixel_type).data());
  }
  if (kind == Kind::nifti) describe_nifti(path, notes);
}

}  // namespace

std::map<std::string, std::string> keyed_notes(const ImageNotes& notes) {
  std::map<std::string, std::string> keyed{{units_key, printable(notes.units)},
                                           {slices_key, notes.measured_slices}};
  std::erase_if(keyed, [](const auto& note) { return note.second.empty(); });
  return keyed;
}

ImageFile read_image(const fs::path& path) {
  const Kind kind = kind_of(path);
  if (kind == Kind::nifti) return read_nifti(path);
  const auto require = [&](bool sound) {
    if (!sound) throw Error("is a truncated or damaged {} file", name_of(kind));
  };
  if (is_picture(kind)) require(is_complete(path, kind, 0));
  const TextHeader header(path, kind);
  const ImageIO::Pointer io = make_io(kind, path);
  require(succeeds([&] { io->ReadImageInformation(); }));
  const PixelType type = pixel_type_of(*io);
  ImageFile file{.image = geometry_of(*io),
                 .placed = !is_picture(kind),
                 .notes = {.units = printable(note_of(*io, units_key)), .pixel_type = type}};
  file.notes.measured_slices = note_of(*io, slices_key);
  Image& image = file.image;

  // Gates, and a segmentation's layers, lie along a list axis, which ITK calls a vector when it saves one.
  const std::size_t channels = io->GetNumberOfComponents();
  const bool is_list =
      image.frames == 1 && channels > 1 &&
      (contains_ignoring_case(header.field("kinds"), "list") || !header.field("segment0layer").empty());
  const bool is_colour =
      io->GetPixelType() == itk::IOPixelEnum::RGB || io->GetPixelType() == itk::IOPixelEnum::RGBA;
  if (is_list) {
    checked_size(image.grid.size[0], image.grid.size[1], image.grid.size[2],
                 static_cast<std::int64_t>(channels));
  } else if (channels < 1 || channels > (is_picture(kind) || is_colour ? 4 : 1)) {
    throw Error("has {} values in each voxel, where one is needed", channels);
  }
  require(is_complete(path, kind, io->GetImageSizeInBytes()));
  check_length(path, kind, header, *io);

  std::vector<float> values = allocate_values(image.grid.voxels() * image.frames * channels);
  std::string stored(type == PixelType::float32 ? 0 : values.size() * bytes_of(type), '\0');
  select_everything(*io);
  const std::span bytes(stored.empty() ? reinterpret_cast<char*>(values.data()) : stored.data(),
                        values.size() * bytes_of(type));
  require(kind == Kind::meta ? read_meta_pixels(path, header, *io, bytes)
                             : succeeds([&] { io->Read(bytes.data()); }));
  if (!stored.empty()) decode(stored.data(), type, values);
  // ITK gives a list axis last, wherever it is stored.
  image.values = is_list ? transposed(values, image.grid.voxels(), channels)
                         : to_grey(std::move(values), channels, type);
  if (is_list) image.frames = static_cast<int>(channels);
  if (!file.placed) image.grid = Grid::centred(image.grid.size, image.grid.spacing_mm);
  return file;
}

void write_image(const fs::path& path, const Image& image, const ImageNotes& notes) {
  const Kind kind = kind_of(path);
  AtomicFile output(path);
  if (extension_of(path) == ".nii.gz") {
    const AtomicFile plain(fs::path(path).replace_extension());
    write_uncompressed(plain.temporary(), kind, image, notes);
    gzip(plain.temporary(), output);
  } else if (kind == Kind::nrrd && image.frames > 1) {
    write_gated_nrrd(output, image, notes);
  } else {
    write_uncompressed(output.temporary(), kind, image, notes);
  }
  output.commit();
}

}  // namespace photopeak::io::itk_formats
