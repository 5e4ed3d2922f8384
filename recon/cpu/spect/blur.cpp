// The collimator's blur between the layers and the detector, with the ratio of each bin.

#include <algorithm>
#include <cstddef>

#include "recon/cpu/scratch.hpp"
#include "recon/cpu/spect/tasks.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "recon/cpu/spect/blur.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "recon/cpu/bin_rule-inl.hpp"
#include "recon/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace photopeak::cpu::HWY_NAMESPACE {

using spect::Batch;
using spect::Filter;

enum class Output : bool { set, add };

/// out[i] gets the sum over k of taps[k] in[i + k stride], for i below `length`.
template <Output output, class D>
HWY_INLINE void filter_line(D d, const float* in, std::ptrdiff_t stride, const float* taps, int count,
                            float* out, int length) {
  const int lanes = static_cast<int>(hn::Lanes(d));
  const auto start = [&](int i)
                         HWY_ATTR { return output == Output::add ? hn::Load(d, out + i) : hn::Zero(d); };
  int i = 0;
  // Four sums at a time hide the latency of a multiply-add.
  for (; i + 4 * lanes <= length; i += 4 * lanes) {
    auto sum0 = start(i);
    auto sum1 = start(i + lanes);
    auto sum2 = start(i + 2 * lanes);
    auto sum3 = start(i + 3 * lanes);
    for (int k = 0; k < count; ++k) {
      const auto tap = hn::Set(d, taps[k]);
      const float* from = in + i + k * stride;
      sum0 = hn::MulAdd(tap, hn::LoadU(d, from), sum0);
      sum1 = hn::MulAdd(tap, hn::LoadU(d, from + lanes), sum1);
      sum2 = hn::MulAdd(tap, hn::LoadU(d, from + 2 * lanes), sum2);
      sum3 = hn::MulAdd(tap, hn::LoadU(d, from + 3 * lanes), sum3);
    }
    hn::Store(sum0, d, out + i);
    hn::Store(sum1, d, out + i + lanes);
    hn::Store(sum2, d, out + i + 2 * lanes);
    hn::Store(sum3, d, out + i + 3 * lanes);
  }
  for (; i < length; i += lanes) {
    auto sum = start(i);
    for (int k = 0; k < count; ++k)
      sum = hn::MulAdd(hn::Set(d, taps[k]), hn::LoadU(d, in + i + k * stride), sum);
    hn::Store(sum, d, out + i);
  }
}

/// Lines of one view: a layer, or a plane of the projections.
template <class Value>
struct Sheet {
  Value* values;
  int lines;
  int depth;
};

/// Blurs `in` across and then along its lines, into a strip of `out` that begins at line `first`.
template <Output output, class D>
void blur_strip(D d, Sheet<const float> in, const Filter& lateral, const Filter& axial, const float* taps,
                Sheet<float> out, int first) {
  // The strip after the first pass, in lines that hold all that the second pass reads, zeros included.
  constexpr int alignment = 16;
  const int window_begin = round_down(axial.start, alignment);
  const int window = round_up(axial.start + out.depth + axial.count - 1 - window_begin, alignment);
  const int begin = std::clamp(window_begin, 0, in.depth);
  const int end = std::clamp(window_begin + window, begin, in.depth);
  const int lines = std::min(strip, out.lines - first);
  float* across = zeroed_scratch(std::size_t{1} * lines * window);

  for (int i = 0; i < lines && begin < end; ++i) {
    const int source = first + i + lateral.start;
    const int skipped = std::max(0, -source);
    const int count = std::min(lateral.count, in.lines - source) - skipped;
    if (count <= 0) continue;
    filter_line<Output::set>(d, in.values + (source + skipped) * in.depth + begin, in.depth,
                             taps + lateral.first_tap + skipped, count,
                             across + i * window + begin - window_begin, end - begin);
  }
  for (int i = 0; i < lines; ++i) {
    filter_line<output>(d, across + i * window + axial.start - window_begin, 1, taps + axial.first_tap,
                        axial.count, out.values + (first + i) * out.depth, out.depth);
  }
}

HWY_INLINE float* layer_of(const Batch& batch, int slot, int knot) {
  return batch.layers + static_cast<std::size_t>(batch.layer_line(slot, knot, 0)) * batch.depth;
}

void to_detector(const Batch& batch, int slot, int first_column, const BinRule& rule, float* projections) {
  const Layout& layout = batch.projections;
  const int view = batch.views[slot].stored;
  const std::size_t first = layout.index(view, first_column);
  const int values = std::min(strip, layout.width - first_column) * layout.pitch;
  std::fill_n(projections + first, values, 0.0F);

  const spect::Blur& blur = batch.to_detector;
  with_vectors_for(batch.depth | layout.pitch, [&](auto d) HWY_ATTR {
    for (int knot = 0; knot < batch.knots; ++knot) {
      blur_strip<Output::add>(d, {layer_of(batch, slot, knot), batch.bins, batch.depth}, blur.lateral[knot],
                              blur.axial[slot * batch.knots + knot], blur.taps,
                              {projections + layout.index(view, 0), layout.width, layout.pitch},
                              first_column);
    }
  });
  if (rule.counts == nullptr) return;
  rule.log_likelihood[layout.line(view, first_column)] = turn_into_ratios(rule, projections, first, values);
}

void to_layers(const Batch& batch, int slot, int first_bin, const float* projections) {
  const Layout& layout = batch.projections;
  const Sheet<const float> plane{projections + layout.index(batch.views[slot].stored, 0), layout.width,
                                 layout.pitch};
  const spect::Blur& blur = batch.to_layers;
  with_vectors_for(batch.depth | layout.pitch, [&](auto d) HWY_ATTR {
    for (int knot = 0; knot < batch.knots; ++knot) {
      blur_strip<Output::set>(d, plane, blur.lateral[knot], blur.axial[slot * batch.knots + knot], blur.taps,
                              {layer_of(batch, slot, knot), batch.bins, batch.depth}, first_bin);
    }
  });
}

}  // namespace photopeak::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photopeak::cpu {

HWY_EXPORT(to_detector);
HWY_EXPORT(to_layers);

void blur_strip_to_detector(const spect::Batch& batch, int slot, int first_column, const BinRule& rule,
                            float* projections) {
  HWY_DYNAMIC_DISPATCH(to_detector)(batch, slot, first_column, rule, projections);
}

void blur_strip_to_layers(const spect::Batch& batch, int slot, int first_bin, const float* projections) {
  HWY_DYNAMIC_DISPATCH(to_layers)(batch, slot, first_bin, projections);
}

}  // namespace photopeak::cpu
#endif
