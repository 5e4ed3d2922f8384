#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace photopeak::io {

/// A `ct_slice` or `pet_slice` is part of a series. A multi-frame one may be all of it.
enum class FileKind : std::uint8_t { scan, image, ct_slice, pet_slice, other };
enum class Format : std::uint8_t { unknown, dicom, interfile, hdf5, data_exchange, nxtomo, itk };

/// What a file's header says it is. Only `path` can name a patient or a date.
struct FileInfo {
  std::filesystem::path path;
  FileKind kind = FileKind::other;
  Format format = Format::unknown;
  /// Such as "DICOM NM TOMO, 60 frames of 128 x 128". For `FileKind::other`, why the file is of no use.
  std::string description;
  bool damaged = false;            ///< It is in one of our formats, but its header cannot be read.
  std::string study;               ///< A digest that the files of one study share; or empty.
  std::string frame_of_reference;  ///< A digest, as in `Acquisition`; or empty.
  int series_number = 0;           ///< DICOM's, which users see on their console; or 0.
};

/// The axial slices of one CT volume, or the slices of a PET-style image.
struct Series {
  std::vector<std::filesystem::path> files;  ///< In order of position.
  std::string description;                   ///< Such as "series 3, 85 slices of 256 x 256, 120 kVp".
  std::string study;
  std::string frame_of_reference;
  int series_number = 0;
  double lowest_z_mm = 0;  ///< Of the slices' middles.
  double highest_z_mm = 0;
};

/// What lies under some paths. Each list is sorted by path.
struct Survey {
  std::vector<FileInfo> scans;
  std::vector<Series> ct_series;
  std::vector<Series> pet_series;
  std::vector<FileInfo> images;   ///< Volumes and pictures, DICOM RECON TOMO among them.
  std::vector<FileInfo> ignored;  ///< Localisers, planar images, Interfile data files, stray files.
};

/// Recognises a file by its content. Throws only if it is missing or cannot be opened.
FileInfo identify(const std::filesystem::path& path);

/// The file's format. Throws, saying what the file is instead, unless it is of that kind.
Format require_kind(const FileInfo& info, FileKind kind);

/// Walks files and folders, reading headers only. Throws if one of `paths` itself is missing.
Survey survey(std::span<const std::filesystem::path> paths);

/// `input`, and then each existing file that it names, once: an Interfile header's data and orbit files, the
/// data of a detached NRRD, MetaImage or Analyze header, and the files behind an HDF5 file's links and
/// virtual datasets. A folder, or a file that is missing or damaged, gives only itself.
std::vector<std::filesystem::path> needed_files(const std::filesystem::path& input);

}  // namespace photopeak::io
