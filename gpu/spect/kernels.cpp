#include "gpu/spect/kernels.hpp"

#include <map>

#include "gpu/fft.hpp"
#include "gpu/spect/stages.hpp"

namespace photopeak::gpu {
namespace {

using spect::Batch;

class SpectKernels final : public spect::Kernels {
 public:
  explicit SpectKernels(const Stream& stream) : stream_(stream) {}

  [[nodiscard]] int tap_granule() const override { return 4; }

  void tabulate(const Batch& batch, const float* mu, float voxel_cm) override {
    gpu::tabulate(stream_, batch, mu, voxel_cm);
  }
  void cast_rays(const Batch& batch, const float* image) override {
    (bare(batch) ? cast_bare_rays : gpu::cast_rays)(stream_, batch, image);
  }
  void blur_to_detector(const Batch& batch, const BinRule& rule, float* projections) override {
    gpu::blur_to_detector(stream_, batch, rule, projections);
  }
  void blur_to_layers(const Batch& batch, const float* projections) override {
    gpu::blur_to_layers(stream_, batch, projections);
  }
  void gather(const Batch& batch, const VoxelRule& rule, float* image) override {
    (bare(batch) ? gather_bare : gpu::gather)(stream_, batch, rule, image);
  }
  void to_spectra(const spect::Sheets& sheets, float* values, float* spectra) override {
    fft(FftKind::from_real, sheets)(values, spectra);
  }
  void from_spectra(const spect::Sheets& sheets, float* spectra, float* values) override {
    fft(FftKind::to_real, sheets)(spectra, values);
  }

 private:
  static bool bare(const Batch& batch) { return batch.plain() && batch.depth == 4; }

  const Fft<float>& fft(FftKind kind, const spect::Sheets& sheets) {
    return ffts_
        .try_emplace({kind, sheets.count}, stream_, kind, std::vector{sheets.lines, sheets.depth},
                     sheets.count)
        .first->second;
  }

  const Stream& stream_;
  std::map<std::pair<FftKind, int>, Fft<float>> ffts_;
};

}  // namespace

std::unique_ptr<spect::Kernels> make_spect_kernels(const Stream& stream) {
  return std::make_unique<SpectKernels>(stream);
}

}  // namespace photopeak::gpu
