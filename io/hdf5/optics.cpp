#include "io/hdf5/optics.hpp"

#include <algorithm>

#include "io/support/text.hpp"
#include "recon/core/error.hpp"
#include "recon/core/validate.hpp"

namespace photopeak::io::hdf5 {
namespace {

constexpr std::array numbers{std::pair{"collimator/focal_length_mm", &Optics::focal_length_mm},
                             std::pair{"collimator/opening_deg", &Optics::opening_deg},
                             std::pair{"camera/detector_distance_mm", &Optics::detector_distance_mm}};

std::vector<std::array<double, 2>> read_pinholes(const Reader& file) {
  constexpr const char* item = "collimator/pinholes_mm";
  if (!file.has(item)) return {};
  const Shape shape = file.shape(item);
  if (shape.empty() || shape.size() > 2 || shape.back() != 2 || shape.front() == 0)
    throw Error("/{} must be [pinhole][2], along the columns and the rows", item);
  const auto values = file.values<double>(item, 2 * limits::pinholes);
  std::vector<std::array<double, 2>> places;
  for (std::size_t i = 0; i < values.size(); i += 2) places.push_back({values[i], values[i + 1]});
  return places;
}

}  // namespace

CollimatorKind read_collimator_kind(const Reader& file) {
  const std::string text = lower_case(file.text("collimator/kind"));
  if (text.empty()) return CollimatorKind::parallel;
  const auto* word = std::ranges::find(collimator_kind_words, text, &Word<CollimatorKind>::text);
  if (word == collimator_kind_words.end())
    throw Error("/collimator/kind is '{}', not parallel, fan, cone or pinhole", printable(text));
  return word->value;
}

Optics read_optics(const Reader& file) {
  Optics optics{.kind = read_collimator_kind(file), .pinholes_mm = read_pinholes(file)};
  for (const auto& [item, field] : numbers) optics.*field = file.number(item);
  if (optics.kind != CollimatorKind::pinhole) return optics;
  if (file.has("collimator/hole_mm"))
    optics.diameters_mm = file.values<double>("collimator/hole_mm", limits::pinholes);
  optics.intrinsic_fwhm_mm = file.number("camera/intrinsic_fwhm_mm");
  return optics;
}

void write_optics(Writer& file, const Optics& optics) {
  if (!optics.is_parallel())
    file.text("collimator/kind", std::string(word_for(optics.kind, collimator_kind_words)));
  for (const auto& [item, field] : numbers) {
    if (const std::optional<double>& number = optics.*field) file.dataset(item, &*number, {});
  }
  if (!optics.pinholes_mm.empty())
    file.dataset("collimator/pinholes_mm", optics.pinholes_mm.front().data(),
                 {std::ssize(optics.pinholes_mm), 2});
  if (!optics.diameters_mm.empty())
    file.dataset("collimator/hole_mm", optics.diameters_mm.data(), {std::ssize(optics.diameters_mm)});
  if (optics.intrinsic_fwhm_mm) file.dataset("camera/intrinsic_fwhm_mm", &*optics.intrinsic_fwhm_mm, {});
}

}  // namespace photopeak::io::hdf5
