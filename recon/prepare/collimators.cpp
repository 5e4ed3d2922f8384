#include "recon/prepare/collimators.hpp"

#include <algorithm>
#include <cmath>

#include "recon/core/data_table.hpp"
#include "recon/core/error.hpp"
#include "recon/core/words.hpp"
#include "recon/physics/materials.hpp"

namespace photopeak {
namespace {

constexpr std::string_view collimators_csv =
#include "data/collimators.csv.inc"
    ;

const std::vector<DataRow>& catalogue() {
  static const std::vector<DataRow> table = read_data_table(collimators_csv);
  return table;
}

Collimator to_collimator(const DataRow& row) {
  return {std::string(row.text("name")),
          {row.number("hole_mm"), row.number("length_mm"), to_number(row.text("septa_mm"))}};
}

bool lists(const DataRow& row, std::string_view column, std::string_view text) {
  return std::ranges::any_of(row.list(column),
                             [&](std::string_view item) { return squash(item) == squash(text); });
}

bool lists_a_word_of(const DataRow& row, std::string_view column, std::string_view text) {
  return std::ranges::any_of(split(text, " _-.,/"),
                             [&](std::string_view word) { return lists(row, column, word); });
}

Collimator from_dimensions(std::string_view text) {
  std::vector<double> mm;
  for (const std::string_view piece : split(text, ",")) mm.push_back(to_number(piece).value_or(-1));
  if (mm.size() == 2) mm.push_back(Camera{}.intrinsic_fwhm_mm);
  const auto within = [&](std::size_t i, double least, double most) {
    return mm[i] >= least && mm[i] <= most;
  };
  const bool has_septa = mm.size() == 4;
  if (mm.size() > 4 || !within(0, 0.1, 20) || !within(1, 5, 300) || !within(2, 0, 20) ||
      (has_septa && !within(3, 0.01, 20))) {
    throw UsageError(Message{
        Option::collimator,
        fmt::format(" {}: give HOLE,LENGTH[,INTRINSIC_FWHM[,SEPTA]] in mm, such as 1.5,35,4,0.2", text)});
  }
  Collimator collimator{fmt::format("{:g},{:g},{:g}", mm[0], mm[1], mm[2]),
                        {.hole_mm = mm[0], .length_mm = mm[1], .intrinsic_fwhm_mm = mm[2]}};
  if (has_septa) {
    collimator.name += fmt::format(",{:g}", mm[3]);
    collimator.head.septa_mm = mm[3];
  }
  return collimator;
}

}  // namespace

GaussianResponse Collimator::response(double energy_kev) const {
  // FWHM(d) = hole (L + d) / L (Anger 1964). Photons cut the corners of the septa, which shortens L by two
  // mean free paths (Mather 1957).
  const double effective_mm = head.length_mm - 2 * 10 / attenuation_per_cm(Material::lead, energy_kev);
  if (effective_mm < head.length_mm / 4)
    throw Error("collimator {} is too thin for {:g} keV", name, energy_kev);
  return {.sigma0_mm = head.hole_mm / fwhm_per_sigma,
          .slope = head.hole_mm / effective_mm / fwhm_per_sigma,
          .intrinsic_sigma_mm = head.intrinsic_fwhm_mm / fwhm_per_sigma};
}

std::vector<Collimator> collimators() {
  std::vector<Collimator> all;
  for (const DataRow& row : catalogue()) all.push_back(to_collimator(row));
  return all;
}

std::optional<Collimator> match_collimator(const Acquisition& acquisition) {
  std::optional<Collimator> general;
  for (const DataRow& row : catalogue()) {
    if (lists(row, "name", acquisition.collimator) || lists(row, "simind", acquisition.collimator)) {
      return to_collimator(row);
    }
    if (!lists(row, "names", acquisition.collimator) ||
        !lists_a_word_of(row, "makers", acquisition.manufacturer)) {
      continue;
    }
    if (lists_a_word_of(row, "cameras", acquisition.camera)) return to_collimator(row);
    if (row.text("cameras").empty()) general = to_collimator(row);
  }
  return general;
}

std::optional<Collimator> match_holes(const Acquisition& acquisition, const CollimatorSizes& sizes) {
  for (const DataRow& row : catalogue()) {
    const double longer = sizes.length_mm / row.number("length_mm");
    const double wider = sizes.hole_mm / row.number("hole_mm");
    if (lists_a_word_of(row, "makers", acquisition.manufacturer) && std::abs(longer - 1) < 0.08 &&
        std::abs(wider / longer - 1) < 0.12) {
      return to_collimator(row);
    }
  }
  return std::nullopt;
}

Collimator parse_collimator(std::string_view text, Acquisition camera) {
  if (text.find(',') != std::string_view::npos) return from_dimensions(text);
  camera.collimator = text;
  if (const std::optional<Collimator> match = match_collimator(camera)) return *match;
  std::vector<std::string> names;
  for (const Collimator& collimator : collimators()) names.push_back(collimator.name);
  throw UsageError(Message{Option::collimator, fmt::format(" {}: give HOLE,LENGTH in mm, or one of ", text),
                           join(names, ", ")});
}

}  // namespace photopeak
