#pragma once

#include "recon/backend/spect/batch.hpp"
#include "recon/physics/rules.hpp"

/// The stages of `spect::Kernels` in pieces for one thread, each small enough to work from its core's caches.
namespace photopeak::cpu {

/// A task takes this many neighbouring bins of one view, or a `Tile`.
inline constexpr int strip = 16;

/// Lines this short would leave most of a vector empty, so their kernels vectorise over bins instead.
inline constexpr int thin_depth = 4;

class ImagePlanes;
class LayerPlanes;
struct Tile;

/// Of the grid, whichever way a view has them.
struct Rows {
  int begin;
  int end;
};

void tabulate_strip(const spect::Batch& batch, int slot, int first_bin, const float* mu, float voxel_cm);
/// Adds the `rows` to the strip's layers, which the grid's first row clears.
void cast_strip(const spect::Batch& batch, int slot, int first_bin, Rows rows, const float* image);
void cast_thin_strip(const spect::Batch& batch, int slot, int first_bin, const ImagePlanes& image);
void blur_strip_to_detector(const spect::Batch& batch, int slot, int first_column, const BinRule& rule,
                            float* projections);
void blur_strip_to_layers(const spect::Batch& batch, int slot, int first_bin, const float* projections);
/// Only a thin stack needs its `layers` as planes.
void gather_tile(const spect::Batch& batch, const LayerPlanes& layers, const Tile& tile,
                 const VoxelRule& rule, float* image);
/// Adds the batch's views to the tile's sums.
void add_thin_views(const spect::Batch& batch, const LayerPlanes& layers, const Tile& tile, float* tile_sums);

}  // namespace photopeak::cpu
