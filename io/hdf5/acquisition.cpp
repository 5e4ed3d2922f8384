
#include <algorithm>
#include <cmath>

#include "io/hdf5/hdf5.hpp"
#include "io/hdf5/optics.hpp"
#include "io/support/scan_fields.hpp"
#include "io/support/text.hpp"
#include "recon/core/error.hpp"

namespace photopeak::io::hdf5 {
namespace {

constexpr std::array correction_names{
    std::pair{std::string_view("scatter"), &PriorCorrections::scatter},
    std::pair{std::string_view("attenuation"), &PriorCorrections::attenuation},
    std::pair{std::string_view("decay"), &PriorCorrections::decay}};

PriorCorrections read_corrections(const Reader& file) {
  PriorCorrections corrected;
  for (const std::string& name : file.texts("acquisition/corrected")) {
    const auto* found =
        std::ranges::find(correction_names, lower_case(name), [](const auto& row) { return row.first; });
    if (found == correction_names.end())
      throw Error("/acquisition/corrected holds '{}', not scatter, attenuation or decay", printable(name));
    corrected.*found->second = true;
  }
  return corrected;
}

std::optional<CollimatorSizes> read_collimator(const Reader& file) {
  if (read_collimator_kind(file) == CollimatorKind::pinhole) return std::nullopt;
  if (!file.has("collimator/hole_mm") && !file.has("collimator/length_mm")) return std::nullopt;
  return CollimatorSizes{
      file.numbers("collimator/hole_mm", 1)[0],  file.numbers("collimator/length_mm", 1)[0],
      file.number("camera/intrinsic_fwhm_mm"),   file.number("collimator/septa_mm"),
      file.number("camera/energy_fwhm_percent"), file.number("camera/crystal_mm")};
}

}  // namespace

Acquisition read_acquisition(const Reader& file) {
  Acquisition acquisition{.collimator_sizes = read_collimator(file), .corrected = read_corrections(file)};
  for (const auto& [name, field] : fields::acquisition_texts) {
    acquisition.*field = printable(file.text(fmt::format("acquisition/{}", name)));
  }
  for (const auto& [name, field] : fields::acquisition_numbers) {
    acquisition.*field = file.number(fmt::format("acquisition/{}", name));
    if (!std::isfinite((acquisition.*field).value_or(0))) throw Error("/acquisition/{} is not finite", name);
  }
  return acquisition;
}

void write_acquisition(Writer& file, const Acquisition& acquisition) {
  const std::string group = "acquisition/";
  for (const auto& [name, field] : fields::acquisition_texts) {
    if (!(acquisition.*field).empty()) file.text(group + name, acquisition.*field);
  }
  for (const auto& [name, field] : fields::acquisition_numbers) {
    if (const std::optional<double>& number = acquisition.*field) file.dataset(group + name, &*number, {});
  }
  std::vector<std::string> corrected;
  for (const auto& [name, field] : correction_names) {
    if (acquisition.corrected.*field) corrected.emplace_back(name);
  }
  if (!corrected.empty()) file.texts(group + "corrected", corrected);
  if (const std::optional<CollimatorSizes>& sizes = acquisition.collimator_sizes) {
    file.dataset("collimator/hole_mm", &sizes->hole_mm, {});
    file.dataset("collimator/length_mm", &sizes->length_mm, {});
    if (sizes->intrinsic_fwhm_mm) file.dataset("camera/intrinsic_fwhm_mm", &*sizes->intrinsic_fwhm_mm, {});
    if (sizes->septa_mm) file.dataset("collimator/septa_mm", &*sizes->septa_mm, {});
    if (sizes->energy_fwhm_percent)
      file.dataset("camera/energy_fwhm_percent", &*sizes->energy_fwhm_percent, {});
    if (sizes->crystal_mm) file.dataset("camera/crystal_mm", &*sizes->crystal_mm, {});
  }
}

}  // namespace photopeak::io::hdf5
