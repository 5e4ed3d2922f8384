#pragma once

#include <array>

#include "recon/core/image.hpp"

namespace photopeak::render {

/// The voxels from `first` up to, but not including, `end`.
struct VoxelBox {
  std::array<int, 3> first{};
  std::array<int, 3> end{};
};

/// A box, with a margin, round nearly all of the first frame's activity and of the underlay's tissue, so that
/// a picture is not mostly air. An underlay on another grid does not count.
VoxelBox frame_content(const Image& image, const Image* underlay = nullptr);

/// That part of the first frame, in its place in the patient.
Image cropped(const Image& image, const VoxelBox& box);

Image mean_of_frames(const Image& image);

}  // namespace photopeak::render
