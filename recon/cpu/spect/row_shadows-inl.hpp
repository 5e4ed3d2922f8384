// Highway compiles this header once for each instruction set, hence the guard that toggles.
#if defined(PHOTOPEAK_CPU_SPECT_ROW_SHADOWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PHOTOPEAK_CPU_SPECT_ROW_SHADOWS_INL
#undef PHOTOPEAK_CPU_SPECT_ROW_SHADOWS_INL
#else
#define PHOTOPEAK_CPU_SPECT_ROW_SHADOWS_INL
#endif

#include "recon/cpu/spect/strips-inl.hpp"
#include "recon/cpu/spect/tile.hpp"

HWY_BEFORE_NAMESPACE();
namespace photopeak::cpu::HWY_NAMESPACE {

/// Where the voxels of a tile's row fall, among the strip of samples from `first_bin` on.
struct RowShadows {
  Strip<int> lower_sample;
  Strip<float> lower_weight;
  int first_bin;

  HWY_INLINE void find(const RayGeometry& rays, int step, int first_place) {
    const int lowest = first_bin =
        rays.shadow({step, lesser(first_place, first_place + rays.direction() * (Tile::side - 1))}).bin;
#pragma omp simd
    for (int i = 0; i < strip; ++i) set(i, rays, step, first_place + rays.direction() * i, lowest);
  }

 private:
  HWY_INLINE void set(int i, const RayGeometry& rays, int step, int place, int lowest) {
    const RayGeometry::Shadow shadow = rays.shadow({step, place});
    lower_sample[i] = shadow.bin - lowest;
    lower_weight[i] = shadow.lower_weight;
  }
};

}  // namespace photopeak::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
