// Between the image and layers whose rows are its slices. The sums stay in registers.

#include <algorithm>
#include <array>
#include <cstddef>

#include "recon/cpu/scratch.hpp"
#include "recon/projectors/traced/cpu/tasks.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "recon/projectors/traced/cpu/level.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "recon/projectors/traced/cpu/lookup-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace photopeak::cpu::HWY_NAMESPACE {

using traced::Batch;
using traced::Sample;

/// How many samples ahead the caches are asked for their lines.
constexpr int samples_ahead = 6;

/// Adds samples of one knot to its layer's line and to the next one's. The list goes on to `last`.
HWY_INLINE void cast_knot(const Batch& batch, const Sample* begin, const Sample* end, const Sample* last,
                          int layer_line, const float* image) {
  const Floats d;
  const std::ptrdiff_t pitch = batch.image.pitch;
  float* near = batch.layer(layer_line, begin->near_knot());
  float* far = batch.layer(layer_line, begin->near_knot() + 1);
  in_pieces<lanes == 16 ? 8 : 4>(d, batch.depth, [&](auto vectors, int first) HWY_ATTR {
    std::array<FloatVector, vectors> near_sums;
    std::array<FloatVector, vectors> far_sums;
    for (int v = 0; v < vectors; ++v) {
      near_sums[v] = hn::Load(d, near + first + v * lanes);
      far_sums[v] = hn::Zero(d);
    }
    for (const Sample* sample = begin; sample != end; ++sample) {
      const Sample& soon = sample[lesser<std::ptrdiff_t>(samples_ahead, last - sample)];
      prefetch<vectors>(d, image + soon.line * pitch + first);
      prefetch<vectors>(d, batch.tables + soon.table_index() + first);
      const float* line = opaque(image + sample->line * pitch + first);
      const traced::Half* table = opaque(batch.tables + sample->table_index() + first);
      const FloatVector near_weight = hn::Set(d, sample->near_weight());
      const FloatVector far_weight = hn::Set(d, sample->far_weight());
      for (int v = 0; v < vectors; ++v) {
        const FloatVector value = hn::Mul(hn::Load(d, line + v * lanes), load_halves(d, table + v * lanes));
        near_sums[v] = hn::MulAdd(near_weight, value, near_sums[v]);
        far_sums[v] = hn::MulAdd(far_weight, value, far_sums[v]);
      }
    }
    for (int v = 0; v < vectors; ++v) {
      hn::Store(near_sums[v], d, near + first + v * lanes);
      hn::Store(far_sums[v], d, far + first + v * lanes);
    }
  });
}

void cast_level_bins(const Batch& batch, int slot, IndexRange bins, const float* image) {
  const int* starts = batch.by_bin.starts + std::ptrdiff_t{1} * slot * batch.bins;
  const Sample* samples = batch.by_bin.samples;
  for (int bin = bins.begin; bin < bins.end; ++bin) {
    const int line = batch.layer_line(slot, bin);
    for (int knot = 0; knot < batch.knots; ++knot) std::fill_n(batch.layer(line, knot), batch.depth, 0.0F);
    for (const Sample *begin = samples + starts[bin], *end = begin; begin != samples + starts[bin + 1];
         begin = end) {
      end = std::find_if(begin, samples + starts[bin + 1],
                         [&](const Sample& sample) { return sample.near_knot() != begin->near_knot(); });
      cast_knot(batch, begin, end, samples + starts[bins.end] - 1, line, image);
    }
  }
}

/// Adds the samples from `begin` to `end` to a line of `sums`. The list goes on to `last`.
HWY_INLINE void gather_samples(const Batch& batch, const Sample* begin, const Sample* end, const Sample* last,
                               float* sums) {
  const Floats d;
  const std::ptrdiff_t to_far = std::ptrdiff_t{1} * batch.bins * batch.depth;
  in_pieces<8>(d, batch.depth, [&](auto vectors, int first) HWY_ATTR {
    std::array<FloatVector, vectors> totals;
    for (int v = 0; v < vectors; ++v) totals[v] = hn::Load(d, sums + first + v * lanes);
    for (const Sample* sample = begin; sample != end; ++sample) {
      const Sample& soon = sample[lesser<std::ptrdiff_t>(3 * samples_ahead, last - sample)];
      prefetch<vectors>(d, batch.tables + soon.table_index() + first);
      const float* near = opaque(batch.layer(sample->line, sample->near_knot()) + first);
      const float* far = opaque(near + to_far);
      const traced::Half* table = opaque(batch.tables + sample->table_index() + first);
      const FloatVector near_weight = hn::Set(d, sample->near_weight());
      const FloatVector far_weight = hn::Set(d, sample->far_weight());
      for (int v = 0; v < vectors; ++v) {
        const FloatVector mixed = hn::MulAdd(near_weight, hn::Load(d, near + v * lanes),
                                             hn::Mul(far_weight, hn::Load(d, far + v * lanes)));
        totals[v] = hn::MulAdd(mixed, load_halves(d, table + v * lanes), totals[v]);
      }
    }
    for (int v = 0; v < vectors; ++v) hn::Store(totals[v], d, sums + first + v * lanes);
  });
}

void gather_level_patch(const Batch& batch, const Patch& patch, const VoxelRule& rule, float* image) {
  float* sums = zeroed_scratch(batch.depth);
  const Sample* samples = batch.by_line.samples;
  for (int y = patch.y.begin; y < patch.y.end; ++y) {
    const int* starts = batch.by_line.starts + std::ptrdiff_t{1} * y * batch.image.width;
    for (int x = patch.x.begin; x < patch.x.end; ++x) {
      const std::size_t first = batch.image.index(y, x);
      rule.carried != nullptr ? std::copy_n(rule.carried + first, batch.depth, sums)
                              : std::fill_n(sums, batch.depth, 0.0F);
      if (starts[x] < starts[x + 1])
        gather_samples(batch, samples + starts[x], samples + starts[x + 1], samples + starts[patch.x.end] - 1,
                       sums);
      rule.apply(sums, image, first, batch.depth);
    }
  }
}

}  // namespace photopeak::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photopeak::cpu {

HWY_EXPORT(cast_level_bins);
HWY_EXPORT(gather_level_patch);

void cast_level(const traced::Batch& batch, int slot, IndexRange bins, const float* image) {
  HWY_DYNAMIC_DISPATCH(cast_level_bins)(batch, slot, bins, image);
}

void gather_level(const traced::Batch& batch, const Patch& patch, const VoxelRule& rule, float* image) {
  HWY_DYNAMIC_DISPATCH(gather_level_patch)(batch, patch, rule, image);
}

}  // namespace photopeak::cpu
#endif
