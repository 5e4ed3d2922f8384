#include "io/interfile/study.hpp"

#include <algorithm>
#include <array>

#include "io/dicom/acquisition.hpp"
#include "io/support/text.hpp"
#include "recon/core/error.hpp"
#include "recon/core/words.hpp"

namespace photopeak::io::interfile {
namespace {

/// One half of DICOM's code for a patient's position, and Interfile's word for it.
struct PositionWord {
  std::string_view code;
  std::string_view word;
};

// The first of each is Interfile's default. The sides are STIR's addition.
constexpr std::array<PositionWord, 2> orientations{{{"HF", "head_in"}, {"FF", "feet_in"}}};
constexpr std::array<PositionWord, 4> rotations{
    {{"S", "supine"}, {"P", "prone"}, {"DR", "right"}, {"DL", "left"}}};

std::string read_position(const Header& header) {
  const Keys& keys = header.keys;
  // Where DICOM has no position, MedCon makes one up from the direction of the first view.
  if (header.author() == Author::medcon) return {};
  if (!keys.has("patient orientation") && !keys.has("patient rotation")) return {};
  if (header.author() == Author::simind && keys.has("patient position"))
    return printable(keys.text("patient position"));
  const auto code_of = [&](std::string_view key, std::span<const PositionWord> words) {
    const auto found = std::ranges::find_if(
        words, [&](const PositionWord& one) { return !keys.has(key) || squash(one.word) == keys.word(key); });
    return found == words.end() ? std::string() : std::string(found->code);
  };
  const std::string end = code_of("patient orientation", orientations);
  const std::string side = code_of("patient rotation", rotations);
  return end.empty() || side.empty() ? std::string() : end + side;
}

/// SIMIND's date is that of the simulation, and MedCon's the start of the whole study.
std::optional<double> read_start_clock_s(const Header& header) {
  if (header.is_from_simind() || header.author() == Author::medcon) return std::nullopt;
  const auto date = filled_pieces(header.keys.text("study date"), ":-/.");
  const auto time = filled_pieces(header.keys.text("study time"), ":");
  if (date.size() != 3 || date[0].size() != 4 || time.size() < 2) return std::nullopt;
  return dicom::parse_date_time(fmt::format("{}{:0>2}{:0>2}{:0>2}{:0>2}{:0>2}", date[0], date[1], date[2],
                                            time[0], time[1], time.size() > 2 ? time[2] : ""));
}

std::string read_nuclide(const Header& header) {
  if (header.author() == Author::simind) return printable(header.remarks.text("radionuclide"));
  for (const char* key : {"isotope", "isotope name", "radionuclide name [1]"}) {
    if (header.keys.has(key)) return printable(header.keys.text(key));
  }
  return {};
}

std::optional<double> read_half_life_h(const Keys& keys) {
  for (const auto& [key, per_hour] :
       {std::pair{"isotope gamma halflife (sec)", 3600}, std::pair{"radionuclide halflife (sec) [1]", 3600},
        std::pair{"NUD/isotope half life [hours]", 1}}) {
    if (const double stated = to_number(keys.text(key)).value_or(0); stated > 0) return stated / per_hour;
  }
  return std::nullopt;
}

PriorCorrections read_corrections(const Header& header) {
  const Keys& keys = header.keys;
  const auto says_yes = [](const Keys& list, std::string_view key) {
    return list.word(key).starts_with('y');
  };
  const auto in_stirs_list = [&](std::string_view name) {
    return contains_ignoring_case(keys.text("applied corrections"), name);
  };
  const std::string method = keys.word("method of attenuation correction");
  const bool has_method =
      !method.empty() && !method.starts_with("no") && method != "n" && method != "unknown";
  return {.scatter = says_yes(keys, "scatter corrected") || in_stirs_list("scatter"),
          .attenuation = has_method || keys.number("attenuation correction coefficient/cm") > 0 ||
                         says_yes(keys, "attenuation corrected") || in_stirs_list("attenuation"),
          .decay = says_yes(keys, "decay corrected") || in_stirs_list("decay") ||
                   (header.is_from_simind() && says_yes(header.remarks, "decay corrected"))};
}

std::optional<CollimatorSizes> read_simind_collimator(const Header& header) {
  const std::optional<double> hole = header.remarks.number("collimator hole diameter");
  const std::optional<double> length = header.remarks.number("collimator thickness");
  if (!(hole > 0 && length > 0)) return std::nullopt;
  const double unit_mm = header.simind_unit_mm();
  CollimatorSizes sizes{*hole * unit_mm, *length * unit_mm};
  if (const std::optional<double> fwhm = header.remarks.number("intrinsic FWHM for the camera"))
    sizes.intrinsic_fwhm_mm = *fwhm * unit_mm;
  if (const std::optional<double> septa = header.remarks.number("collimator hole septa"); septa > 0)
    sizes.septa_mm = *septa * unit_mm;
  if (const std::optional<double> crystal = header.remarks.number("crystal thickness"); crystal > 0)
    sizes.crystal_mm = *crystal * unit_mm;
  return sizes;
}

}  // namespace

/// Interfile 3.3 has no key for the kind of collimator, so often a camera's name is the only sign.
CollimatorKind read_collimator_kind(const Header& header) {
  constexpr std::array<std::pair<CollimatorKind, std::string_view>, 3> kinds{{
      {CollimatorKind::pinhole, "pinhole cubresa milabs nanospect nm530c ct570c"},
      {CollimatorKind::fan, "fanbeam"},
      {CollimatorKind::cone, "conebeam converging"},
  }};
  for (const char* key : {"collimator type", "collimator", "collimator name", "originating system"}) {
    const std::string_view name = (header.keys.has(key) ? header.keys : header.remarks).text(key);
    if (contains_ignoring_case(name, "parallel")) break;
    const auto is_in_name = [&](std::string_view sign) { return contains_ignoring_case(squash(name), sign); };
    if (is_in_name("diverging"))
      throw Error("its {} is '{}', and diverging holes are not modelled", key, printable(name));
    for (const auto& [kind, signs] : kinds) {
      if (std::ranges::any_of(split(signs, " "), is_in_name)) return kind;
    }
  }
  return CollimatorKind::parallel;
}

Acquisition read_acquisition(const Header& header) {
  const bool simulated = header.is_from_simind();
  return {.manufacturer = printable(header.keys.text("originating system")),
          .collimator = simulated ? printable(header.remarks.text("collimator")) : "",
          .collimator_sizes = simulated ? read_simind_collimator(header) : std::nullopt,
          .nuclide = read_nuclide(header),
          .patient_position = read_position(header),
          .corrected = read_corrections(header),
          .half_life_h = read_half_life_h(header.keys),
          .start_clock_s = read_start_clock_s(header)};
}

std::vector<EnergyWindow> read_windows(const Header& header, std::int64_t count) {
  const Keys& keys = header.author() == Author::simind ? header.remarks : header.keys;
  std::vector<EnergyWindow> windows(count);
  for (std::int64_t i = 0; i < count; ++i) {
    const auto level = [&](std::string_view end) {
      const std::string key = fmt::format("energy window {} level", end);
      const std::optional<double> indexed = keys.number(fmt::format("{} [{}]", key, i + 1));
      return indexed.value_or(count == 1 ? keys.number(key).value_or(0) : 0);
    };
    windows[i].name = printable(keys.text(fmt::format("energy window [{}]", i + 1)));
    if (level("upper") > 0) windows[i].ranges = {{level("lower"), level("upper")}};
  }
  return windows;
}

std::string value_text(std::string_view text) {
  std::string line = printable(text);
  std::ranges::replace_if(line, [](char c) { return c == ';' || c == '\\'; }, ',');
  return line;
}

std::string window_keys(std::span<const EnergyWindow> windows) {
  std::string keys = fmt::format("number of energy windows := {}\n", windows.size());
  for (std::size_t i = 1; const EnergyWindow& window : windows) {
    if (!window.name.empty()) keys += fmt::format("energy window [{}] := {}\n", i, value_text(window.name));
    if (window.ranges.size() == 1) {
      keys += fmt::format("energy window lower level [{0}] := {1}\nenergy window upper level [{0}] := {2}\n",
                          i, window.ranges[0].lower_kev, window.ranges[0].upper_kev);
    }
    ++i;
  }
  return keys;
}

std::string position_keys(std::string_view position) {
  for (const PositionWord& end : orientations) {
    for (const PositionWord& side : rotations) {
      if (position == fmt::format("{}{}", end.code, side.code))
        return fmt::format("patient orientation := {}\npatient rotation := {}\n", end.word, side.word);
    }
  }
  return {};
}

std::string correction_keys(const PriorCorrections& corrected) {
  return fmt::format("{}{}{}", corrected.decay ? "decay corrected := Y\n" : "",
                     corrected.scatter ? "scatter corrected := Y\n" : "",
                     corrected.attenuation ? "method of attenuation correction := unspecified\n" : "");
}

}  // namespace photopeak::io::interfile
