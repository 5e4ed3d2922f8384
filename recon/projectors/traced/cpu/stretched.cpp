// Between the image and layers whose rows are not its slices.

#include <algorithm>
#include <array>
#include <cstddef>

#include "recon/cpu/scratch.hpp"
#include "recon/projectors/traced/cpu/tasks.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "recon/projectors/traced/cpu/stretched.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "recon/projectors/traced/cpu/lookup-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace photopeak::cpu::HWY_NAMESPACE {

using traced::Batch;
using traced::Overlap;
using traced::Sample;
using traced::Stretch;

constexpr int samples_ahead = 6;

/// Two lines with so many zeros around them that a stretch needs no bounds. One is filled while the other is
/// read, since unaligned loads cannot be served from stores that are under way.
class PaddedLines {
 public:
  /// It takes the thread's scratch memory, with room for `spare` values besides.
  PaddedLines(float most_step, int length, int spare = 0)
      : padding_(round_up(static_cast<int>((lanes + 4) * most_step) + (most_windows + 1) * lanes, 16)),
        stride_(round_up(length, 16) + padding_),
        memory_(zeroed_scratch(padding_ + 2 * stride_ + spare)) {}

  [[nodiscard]] float* line(int turn) const { return memory_ + padding_ + turn % 2 * stride_; }
  [[nodiscard]] float* spare() const { return memory_ + padding_ + 2 * stride_; }

 private:
  int padding_;
  std::ptrdiff_t stride_;
  float* memory_;
};

HWY_INLINE IndexRange in_whole_vectors(int begin, int end) {
  return {begin & -lanes, end};
}

/// Stretches `source`, and gives `emit` each vector of the `targets` with its first index.
template <class Emit>
HWY_INLINE void resample(const float* source, const Stretch stretch, const Overlap overlap,
                         IndexRange targets, const Emit& emit) {
  const Floats d;
  const int taps = overlap.taps();
  const FloatVector reach = hn::Set(d, overlap.reach);
  const FloatVector most = hn::Set(d, overlap.most);
  const FloatVector one = hn::Set(d, 1);
  with_windows_for(stretch.step, [&](auto windows) HWY_ATTR {
    for (int target = targets.begin; target < targets.end; target += lanes) {
      // With f the fraction by which the interval's lower end passes a whole number, tap k lies k + 1 - f
      // above that end, and the overlap is the lesser of the distances to the two ends.
      const Places ends(stretch.first - overlap.reach, stretch.step, target);
      const float least = std::floor(ends.least);
      const FloatVector end = hn::Max(hn::Sub(ends.all, hn::Set(d, least)), hn::Zero(d));
      const FloatVector below = hn::Floor(end);
      const Lookup<windows> lookup(below);
      const float* values = source + static_cast<int>(least) + 1;
      FloatVector rising = hn::Add(hn::Sub(below, end), one);
      FloatVector sum = hn::Zero(d);
      for (int k = 0; k < taps; ++k, rising = hn::Add(rising, one)) {
        const FloatVector falling = hn::Max(hn::Sub(hn::Add(reach, reach), rising), hn::Zero(d));
        sum = hn::MulAdd(hn::Min(hn::Min(rising, most), falling), lookup(values + k), sum);
      }
      emit(target, sum);
    }
  });
}

template <class Value>
HWY_INLINE void prefetch_run(const Value* values, int begin, int end) {
  for (int i = begin; i < end; i += 64 / sizeof(Value)) hwy::Prefetch(values + i);
}

HWY_INLINE void copy_line(const float* from, int length, float* to) {
  if (length % lanes != 0) return static_cast<void>(std::copy_n(from, length, to));
  for (int i = 0; i < length; i += lanes) hn::Store(hn::Load(Floats(), opaque(from + i)), Floats(), to + i);
}

