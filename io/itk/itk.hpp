#pragma once

#include <map>

#include "io/image_file.hpp"
#include "io/output.hpp"
#include "io/support/files.hpp"

/// The formats that ITK reads and writes. Its own namespace is ::itk.
namespace photopeak::io::itk_formats {

enum class Kind : std::uint8_t { none, nifti, nrrd, meta, vtk, png, tiff, jpeg, bmp };

inline constexpr std::size_t longest_header = 1 << 20;

/// By the extension, on which ITK's readers rely.
Kind kind_of(const fs::path& path);
std::string_view name_of(Kind kind);
/// Whether the file starts as files of its kind do.
bool has_signature(const fs::path& path, Kind kind);

/// The files in which a detached header's voxels lie. They need not exist.
std::vector<fs::path> data_files_of(const fs::path& path);

/// Whether the file reaches the end of its `pixel_bytes`. For several formats ITK reads a cut-off file
/// as if it ended in zeros, and does not notice when a write falls short.
bool is_complete(const fs::path& path, Kind kind, std::size_t pixel_bytes);

/// 0 if a page's directory, or a value that it points to, is cut off. ITK would read the pages before it.
std::size_t count_tiff_pages(const fs::path& path);

/// The notes that NRRD and MetaImage keep, by their keys there.
std::map<std::string, std::string> keyed_notes(const ImageNotes& notes);
/// ITK would make the gates a fourth axis of space, and so lose the patient's.
void write_gated_nrrd(AtomicFile& output, const Image& image, const ImageNotes& notes);

ImageFile read_image(const fs::path& path);
void write_image(const fs::path& path, const Image& image, const ImageNotes& notes);

// NIfTI-1 and Analyze are read without ITK, which passes over a registered sform, refuses a sheared one, and
// leaves an origin in metres as it is.

/// Where the voxels of a `.nii` start, if it has no extensions.
inline constexpr std::size_t nifti_data_offset = 352;

bool has_nifti_header(const fs::path& path);
ImageFile read_nifti(const fs::path& path);
/// Puts the units and the measured slices in the description, which ITK 5.2 does not write.
void describe_nifti(const fs::path& path, const ImageNotes& notes);

}  // namespace photopeak::io::itk_formats
