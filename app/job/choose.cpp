#include "app/job/choose.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "app/job/geometry_options.hpp"
#include "recon/core/cancel.hpp"
#include "recon/core/error.hpp"
#include "recon/core/words.hpp"
#include "recon/prepare/beds.hpp"

namespace photopeak {
namespace {

namespace fs = std::filesystem;

std::string describe(const io::FileInfo& file) {
  return fmt::format("{} ({})", file.path.string(), file.description);
}

std::string describe(const io::Series& series) {
  return fmt::format("{}, z = {:.0f} to {:.0f} mm", series.description, series.lowest_z_mm,
                     series.highest_z_mm);
}

template <class Item>
std::string numbered(const std::vector<Item>& items) {
  constexpr std::size_t most_listed = 12;
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < std::min(items.size(), most_listed); ++i)
    lines.push_back(fmt::format("[{}] {}", i + 1, describe(items[i])));
  if (items.size() > most_listed)
    lines.push_back(fmt::format("and {} more, which photopeak info lists", items.size() - most_listed));
  return join(lines, "; ");
}

template <class Item>
std::vector<Item> pick(const std::vector<Item>& items, const std::vector<double>& numbers,
                       std::string_view option) {
  std::vector<Item> picked;
  for (const double number : std::set(numbers.begin(), numbers.end())) {
    const auto index = static_cast<std::size_t>(number - 1);
    if (static_cast<double>(index + 1) != number || index >= items.size()) {
      throw Error("{} {:g}: the choices are {}", option, number, items.empty() ? "none" : numbered(items));
    }
    picked.push_back(items[index]);
  }
  return picked;
}

/// A file that was named must be of use. Its reader says best why it is not.
void refuse_named_strays(const InputOptions& job, const io::Survey& survey) {
  for (const auto* files : {&survey.images, &survey.ignored}) {
    for (const io::FileInfo& file : *files) {
      const bool named =
          std::ranges::any_of(job.scans, [&](const fs::path& path) { return path == file.path; });
      // A wildcard also names data files and read-me files.
      if (!named || (!survey.scans.empty() && !file.damaged && file.kind != io::FileKind::image)) continue;
      io::read_scan(file.path);
      throw Error("{}: not a scan: {}", file.path.string(), file.description);
    }
  }
}

[[noreturn]] void refuse_no_scan(const InputOptions& job, const io::Survey& survey) {
  std::string instead;
  const auto damaged = std::ranges::find_if(survey.ignored, &io::FileInfo::damaged);
  if (damaged != survey.ignored.end()) {
    instead = "; there is " + describe(*damaged);
  } else if (!survey.images.empty()) {
    instead = "; there is an image, " + describe(survey.images.front());
  } else if (!survey.ct_series.empty()) {
    instead = "; there is only a CT";
  } else if (!survey.pet_series.empty()) {
    instead = "; there is only a PET-style image";
  } else if (!survey.ignored.empty()) {
    instead = "; there is " + describe(survey.ignored.front());
  }
  throw Error("{}: no projections in DICOM, Interfile or HDF5 were found{}", job.scans.front(), instead);
}

std::vector<io::Series> offered_cts(const InputOptions& job, const std::vector<io::Series>& series) {
  return job.pick_ct.empty() ? series : pick(series, job.pick_ct, "--pick-ct");
}

[[noreturn]] void refuse_several_cts(const InputOptions& job, const std::vector<io::Series>& series) {
  throw Error("{}: there are several CT series; choose with --pick-ct N: {}", job.scans.front(),
              numbered(series));
}

}  // namespace

std::size_t add_to_beds(Scan scan, std::vector<Scan>& beds) {
  std::size_t bed = 0;
  while (bed < beds.size() && !io::join_windows(beds[bed], scan)) ++bed;
  if (bed == beds.size()) beds.push_back(std::move(scan));
  return bed;
}

