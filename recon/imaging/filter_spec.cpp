#include "recon/imaging/filter_spec.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <string>
#include <vector>

#include "recon/core/error.hpp"
#include "recon/core/words.hpp"

namespace photopeak {
namespace {

/// In lower case, split at colons, commas and spaces.
std::vector<std::string> words_of(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  const std::vector<std::string_view> pieces = split(lower, ":, \t\r\n");
  std::vector<std::string> words(pieces.begin(), pieces.end());
  std::erase(words, "");
  return words.empty() ? std::vector<std::string>(1) : words;
}

/// The `count` numbers after the filter's name.
std::vector<double> numbers_of(std::string_view text, std::size_t count, std::string_view form) {
  const std::vector<std::string> words = words_of(text);
  std::vector<double> numbers;
  for (const std::string& word : words) {
    if (const std::optional<double> number = to_number(word)) numbers.push_back(*number);
  }
  if (words.size() != count + 1 || numbers.size() != count)
    throw UsageError("the filter '{}' should be written as {}", text, form);
  return numbers;
}

double within(double value, double least, double most, std::string_view what) {
  if (value < least || value > most)
    throw UsageError("{} must be from {} to {}, not {}", what, least, most, value);
  return value;
}

/// Decimal taps are scaled to whole numbers, which the division by their sum undoes.
SmoothingTaps taps_from(const std::vector<double>& numbers) {
  constexpr double scale = 1e9;
  std::array<std::int64_t, 5> taps{};
  std::ranges::transform(numbers, taps.begin(),
                         [](double tap) { return std::llround(scale * within(tap, -1e6, 1e6, "a tap")); });
  return SmoothingTaps(taps);
}

}  // namespace

FilterSpec parse_filter(std::string_view text) {
  const std::vector<std::string> words = words_of(text);
  const std::string& name = words.front();
  if (name == "gaussian") {
    const auto numbers = numbers_of(text, 1, "gaussian:FWHM_MM, such as gaussian:8");
    return PostFilter{GaussianFilter{within(numbers[0], 0, 1000, "the Gaussian's FWHM in mm")}};
  }
  if (name == "butterworth") {
    const auto numbers = numbers_of(text, 2, "butterworth:CUTOFF_PER_CM,ORDER, such as butterworth:0.5,5");
    return PostFilter{
        ButterworthFilter{within(numbers[0], 0.001, 1e5, "the Butterworth cut-off in cycles/cm"),
                          within(numbers[1], 0.5, 100, "the Butterworth order")}};
  }
  if (name == "separable")
    return taps_from(numbers_of(text, 5, "separable:A,B,C,D,E, such as separable:1,2,4,2,1"));
  if (name == "binomial5" && words.size() == 1) return SmoothingTaps::binomial();
  if (name == "sobel" && words.size() == 1) return Gradient::magnitude;
  if (name == "sobel" && words.size() == 2 && words[1] == "x") return Gradient::x;
  if (name == "sobel" && words.size() == 2 && words[1] == "y") return Gradient::y;
  throw UsageError(
      "unknown filter '{}': use gaussian:FWHM_MM or butterworth:CUTOFF_PER_CM,ORDER, or for 8-bit images "
      "binomial5, separable:A,B,C,D,E, sobel, sobel:x or sobel:y",
      text);
}

PostFilter parse_post_filter(std::string_view text) {
  const FilterSpec spec = parse_filter(text);
  if (const auto* filter = std::get_if<PostFilter>(&spec)) return *filter;
  throw UsageError(
      "the filter '{}' is for 8-bit images: use gaussian:FWHM_MM or butterworth:CUTOFF_PER_CM,ORDER", text);
}

}  // namespace photopeak
