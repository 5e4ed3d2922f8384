#pragma once

#include "io/interfile/header.hpp"
#include "io/scan_file.hpp"
#include "recon/core/scan.hpp"

/// The keys that describe a study and its orbit, read and written.
namespace photopeak::io::interfile {

/// From the name of the collimator or the camera.
CollimatorKind read_collimator_kind(const Header& header);
Acquisition read_acquisition(const Header& header);
std::vector<EnergyWindow> read_windows(const Header& header, std::int64_t count);

/// `text` as a key's value: one line, with nothing that would start a comment or continue it.
std::string value_text(std::string_view text);
/// The limits of a window with several ranges are left out.
std::string window_keys(std::span<const EnergyWindow> windows);
/// For a position as DICOM has it, such as "HFS". Empty if it is none that Interfile knows.
std::string position_keys(std::string_view position);
std::string correction_keys(const PriorCorrections& corrected);

struct Layout {
  std::int64_t windows = 1;
  std::int64_t heads = 1;
  std::int64_t gates = 1;
  std::int64_t views_of_head = 0;
};

/// Sets the views of every head, in their stored order, and notes what it had to assume.
void read_orbit(const Header& header, const Layout& layout, InterfileConvention convention, Scan& scan);

}  // namespace photopeak::io::interfile