void cast_stretched_bins(const Batch& batch, int slot, IndexRange bins, const float* image) {
  const Floats d;
  const int pitch = batch.image.pitch;
  const int* starts = batch.by_bin.starts + std::ptrdiff_t{1} * slot * batch.bins;
  const Sample* samples = batch.by_bin.samples;
  const Stretch* stretches = batch.by_bin.stretches;
  const int last = starts[bins.end] - 1;
  const auto line_of = [&](int i) {
    return image + std::ptrdiff_t{1} * samples[lesser(i, last)].line * pitch;
  };
  const PaddedLines padded(batch.most_step, pitch);
  if (starts[bins.begin] <= last)
    copy_line(line_of(starts[bins.begin]), pitch, padded.line(starts[bins.begin]));

  for (int bin = bins.begin; bin < bins.end; ++bin) {
    const int line = batch.layer_line(slot, bin);
    for (int knot = 0; knot < batch.knots; ++knot) std::fill_n(batch.layer(line, knot), batch.depth, 0.0F);
    for (int i = starts[bin]; i < starts[bin + 1]; ++i) {
      const int soon = lesser(i + samples_ahead, last);
      prefetch_run(line_of(soon), 0, pitch);
      prefetch_run(batch.tables + samples[soon].table_index(), stretches[soon].first_row,
                   stretches[soon].end_row);
      copy_line(line_of(i + 1), pitch, padded.line(i + 1));

      const Sample sample = samples[i];
      const Stretch stretch = stretches[i];
      const traced::Half* table = batch.tables + sample.table_index();
      float* near = batch.layer(line, sample.near_knot());
      float* far = batch.layer(line, sample.near_knot() + 1);
      const FloatVector near_weight = hn::Set(d, sample.near_weight());
      const FloatVector far_weight = hn::Set(d, sample.far_weight());
      resample(padded.line(i), stretch, Overlap::of_slices(stretch.step, batch.least_rows),
               in_whole_vectors(stretch.first_row, stretch.end_row),
               [&](int row, FloatVector stretched) HWY_ATTR {
                 const FloatVector value = hn::Mul(stretched, load_halves(d, table + row));
                 hn::Store(hn::MulAdd(near_weight, value, hn::Load(d, near + row)), d, near + row);
                 hn::Store(hn::MulAdd(far_weight, value, hn::Load(d, far + row)), d, far + row);
               });
    }
  }
}

/// Adds up the weighted rows of the samples from `next` on that belong to one shadow, and so can share a
/// stretch. Returns that stretch, with the rows of them all.
HWY_INLINE Stretch add_shadow(const Batch& batch, int& next, int end, int last, float* rows) {
  const Floats d;
  const Sample* samples = batch.by_line.samples;
  const Stretch* stretches = batch.by_line.stretches;
  Stretch shared = stretches[next];
  // Samples of two views may have the same stretch, and must not be joined only when a batch holds both.
  const int first_line = samples[next].line - next;
  for (; next < end && samples[next].line - next == first_line && stretches[next].first == shared.first &&
         stretches[next].step == shared.step;
       ++next) {
    const int soon = lesser(next + 2 * samples_ahead, last);
    prefetch_run(batch.tables + samples[soon].table_index(), stretches[soon].first_row,
                 stretches[soon].end_row);
    const Sample sample = samples[next];
    const Stretch own = stretches[next];
    shared.first_row = lesser(shared.first_row, own.first_row);
    shared.end_row = greater(shared.end_row, own.end_row);
    const traced::Half* table = batch.tables + sample.table_index();
    const float* near = batch.layer(sample.line, sample.near_knot());
    const float* far = batch.layer(sample.line, sample.near_knot() + 1);
    const FloatVector near_weight = hn::Set(d, sample.near_weight());
    const FloatVector far_weight = hn::Set(d, sample.far_weight());
    for (int row = own.first_row & -lanes; row < own.end_row; row += lanes) {
      const FloatVector mixed =
          hn::MulAdd(near_weight, hn::Load(d, near + row), hn::Mul(far_weight, hn::Load(d, far + row)));
      hn::Store(hn::MulAdd(mixed, load_halves(d, table + row), hn::Load(d, rows + row)), d, rows + row);
    }
  }
  return shared;
}

