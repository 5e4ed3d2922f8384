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
#include <future>

#include "io/itk/itk.hpp"
#include "io/itk/quietly.hpp"
#include "io/output.hpp"
#include "io/support/gzip.hpp"
#include "io/support/pixels.hpp"
#include "io/support/text.hpp"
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

ImageIO::Pointer make_io(Kind kind, const fs::path& path) {
  ImageIO::Pointer io;
  succeeds(kind, [&] {
    itk::Object::GlobalWarningDisplayOff();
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
/// NIfTI has only its description for free text.
constexpr std::string_view units_label = "Photopeak units: ";

std::string units_of(const ImageIO& io) {
  const std::string description = note_of(io, "ITK_FileNotes");
  return printable(description.starts_with(units_label) ? description.substr(units_label.size())
                                                        : note_of(io, units_key));
}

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

/// Grey with or without opacity, or the Rec. 709 luminance of colour.
std::vector<float> to_grey(std::vector<float> values, std::size_t channels, bool whole_numbers) {
  if (channels == 1) return values;
  for (std::size_t i = 0; i < values.size() / channels; ++i) {
    const float* pixel = &values[i * channels];
    const double grey = channels < 3 ? pixel[0] : 0.2126 * pixel[0] + 0.7152 * pixel[1] + 0.0722 * pixel[2];
    values[i] = static_cast<float>(whole_numbers ? std::rint(grey) : grey);
  }
  values.resize(values.size() / channels);
  return values;
}

bool is_placed(const ImageIO& io, Kind kind) {
  if (kind == Kind::nifti)
    return to_number(note_of(io, "qform_code")) > 0 || to_number(note_of(io, "sform_code")) > 0;
  return !is_picture(kind);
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
  const auto write = [&] {
    io.Write(pixels);
    // The last thing in a TIFF file is its directory.
    if (kind == Kind::tiff && !io.CanReadFile(io.GetFileName())) throw Error("short");
  };
  if (!succeeds(kind, write) || !is_complete(io.GetFileName(), kind, io.GetImageSizeInBytes()) ||
      !has_signature(io.GetFileName(), kind)) {
    throw Error("cannot be written: the disk is full or failing");
  }
}

void write_uncompressed(const fs::path& path, Kind kind, const Image& image, const ImageNotes& notes) {
  const ImageIO::Pointer io = make_io(kind, path);
  set_geometry(*io, image, kind);
  io->SetComponentType(
      std::ranges::find(components, notes.pixel_type, &std::pair<PixelType, Component>::first)->second);
  const std::string units = printable(notes.units);
  if (!units.empty()) itk::EncapsulateMetaData(io->GetMetaDataDictionary(), units_key, units);
  if (notes.pixel_type == PixelType::float32) {
    write_pixels(*io, kind, image.values.data());
  } else {
    write_pixels(*io, kind, encode(image.values, notes.pixel_type).data());
  }
  if (kind == Kind::nifti && !units.empty()) set_nifti_description(path, std::string(units_label) + units);
}

}  // namespace

ImageFile read_image(const fs::path& path) {
  const Kind kind = kind_of(path);
  const auto require = [&](bool sound) {
    if (!sound) throw Error("is a truncated or damaged {} file", name_of(kind));
  };
  if (kind == Kind::nifti) require_nifti_name(path);
  if (extension_of(path) == ".nii.gz" && fs::exists(fs::path(path).replace_extension())) {
    // ITK would take the header from this file and the voxels from the .nii beside it.
    const AtomicFile alone(fs::temp_directory_path() / "image.nii.gz");
    fs::copy_file(path, alone.temporary(), fs::copy_options::overwrite_existing);
    return read_image(alone.temporary());
  }
  if (is_picture(kind)) require(is_complete(path, kind, 0));
  const ImageIO::Pointer io = make_io(kind, path);
  require(succeeds(kind, [&] { io->ReadImageInformation(); }));
  ImageFile file{
      .image = geometry_of(*io), .placed = is_placed(*io, kind), .notes = {.pixel_type = pixel_type_of(*io)}};
  const std::size_t channels = io->GetNumberOfComponents();
  const bool is_colour =
      io->GetPixelType() == itk::IOPixelEnum::RGB || io->GetPixelType() == itk::IOPixelEnum::RGBA;
  if (channels < 1 || channels > (is_picture(kind) || is_colour ? 4 : 1)) {
    throw Error("has {} values in each voxel, where one is needed", channels);
  }

  // Checking a compressed file means inflating it, which can go on beside ITK's own pass.
  const auto policy = extension_of(path).ends_with(".gz") ? std::launch::async : std::launch::deferred;
  const std::shared_future complete =
      std::async(policy, is_complete, path, kind, io->GetImageSizeInBytes()).share();
  if (policy == std::launch::deferred) require(complete.get());
  const PixelType type = file.notes.pixel_type;
  std::vector<float> values = allocate_values(file.image.grid.voxels() * file.image.frames * channels);
  std::string stored(type == PixelType::float32 ? 0 : values.size() * bytes_of(type), '\0');
  select_everything(*io);
  require(
      succeeds(kind, [&] { io->Read(stored.empty() ? static_cast<void*>(values.data()) : stored.data()); }));
  require(complete.get());
  if (!stored.empty()) decode(stored.data(), type, values);
  file.image.values = to_grey(std::move(values), channels, type < PixelType::float32);

  if (!file.placed) file.image.grid = Grid::centred(file.image.grid.size, file.image.grid.spacing_mm);
  file.notes.units = units_of(*io);
  return file;
}

void write_image(const fs::path& path, const Image& image, const ImageNotes& notes) {
  const Kind kind = kind_of(path);
  AtomicFile output(path);
  if (extension_of(path) == ".nii.gz") {
    const AtomicFile plain(fs::path(path).replace_extension());
    write_uncompressed(plain.temporary(), kind, image, notes);
    gzip(plain.temporary(), output);
  } else {
    write_uncompressed(output.temporary(), kind, image, notes);
  }
  output.commit();
}

}  // namespace photopeak::io::itk_formats
