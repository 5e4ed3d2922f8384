#include "recon/imaging/imaging.hpp"

#include "recon/imaging/cpu/filters.hpp"

namespace photopeak::cpu {
namespace {

/// Waking another thread costs about as much as filtering this many pixels.
constexpr int least_pixels_per_band = 1 << 17;

class CpuImaging final : public Imaging {
 public:
  explicit CpuImaging(ThreadPool& pool) : workers_{pool} {}

  void smooth(SourceBytes source, const SmoothingTaps& taps, Pixels<std::uint8_t> result) override {
    workers_.for_bands(source.height, least_pixels_per_band / source.width,
                       [&](IndexRange rows) { smooth_band(source, taps, result, rows); });
  }

  void sobel(SourceBytes source, Gradient gradient, Pixels<std::int16_t> result) override {
    workers_.for_bands(source.height, least_pixels_per_band / source.width,
                       [&](IndexRange rows) { sobel_band(source, gradient, result, rows); });
  }

  void gaussian(const float* source, VolumeSize size, const GaussianTaps& taps, float* result) override {
    workers_.pool.for_each(size[2], [&](int z) { gaussian_slice(source, size, taps, result, z); });
  }

  void butterworth(const float* source, const Butterworth& filter, float* result) override {
    butterworth_volume(workers_, source, filter, result);
  }

  std::unique_ptr<Correlator> correlator(const CorrelationShape& shape, CorrelationMethod method) override {
    return make_correlator(workers_.pool, shape, method);
  }

 private:
  Workers workers_;
};

}  // namespace
}  // namespace photopeak::cpu

std::unique_ptr<photopeak::Imaging> photopeak::Imaging::on(cpu::ThreadPool& pool) {
  return std::make_unique<cpu::CpuImaging>(pool);
}