/// Adds a shadow's `rows` to the slices that fall on them, and clears them.
HWY_INLINE void stretch_to_slices(const Batch& batch, const Stretch stretch, float* rows, float* sums) {
  const Floats d;
  const Overlap overlap = Overlap::of_rows(stretch.step, batch.least_rows);
  const float one_end = (stretch.first_row - overlap.reach - stretch.first) / stretch.step;
  const float other_end = (stretch.end_row - 1 + overlap.reach - stretch.first) / stretch.step;
  const auto slice_above = [&](float place) {
    return static_cast<int>(clamped(place + 1, 0.0F, static_cast<float>(batch.image.depth)));
  };
  const int begin = slice_above(lesser(one_end, other_end));
  const int end = slice_above(greater(one_end, other_end));
  if (begin < end) {
    resample(rows, stretch, overlap, in_whole_vectors(begin, end), [&](int z, FloatVector value) HWY_ATTR {
      hn::Store(hn::Add(value, hn::Load(d, sums + z)), d, sums + z);
    });
  }
  for (int row = stretch.first_row & -lanes; row < stretch.end_row; row += lanes)
    hn::Store(hn::Zero(d), d, opaque(rows + row));
}

void gather_stretched_patch(const Batch& batch, const Patch& patch, const VoxelRule& rule, float* image) {
  const int slices = batch.image.depth;
  const PaddedLines padded(batch.most_step, batch.depth, round_up(slices, lanes));
  float* sums = padded.spare();
  for (int y = patch.y.begin; y < patch.y.end; ++y) {
    const int* starts = batch.by_line.starts + std::ptrdiff_t{1} * y * batch.image.width;
    const int last = starts[patch.x.end] - 1;
    for (int x = patch.x.begin; x < patch.x.end; ++x) {
      const std::size_t first = batch.image.index(y, x);
      std::fill_n(sums, round_up(slices, lanes), 0.0F);
      if (rule.carried != nullptr) std::copy_n(rule.carried + first, slices, sums);
      int next = starts[x];
      const int end = starts[x + 1];
      bool waiting = false;
      Stretch waits{};
      for (int turn = 0; waiting || next < end; ++turn) {
        const bool more = next < end;
        const Stretch added = more ? add_shadow(batch, next, end, last, padded.line(turn + 1)) : Stretch{};
        if (waiting) stretch_to_slices(batch, waits, padded.line(turn), sums);
        waiting = more;
        waits = added;
      }
      rule.apply(sums, image, first, slices);
    }
  }
}

void reslice_lines(const traced::Reslicing& reslicing, int y, const float* from, const VoxelRule& rule,
                   float* to) {
  const Floats d;
  const int slices = reslicing.to.depth;
  const int pitch = reslicing.from.pitch;
  const PaddedLines padded(reslicing.stretch.step + 2 * reslicing.overlap.reach, pitch,
                           round_up(slices, lanes));
  float* sums = padded.spare();
  copy_line(from + reslicing.from.index(y, 0), pitch, padded.line(0));
  for (int x = 0; x < reslicing.to.width; ++x) {
    copy_line(from + reslicing.from.index(y, x + 1), pitch, padded.line(x + 1));
    resample(padded.line(x), reslicing.stretch, reslicing.overlap, {0, slices},
             [&](int z, FloatVector value)
                 HWY_ATTR { hn::Store(hn::Mul(hn::Set(d, reslicing.weight), value), d, sums + z); });
    const std::size_t first = reslicing.to.index(y, x);
    for (int z = 0; z < slices && rule.carried != nullptr; ++z) sums[z] += rule.carried[first + z];
    rule.apply(sums, to, first, slices);
  }
}

}  // namespace photopeak::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photopeak::cpu {

HWY_EXPORT(cast_stretched_bins);
HWY_EXPORT(gather_stretched_patch);
HWY_EXPORT(reslice_lines);

void reslice_plane(const traced::Reslicing& reslicing, int y, const float* from, const VoxelRule& rule,
                   float* to) {
  HWY_DYNAMIC_DISPATCH(reslice_lines)(reslicing, y, from, rule, to);
}

void cast_stretched(const traced::Batch& batch, int slot, IndexRange bins, const float* image) {
  HWY_DYNAMIC_DISPATCH(cast_stretched_bins)(batch, slot, bins, image);
}

void gather_stretched(const traced::Batch& batch, const Patch& patch, const VoxelRule& rule, float* image) {
  HWY_DYNAMIC_DISPATCH(gather_stretched_patch)(batch, patch, rule, image);
}

}  // namespace photopeak::cpu
#endif
