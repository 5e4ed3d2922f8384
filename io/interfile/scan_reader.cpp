#include <algorithm>

#include "io/interfile/data.hpp"
#include "io/interfile/interfile.hpp"
#include "io/interfile/study.hpp"
#include "io/support/pixels.hpp"
#include "io/support/scan_fields.hpp"
#include "io/support/text.hpp"
#include "recon/core/error.hpp"
#include "recon/core/parallel.hpp"
#include "recon/core/validate.hpp"

namespace photopeak::io::interfile {
namespace {

Layout read_layout(const Header& header) {
  const Keys& keys = header.keys;
  Layout layout{
      .windows = keys.count("number of energy windows", 1),
      .gates = keys.word("type of data") == "gspect" ? keys.count("number of images in time window") : 1,
      .views_of_head = keys.count("number of projections")};
  checked_size({1, 1, layout.views_of_head, layout.windows, layout.gates});
  const std::int64_t blocks = std::ssize(header.blocks);
  layout.heads =
      keys.count("number of detector heads", blocks % layout.windows == 0 ? blocks / layout.windows : blocks);
  if (layout.heads < 1 || layout.heads > 64) throw Error("has {} detector heads", layout.heads);

  const std::int64_t frames_of_head = layout.windows * layout.gates * layout.views_of_head;
  const std::int64_t total = keys.count("total number of images", frames_of_head * layout.heads);
  // Some writers count the heads, yet list all their views as one rotation.
  if (total == frames_of_head && blocks <= layout.windows) layout.heads = 1;
  if (total != frames_of_head * layout.heads) {
    throw Error("counts {} images, but its windows, heads and projections make {}", total,
                frames_of_head * layout.heads);
  }
  if (blocks != 1 && blocks != layout.heads && blocks != layout.heads * layout.windows) {
    throw Error("repeats keys such as 'start angle' {} times for {} heads", blocks, layout.heads);
  }
  for (const Keys& block : header.blocks) {
    for (const char* key : {"matrix size [1]", "matrix size [2]", "number of projections",
                            "number of bytes per pixel", "scaling factor (mm/pixel) [1]"}) {
      if (block.has(key) && block.number(key) != keys.number(key))
        throw Error("its heads differ in '{}'", key);
    }
  }
  return layout;
}

template <class T, std::size_t count>
void read_view_remarks(const Keys& remarks, const std::array<std::pair<const char*, T View::*>, count>& table,
                       std::vector<View>& views) {
  for (const auto& [name, field] : table) {
    const std::vector<double> numbers = remarks.numbers(name);
    if (numbers.empty()) continue;
    if (numbers.size() != views.size())
      throw Error("has {} '{}' for {} views", numbers.size(), name, views.size());
    for (std::size_t i = 0; i < views.size(); ++i) views[i].*field = fields::from_number<T>(numbers[i]);
  }
}

/// What `write_scan` keeps in comments.
void read_own_remarks(const Keys& remarks, Scan& scan) {
  read_view_remarks(remarks, fields::view_numbers, scan.views);
  read_view_remarks(remarks, fields::view_indices, scan.views);
  for (const auto& [name, field] : fields::acquisition_texts)
    scan.acquisition.*field = printable(remarks.text(name));
  for (const auto& [name, field] : fields::acquisition_numbers)
    scan.acquisition.*field = remarks.number(name);
  if (const std::vector<double> centre = remarks.numbers("centre_mm"); centre.size() == 3) {
    std::ranges::copy(centre, scan.centre_mm.begin());
    scan.placed = true;
  }
  if (remarks.has("hole_mm")) {
    scan.acquisition.collimator_sizes = {remarks.required("hole_mm"),           remarks.required("length_mm"),
                                         remarks.number("intrinsic_fwhm_mm"),   remarks.number("septa_mm"),
                                         remarks.number("energy_fwhm_percent"), remarks.number("crystal_mm")};
  }
  scan.gate_shares = remarks.numbers("gate_shares");
  scan.head_end_known = remarks.number("head_end_known") != 0;
  if (const std::vector<double> terms = remarks.numbers("gaussian_response"); terms.size() == 3) {
    scan.response = GaussianResponse{terms[0], terms[1], terms[2]};
  }
}

void read_counts(const Header& header, const Layout& layout, std::size_t size, Scan& scan) {
  const std::size_t pixels = scan.detector.pixels();
  const DataFile data(header, size / pixels, pixels);
  if (!header.keys.has("imagedata byte order")) {
    scan.assumptions.emplace_back("The header gives no byte order, so the data were read as big-endian.");
  }
  const bool gates_inside = header.keys.word("gated SPECT nesting outer level") == "spect";
  scan.counts = allocate_values(size);
  parallel_for(size / pixels, [&](std::size_t frame) {
    // Files run [window][head], then [gate][view] or [view][gate].
    const std::size_t views = scan.views.size();
    const std::size_t gate = frame / views % layout.gates;
    const std::size_t stop = frame % layout.views_of_head;
    const std::size_t block =
        frame / views / layout.gates * layout.heads + frame % views / layout.views_of_head;
    const std::size_t in_block =
        gates_inside ? stop * layout.gates + gate : gate * layout.views_of_head + stop;
    const std::span values = std::span(scan.counts).subspan(frame * pixels, pixels);
    data.read(block * layout.gates * layout.views_of_head + in_block, values);
    orient(values, scan.detector, scan.views[frame % views]);
  });
}

}  // namespace

Scan read_scan(const fs::path& path, InterfileConvention convention) {
  const Header header(path);
  const Keys& keys = header.keys;
  const Layout layout = read_layout(header);
  const std::int64_t columns = keys.count("matrix size [1]");
  const std::int64_t rows = keys.count("matrix size [2]");
  const std::size_t size =
      checked_size({columns, rows, layout.heads * layout.views_of_head, layout.windows, layout.gates});
  Scan scan{.detector = {static_cast<int>(columns), static_cast<int>(rows),
                         keys.required("scaling factor (mm/pixel) [1]"),
                         keys.required("scaling factor (mm/pixel) [2]")},
            .windows = read_windows(header, layout.windows),
            .gates = static_cast<int>(layout.gates),
            .optics = {read_collimator_kind(header)},
            .acquisition = read_acquisition(header)};
  if (scan.optics.kind == CollimatorKind::pinhole) {
    scan.assumptions.emplace_back(
        "The header names a pinhole camera. Its radius is taken as that of the pinhole, where STIR gives the "
        "detector's.");
  }
  read_orbit(header, layout, convention, scan);
  if (header.author() == Author::photopeak) read_own_remarks(header.remarks, scan);
  read_counts(header, layout, size, scan);
  return scan;
}

}  // namespace photopeak::io::interfile