std::vector<ScanFile> choose_scans(const InputOptions& job, const io::Survey& survey,
                                   const io::ScanReadOptions& options, const std::stop_token& stop) {
  if (!job.stack.angles_deg.empty()) return read_stacks(job);
  refuse_named_strays(job, survey);
  if (survey.scans.empty()) refuse_no_scan(job, survey);
  const std::vector<io::FileInfo> files =
      job.pick_scan.empty() ? survey.scans : pick(survey.scans, job.pick_scan, "--pick-scan");
  std::vector<Scan> scans;
  std::vector<ScanFile> sources;
  const auto require_beds = [&](BedWindows windows) {
    if (const std::string reason = why_not_beds(scans, windows); !reason.empty()) {
      throw Error(
          "{}: the {} scans are not beds of one acquisition, since {}; choose with --pick-scan N, or use "
          "photopeak batch: {}",
          job.scans.front(), files.size(), reason, numbered(survey.scans));
    }
  };
  for (const io::FileInfo& file : files) {
    throw_if_cancelled(stop);
    const std::size_t bed = add_to_beds(io::read_scan(file.path, options), scans);
    if (bed < sources.size()) {
      sources[bed].window_paths.push_back(file.path);
    } else {
      sources.push_back({.path = file.path});
    }
    // A folder of many studies is refused before all of it has been read.
    require_beds(BedWindows::incomplete);
  }
  require_beds(BedWindows::complete);
  const std::vector<double> delays_s = bed_delays_s(scans).value_or(std::vector<double>(scans.size()));
  std::multimap<double, ScanFile> by_time;
  for (std::size_t i = 0; i < scans.size(); ++i)
    by_time.emplace(delays_s[i], ScanFile{sources[i].path, std::move(scans[i]), sources[i].window_paths});
  std::vector<ScanFile> beds;
  beds.reserve(by_time.size());
  for (auto& [delay_s, bed] : by_time) beds.push_back(std::move(bed));
  return beds;
}

void check_same_frame(const std::string& frame, const Scan& scan, const fs::path& path,
                      std::string_view what) {
  if (!frames_differ(frame, scan.acquisition.frame_of_reference)) return;
  throw Error(
      "{}: the {} is in another frame of reference than the scan; give the scan's own, a registered copy as "
      "NIfTI, {}or --ct none for no attenuation correction",
      path.string(), what, what == "image" ? "" : "--ct-shift auto to align it, ");
}

io::Series choose_one_ct(const InputOptions& job, const std::vector<io::Series>& series) {
  const std::vector<io::Series> candidates = offered_cts(job, series);
  if (candidates.size() != 1) refuse_several_cts(job, series);
  return candidates.front();
}

std::vector<io::Series> choose_cts(const InputOptions& job, const std::vector<io::Series>& series,
                                   std::span<const Scan> scans) {
  std::vector<io::Series> candidates = offered_cts(job, series);
  const auto belongs = [&](const io::Series& ct) {
    return ct.frame_of_reference == scans.front().acquisition.frame_of_reference;
  };
  if (job.pick_ct.empty() && std::ranges::any_of(candidates, belongs))
    std::erase_if(candidates, std::not_fn(belongs));
  for (const io::Series& ct : candidates) {
    if (!job.moves_ct())
      check_same_frame(ct.frame_of_reference, scans.front(), ct.files.front().parent_path(), "CT");
  }
  if (candidates.size() < 2 || !job.pick_ct.empty()) return candidates;

  std::vector<io::Series> chosen;
  for (const Scan& scan : scans) {
    const auto covers = [z = scan.centre_mm[2]](const io::Series& ct) {
      return ct.lowest_z_mm <= z && z <= ct.highest_z_mm;
    };
    if (std::ranges::count_if(candidates, covers) != 1) refuse_several_cts(job, series);
    if (std::ranges::none_of(chosen, covers)) chosen.push_back(*std::ranges::find_if(candidates, covers));
  }
  return chosen;
}

}  // namespace photopeak
