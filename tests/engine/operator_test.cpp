// A projector as other programs use it: on their own arrays, and for as long as they hold it.

#include <algorithm>
#include <cmath>

#include "recon/projectors/dense_projector.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/collimators.hpp"
#include "tests/support/studies.hpp"
#include "tests/support/table_studies.hpp"

namespace photopeak::test {
namespace {

using Floats = std::vector<float>;

std::size_t size_of(std::array<int, 3> shape) {
  return std::size_t{1} * shape[0] * shape[1] * shape[2];
}

Floats signed_values(std::array<int, 3> shape, std::uint32_t seed) {
  Floats values = random_values(size_of(shape), seed);
  for (float& value : values) value -= 1;
  return values;
}

// The results start as NaN, so whatever is left unwritten shows.

Floats forward(DenseProjector& projector, const Floats& image, std::optional<int> subset = {}) {
  Backend& backend = projector.backend();
  Buffer<float> result = backend.upload(Floats(size_of(projector.data_shape()), NAN));
  projector.forward(subset, backend.upload(image).data(), result.data());
  return backend.download(result);
}

Floats adjoint(DenseProjector& projector, const Floats& projections, std::optional<int> subset = {}) {
  Backend& backend = projector.backend();
  Buffer<float> result = backend.upload(Floats(size_of(projector.image_shape()), NAN));
  projector.adjoint(subset, backend.upload(projections).data(), result.data());
  return backend.download(result);
}

/// <A x, y> = <x, A'y>, with a y that leans towards A x, so that the products are not lost in rounding.
void expect_adjoint(DenseProjector& projector, std::optional<int> subset = {}) {
  const Floats x = signed_values(projector.image_shape(), 1);
  const Floats projected = forward(projector, x, subset);
  Floats y = signed_values(projector.data_shape(), 2);
  std::ranges::transform(y, projected, y.begin(), std::plus());
  EXPECT_NEAR(dot(projected, y) / dot(x, adjoint(projector, y, subset)), 1, 1e-5);
}

std::vector<SystemModel> every_kind_of_model() {
  SpectModel measured = full_model(14, 5, 9);
  measured.response = MeasuredResponse{{50}, 3, 3, 4, 5, {0, 1, 2, 3, 9, 1, 1, 2, 0}};
  const TableModel tables = two_bin_model({.columns = 12, .rows = 10, .views = 9, .bins = 16, .stack = 3});
  std::vector<SystemModel> models{full_model(14, 5, 9), plain_model(14, 1, 9), measured, tables,
                                  as_matrix(tables)};
  for (const NamedModel& traced : traced_models()) models.emplace_back(traced.model);
  return models;
}

using Operator = BackendTest;

TEST_P(Operator, IsLinearAndAdjointForValuesOfEitherSign) {
  for (const SystemModel& model : every_kind_of_model()) {
    DenseProjector projector(backend(), model, {.subsets = 3});
    const Floats x = signed_values(projector.image_shape(), 1);
    Floats raised = x;
    for (float& value : raised) value += 1;
    Floats expected = project(backend(), model, raised);
    std::ranges::transform(expected, project(backend(), model, Floats(x.size(), 1)), expected.begin(),
                           std::minus());
    EXPECT_LT(relative_l2(forward(projector, x), expected), 1e-4);
    expect_adjoint(projector);

    Floats whole(expected.size());
    for (int subset = 0; subset < 3; ++subset) {
      expect_adjoint(projector, subset);
      std::ranges::transform(whole, forward(projector, x, subset), whole.begin(), std::plus());
    }
    EXPECT_LT(relative_l2(whole, forward(projector, x)), 1e-6);
  }
}

TEST_P(Operator, LeavesOutUnmeasuredBinsWhateverTheyHold) {
  const SpectModel model = full_model(14, 5, 9);
  Floats counts(9 * model.detector.pixels());
  for (std::size_t i = 0; i < counts.size(); i += 5) counts[i] = not_measured;
  DenseProjector masked(backend(), model, {.counts = counts});
  DenseProjector whole(backend(), model);
  const Floats x = signed_values(whole.image_shape(), 1);
  Floats cleared = forward(whole, x);
  Floats spoilt = cleared;
  for (std::size_t i = 0; i < counts.size(); i += 5) {
    cleared[i] = 0;
    spoilt[i] = NAN;
  }
  EXPECT_EQ(forward(masked, x), cleared);
  EXPECT_EQ(adjoint(masked, spoilt), adjoint(whole, cleared));
}

TEST_P(Operator, TakesImagesThatAreLongerShorterOrNarrowerThanItsModel) {
  const SpectModel model = full_model(14, 6, 9);
  // Their sizes, and the model's voxel at which they start.
  const std::vector<std::pair<std::array<int, 3>, std::array<int, 3>>> boxes{
      {{14, 14, 9}, {0, 0, -2}}, {{14, 14, 3}, {0, 0, 2}}, {{9, 6, 7}, {2, 5, 1}}, {{8, 14, 5}, {3, 0, -1}}};
  for (const auto& [size, first] : boxes) {
    const Grid grid{size, model.grid.spacing_mm,
                    model.grid.position_mm({1.0 * first[0], 1.0 * first[1], 1.0 * first[2]})};
    DenseProjector projector(backend(), model, {.grid = grid});
    const Floats x = random_values(grid.voxels(), 3);
    Floats modelled(model.grid.voxels());
    for (int z = 0; z < 6; ++z) {
      for (int y = 0; y < size[1]; ++y) {
        std::copy_n(&x[grid.index(0, y, std::clamp(z - first[2], 0, size[2] - 1))], size[0],
                    &modelled[model.grid.index(first[0], first[1] + y, z)]);
      }
    }
    EXPECT_LT(relative_l2(forward(projector, x), project(backend(), model, modelled)), 1e-6);
    expect_adjoint(projector);
  }
}

TEST_P(Operator, KeepsItsBackEndAliveAndNoLonger) {
  const SpectModel model = plain_model(8, 2, 4);
  std::shared_ptr<Backend> own = make_backend(GetParam());
  const std::weak_ptr<Backend> watched = own;
  auto projector = std::make_unique<DenseProjector>(*own, model);
  Buffer<float> buffer = own->zeros<float>(1);
  own.reset();
  const Floats x = random_values(model.grid.voxels(), 1);
  EXPECT_EQ(forward(*projector, x), project(backend(), model, x));
  projector.reset();
  EXPECT_FALSE(watched.expired()) << "a buffer is left";
  buffer = {};
  EXPECT_TRUE(watched.expired());
}

TEST_ON_EVERY_BACKEND(Operator);

}  // namespace
}  // namespace photopeak::test
