#pragma once

#include "io/hdf5/file.hpp"
#include "io/image_file.hpp"
#include "io/support/files.hpp"
#include "io/survey.hpp"
#include "recon/core/scan.hpp"

/// Photopeak's own scans and results, and transmission scans. docs/formats.md gives the layouts.
namespace photopeak::io::hdf5 {

inline constexpr int newest_scan_version = 2;

bool recognises(const InputFile& file);
void describe(FileInfo& info);

Scan read_scan(const fs::path& path);
Response read_response(const Reader& file);
void write_scan(const fs::path& path, const Scan& scan);
void write_response_stack(const fs::path& path, const MeasuredResponse& stack);

ImageFile read_result(const fs::path& path);
void write_result(const fs::path& path, const Image& image, const ImageNotes& notes);

Scan read_data_exchange(const fs::path& path);
/// `wanted_entry` may be empty if the file has only one.
Scan read_nxtomo(const fs::path& path, std::string_view wanted_entry);
/// The top-level groups that are laid out as NXtomo.
std::vector<std::string> nxtomo_entries(const Reader& file);

/// A misspelt item would otherwise switch a correction off unnoticed. `items` are separated by spaces; a
/// group is looked into if some of its items are among them.
void note_unknown_items(const Reader& file, std::string_view items, Scan& scan);

// What scans and results share.

void write_version(Writer& file, const std::string& format, int format_version = 1);
void check_version(const Reader& file, int newest = 1);
/// Without attributes that say otherwise, the image has `spacing_mm` and is centred on `centre_mm`.
Image read_volume(const Reader& file, const std::string& item, Vec3 spacing_mm, Vec3 centre_mm);
void write_volume(Writer& file, const std::string& item, const Image& image);

// A scan's groups /acquisition, /collimator and /camera.

/// Throws unless the collimator's holes are parallel.
Acquisition read_acquisition(const Reader& file);
void write_acquisition(Writer& file, const Acquisition& acquisition);

// Scans that bring their own system model under /system. docs/system-tables.md gives the layouts.

/// The tables or the matrix, checked against the shape of /counts. Its grid has only its size.
CustomSystem read_system(const Reader& file, const Shape& counts);

Scan read_custom_scan(const Reader& file);
void write_custom_scan(const std::filesystem::path& path, const Scan& scan);

}  // namespace photopeak::io::hdf5
