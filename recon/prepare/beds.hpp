#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "recon/core/scan.hpp"

namespace photopeak {

/// Whether a bed may still gain energy windows from files that have not been read.
enum class BedWindows : bool { complete, incomplete };

/// Why the scans are not the beds of one acquisition; empty if they are.
std::string why_not_beds(std::span<const Scan> scans, BedWindows windows = BedWindows::complete);

/// The seconds from the start of the first scan to the start of each, if the headers tell.
std::optional<std::vector<double>> bed_delays_s(std::span<const Scan> scans);

}  // namespace photopeak
