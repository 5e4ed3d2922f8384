#pragma once

#include "recon/physics/rules.hpp"
#include "recon/projectors/traced/batch.hpp"

/// The stages of `traced::Kernels` in pieces for one thread.
namespace photopeak::cpu {

/// Lines of the image that lie close together, and so fall on much the same lines of the layers.
struct Patch {
  IndexRange x;
  IndexRange y;
};

void tabulate_ray(const traced::Batch& batch, const traced::Ray& ray, const float* mu);

void cast_level(const traced::Batch& batch, int slot, IndexRange bins, const float* image);
void gather_level(const traced::Batch& batch, const Patch& patch, const VoxelRule& rule, float* image);

void cast_stretched(const traced::Batch& batch, int slot, IndexRange bins, const float* image);
void gather_stretched(const traced::Batch& batch, const Patch& patch, const VoxelRule& rule, float* image);

void reslice_plane(const traced::Reslicing& reslicing, int y, const float* from, const VoxelRule& rule,
                   float* to);

}  // namespace photopeak::cpu
