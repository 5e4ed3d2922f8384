#pragma once

#include "recon/imaging/cpu/work.hpp"
#include "recon/imaging/imaging.hpp"

namespace photopeak::cpu {

void smooth_band(SourceBytes source, const SmoothingTaps& taps, Pixels<std::uint8_t> result, IndexRange rows);
void sobel_band(SourceBytes source, Gradient gradient, Pixels<std::int16_t> result, IndexRange rows);
void gaussian_slice(const float* source, VolumeSize size, const GaussianTaps& taps, float* result, int z);
void butterworth_volume(const Workers& workers, const float* source, const Butterworth& filter,
                        float* result);

std::unique_ptr<Correlator> make_correlator(ThreadPool& pool, const CorrelationShape& shape,
                                            CorrelationMethod method);

}  // namespace photopeak::cpu
