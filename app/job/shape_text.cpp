#include "app/job/shape_text.hpp"

#include <algorithm>
#include <cmath>

#include "recon/core/error.hpp"
#include "recon/core/words.hpp"

namespace photopeak {
namespace {

constexpr auto kind_words = std::to_array<Word<Shape::Kind>>({{"ellipsoid", Shape::Kind::ellipsoid},
                                                              {"threshold", Shape::Kind::threshold},
                                                              {"grown", Shape::Kind::grown}});

Shape parse_shape(const std::string& text, std::size_t number) {
  const auto refuse = [&](std::string_view reason) { return UsageError("--region '{}': {}", text, reason); };
  std::vector<std::string_view> words = split(text, " ");
  std::erase(words, "");
  const auto* kind =
      std::ranges::find(kind_words, words.empty() ? "" : squash(words[0]), &Word<Shape::Kind>::text);
  if (kind == kind_words.end()) throw refuse("it must start with ellipsoid, threshold or grown, and a space");

  Shape shape{.kind = kind->value};
  const std::size_t figures = shape.is_picked() ? 7 : 6;
  for (std::size_t i = 0; i < figures; ++i) {
    const std::optional<double> figure = i + 1 < words.size() ? to_number(words[i + 1]) : std::nullopt;
    if (!figure || std::abs(*figure) > 1e5)
      throw refuse(fmt::format("give X Y Z DX DY DZ in mm{}, with spaces between",
                               shape.is_picked() ? " and a percentage" : ""));
    if (i < 6) (i < 3 ? shape.centre_mm : shape.diameters_mm)[i % 3] = *figure;
    if (i == 6) shape.share = *figure / 100;
  }
  if (std::ranges::min(shape.diameters_mm) < 0.01) throw refuse("a diameter is at least 0.01 mm");
  if (shape.share <= 0 || shape.share > 1) throw refuse("the percentage is above 0 and at most 100");
  shape.name = join({words.begin() + 1 + static_cast<std::ptrdiff_t>(figures), words.end()}, " ");
  if (shape.name.empty()) shape.name = fmt::format("{} {}", kind->text, number);
  return shape;
}

}  // namespace

std::vector<Shape> parse_shapes(std::span<const std::string> texts) {
  std::vector<Shape> shapes;
  for (const std::string& text : texts) shapes.push_back(parse_shape(text, shapes.size() + 1));
  return shapes;
}

std::string to_text(const Shape& shape) {
  std::string text(word_for(shape.kind, kind_words));
  const auto add = [&](double figure) { text += fmt::format(" {}", std::round(100 * figure) / 100 + 0.0); };
  for (const Vec3& lengths_mm : {shape.centre_mm, shape.diameters_mm}) std::ranges::for_each(lengths_mm, add);
  if (shape.is_picked()) add(100 * shape.share);
  std::string name = without_controls(shape.name);
  std::ranges::replace(name, ',', ';');
  return text + " " + name;
}

}  // namespace photopeak
