#pragma once

#include "gpu/runtime.hpp"
#include "recon/backend/spect/batch.hpp"
#include "recon/physics/rules.hpp"

/// The launchers of the stages of `spect::Kernels`.
namespace photopeak::gpu {

void tabulate(const Stream& stream, const spect::Batch& batch, const float* mu, float voxel_cm);
void cast_rays(const Stream& stream, const spect::Batch& batch, const float* image);
void blur_to_detector(const Stream& stream, const spect::Batch& batch, const BinRule& rule,
                      float* projections);
void blur_to_layers(const Stream& stream, const spect::Batch& batch, const float* projections);
void gather(const Stream& stream, const spect::Batch& batch, const VoxelRule& rule, float* image);

/// For a *bare* batch, which is `plain` and one quad deep.
void cast_bare_rays(const Stream& stream, const spect::Batch& batch, const float* image);
void gather_bare(const Stream& stream, const spect::Batch& batch, const VoxelRule& rule, float* image);

}  // namespace photopeak::gpu
