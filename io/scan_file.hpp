#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "recon/core/scan.hpp"

namespace photopeak::io {

/// Whose angles and row direction an Interfile scan follows. docs/formats.md gives each one's rule.
enum class InterfileConvention : std::uint8_t { automatic, stir, simind, medcon, standard };

struct ScanReadOptions {
  InterfileConvention interfile = InterfileConvention::automatic;
  /// The column, from 0, onto which a transmission scan's axis projects; by default the middle.
  std::optional<double> centre_column;
  bool needs_counts = true;  ///< False accepts a template, whose counts are all 0.
  std::string entry;         ///< Which of an NXtomo file's entries; needed only if it has several.
};

/// Reads Photopeak HDF5, DICOM NM, Interfile, Data Exchange or NXtomo. The result has passed `validate`.
Scan read_scan(const std::filesystem::path& path, const ScanReadOptions& options = {});

/// For `counts` from a second file, `source`, such as a scatter estimate. If that file cannot say which end
/// is the head, it is taken to store its rows as the file of `scan` does.
void match_row_order(std::span<float> counts, const Scan& source, const Scan& scan);

/// STIR and SIMIND write a file for each energy window. If `other` holds further windows of the very views of
/// `scan`, this appends them and returns true.
bool join_windows(Scan& scan, const Scan& other);

/// Reads the stack of point responses in an HDF5 file's `/response`, laid out as in a scan.
Response read_response_stack(const std::filesystem::path& path);
void write_response_stack(const std::filesystem::path& path, const MeasuredResponse& stack);

/// Writes `.h5`, or `.hs` with its `.s`. Refuses a scan whose geometry or counts Interfile cannot hold.
/// Returns a sentence for each companion of the counts, such as a mu map, that the format leaves out.
std::vector<std::string> write_scan(const std::filesystem::path& path, const Scan& scan);

}  // namespace photopeak::io
