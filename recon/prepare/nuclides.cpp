#include "recon/prepare/nuclides.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numbers>

#include "recon/core/data_table.hpp"
#include "recon/core/error.hpp"
#include "recon/core/words.hpp"

namespace photopeak {
namespace {

constexpr std::string_view nuclides_csv =
#include "data/nuclides.csv.inc"
    ;

constexpr std::string_view emissions_csv =
#include "data/emissions.csv.inc"
    ;

std::vector<PhotonLine> read_lines(const DataRow& row) {
  const std::vector<double> energies = row.numbers("lines_kev");
  const std::vector<double> yields = row.numbers("yields");
  std::vector<PhotonLine> lines(energies.size());
  for (std::size_t i = 0; i < lines.size(); ++i) lines[i] = {energies[i], yields.at(i)};
  return lines;
}

std::vector<PhotonLine> emissions_of(std::string_view name) {
  static const std::vector<DataRow> table = read_data_table(emissions_csv);
  const auto row = std::ranges::find(table, name, [](const DataRow& each) { return each.text("nuclide"); });
  return row == table.end() ? std::vector<PhotonLine>{} : read_lines(*row);
}

Nuclide to_nuclide(const DataRow& row) {
  const std::string element(row.text("element"));
  const std::string mass(row.text("mass"));
  Nuclide nuclide{.name = fmt::format("{}-{}", row.text("symbol"), mass),
                  .element = element,
                  .mass = mass,
                  .code = {std::string(row.text("code")), std::string(row.text("scheme")),
                           fmt::format("^{}^{}", mass, element)},
                  .half_life_h = row.number("half_life_h"),
                  .usual_peaks = static_cast<int>(row.number("usual_peaks")),
                  .bremsstrahlung = row.text("lines_kev").empty(),
                  .may_be_inferred = row.text("inferred") == "yes"};
  for (const std::string& word : {squash(row.text("symbol")), squash(element)}) {
    nuclide.spellings.push_back(word + mass);
    nuclide.spellings.push_back(mass + word);
  }
  for (const char* column : {"code", "aliases"}) {
    for (const std::string_view alias : row.list(column)) nuclide.spellings.push_back(squash(alias));
  }
  nuclide.lines = read_lines(row);
  nuclide.emissions = emissions_of(nuclide.name);
  return nuclide;
}

/// The runs of letters and the runs of digits, in lower case: "Tc99m MDP" has tc, 99, m and mdp.
std::vector<std::string> words_of(std::string_view text) {
  const auto kind = [](unsigned char c) { return std::isdigit(c) != 0 ? 1 : std::isalpha(c) != 0 ? 2 : 0; };
  std::vector<std::string> words;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end) {
    while (end < text.size() && kind(text[end]) == kind(text[start])) ++end;
    if (kind(text[start]) != 0) words.push_back(squash(text.substr(start, end - start)));
  }
  return words;
}

/// Whether neighbouring words make up `spelling`. An "m" after them makes it an isomer, another nuclide.
bool spell(const std::vector<std::string>& words, std::string_view spelling) {
  for (auto first = words.begin(); first != words.end(); ++first) {
    std::string_view rest = spelling;
    auto word = first;
    for (; word != words.end() && rest.starts_with(*word); ++word) rest.remove_prefix(word->size());
    if (rest.empty() && (word == words.end() || *word != "m")) return true;
  }
  return false;
}

}  // namespace

bool Nuclide::is_called(std::string_view text) const {
  const std::vector<std::string> words = words_of(text);
  return std::ranges::any_of(spellings, [&](const std::string& spelling) { return spell(words, spelling); });
}

bool Nuclide::has_mass_in(std::string_view text) const {
  return spell(words_of(text), mass);
}

double Nuclide::remaining(double seconds) const {
  return std::exp2(-seconds / (3600 * half_life_h));
}

double Nuclide::mean_remaining(double seconds) const {
  const double exponent = std::numbers::ln2 * seconds / (3600 * half_life_h);
  return exponent > 0 ? -std::expm1(-exponent) / exponent : 1;
}

const std::vector<std::shared_ptr<const Nuclide>>& nuclides() {
  static const auto table = [] {
    std::vector<std::shared_ptr<const Nuclide>> all;
    for (const DataRow& row : read_data_table(nuclides_csv))
      all.push_back(std::make_shared<Nuclide>(to_nuclide(row)));
    return all;
  }();
  return table;
}

std::shared_ptr<const Nuclide> find_nuclide(std::string_view text) {
  for (const auto& nuclide : nuclides()) {
    if (nuclide->is_called(text)) return nuclide;
  }
  // "Yttrium" is enough, and "Iodine" is not.
  const auto is_element = [&](const auto& nuclide) { return squash(nuclide->element) == squash(text); };
  return std::ranges::count_if(nuclides(), is_element) == 1 ? *std::ranges::find_if(nuclides(), is_element)
                                                            : nullptr;
}

std::shared_ptr<const Nuclide> listed_nuclide(std::string_view text) {
  if (auto listed = find_nuclide(text)) return listed;
  std::vector<std::string> names;
  for (const auto& nuclide : nuclides()) names.push_back(nuclide->name);
  throw UsageError(Message{Option::nuclide, fmt::format(" {}: not one of ", text), join(names, ", ")});
}

std::shared_ptr<const Nuclide> unlisted_nuclide(std::string_view name, double half_life_h) {
  return std::make_shared<Nuclide>(Nuclide{.name = std::string(name),
                                           .spellings = {squash(name)},
                                           .code = {.meaning = std::string(name)},
                                           .half_life_h = half_life_h});
}

}  // namespace photopeak
