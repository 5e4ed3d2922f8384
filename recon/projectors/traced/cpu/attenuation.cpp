// The rays' tables, by a running sum from the detector's side.

#include <algorithm>
#include <array>
#include <cstddef>

#include "recon/cpu/scratch.hpp"
#include "recon/projectors/traced/cpu/tasks.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "recon/projectors/traced/cpu/attenuation.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "recon/projectors/traced/cpu/lookup-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace photopeak::cpu::HWY_NAMESPACE {

/// `Ray::mu_at` for a vector of rows. What it reads past a line's end lies in the image's border.
template <int windows>
HWY_INLINE FloatVector mu_at(const float* line, const float* next_line, float next_share,
                             const Places& slices, float last_slice) {
  const Floats d;
  const float least = std::floor(clamped(slices.least, 0.0F, last_slice));
  const FloatVector slice =
      hn::Sub(hn::Clamp(slices.all, hn::Set(d, least), hn::Set(d, last_slice)), hn::Set(d, least));
  const FloatVector below = hn::Floor(slice);
  const Lookup<windows> lookup(below);
  const auto across = [&](int from) HWY_ATTR {
    const FloatVector first = lookup(line + from);
    return hn::MulAdd(hn::Set(d, next_share), hn::Sub(lookup(next_line + from), first), first);
  };
  const FloatVector lower = across(static_cast<int>(least));
  return hn::MulAdd(hn::Sub(slice, below), hn::Sub(across(static_cast<int>(least) + 1), lower), lower);
}

void fill_table(const traced::Batch& batch, const traced::Ray& given, const float* mu) {
  const traced::Ray ray = given;  // A copy cannot alias what is written.
  const Floats d;
  const int first_row = ray.tabulated_rows.begin;
  const int rows = ray.rows();
  float* exponents = zeroed_scratch(std::size_t{3} * rows);
  float* half_steps_cm = exponents + rows;
  float* obliquities = half_steps_cm + rows;
#pragma omp simd
  for (int i = 0; i < rows; ++i) {
    half_steps_cm[i] = 0.5F * ray.depth_cm_per_step * ray.secant(first_row + i);
    obliquities[i] = ray.obliquity(first_row + i);
  }
  if (mu == nullptr) {
    for (int i = 0; i < rows; i += lanes)
      store_halves(hn::Load(d, obliquities + i), d, batch.tables + ray.table_index(0, first_row + i));
    return;
  }

  const std::ptrdiff_t pitch = batch.medium.pitch;
  const auto last_slice = static_cast<float>(batch.medium.depth - 1);
  for (int step = 0; step < ray.steps; ++step) {
    const traced::Ray::Crossing crossing = ray.crossing(step);
    const traced::Stretch slices = ray.slices_at(step);
    const float* line = mu + crossing.line * pitch;
    traced::Half* table = batch.tables + ray.table_index(step, first_row);
    // The smallest images have a border too short for several windows.
    with_windows_for(
        batch.medium.lines_per_plane * pitch > most_windows * lanes ? slices.step : 1e3F,
        [&](auto windows) HWY_ATTR {
          for (int i = 0; i < rows; i += lanes) {
            const FloatVector half_own =
                hn::Mul(hn::Load(d, half_steps_cm + i),
                        mu_at<windows>(line, line + ray.lines_per_place * pitch, crossing.next_share,
                                       Places(slices.first, slices.step, first_row + i), last_slice));
            const FloatVector at_middle = hn::Sub(hn::Load(d, exponents + i), half_own);
            hn::Store(hn::Sub(at_middle, half_own), d, exponents + i);
            store_halves(hn::Mul(hn::Exp(d, at_middle), hn::Load(d, obliquities + i)), d, table + i);
          }
        });
  }
}

}  // namespace photopeak::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photopeak::cpu {

HWY_EXPORT(fill_table);

void tabulate_ray(const traced::Batch& batch, const traced::Ray& ray, const float* mu) {
  HWY_DYNAMIC_DISPATCH(fill_table)(batch, ray, mu);
}

}  // namespace photopeak::cpu
#endif
