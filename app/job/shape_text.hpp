#pragma once

#include <span>
#include <string>
#include <vector>

#include "recon/algorithms/regions/shape.hpp"

/// Shapes as `--region` takes them, such as "grown 40 -12 85 120 120 120 42 Left kidney".
namespace photopeak {

/// Throws a `UsageError`. One that has no name is called after its kind and its place in the list.
std::vector<Shape> parse_shapes(std::span<const std::string> texts);

/// Lengths are kept to 0.01 mm. A comma in the name would part two regions, so it becomes a semicolon.
std::string to_text(const Shape& shape);

}  // namespace photopeak
