#pragma once

#include <vector>

#include "recon/projectors/traced/batch.hpp"
#include "recon/projectors/traced/layers.hpp"

namespace photopeak::traced {

/// The part of the shadow of a line of voxels that falls on one bin.
struct Shadow {
  int x;
  int y;
  int bin;
  int ray;
  int step;      ///< Of that ray's table.
  float weight;  ///< The bin's share, times the sensitivity at this depth.
  float knot;
  Stretch rows;  ///< Where each slice falls.
};

/// All that one view sees. Its rays' tables are numbered from 0.
struct TracedView {
  std::vector<Shadow> shadows;  ///< In the order of y, and then of x.
  std::vector<Ray> rays;
  std::size_t table_values = 0;
  float most_step = 1;  ///< As in `Batch`.
};

/// Works out the geometry of a model's views. It keeps no reference to the model.
class Tracer {
 public:
  Tracer(const SpectModel& model, const Layout& image, int lanes);

  /// Any number of threads may call it at once.
  [[nodiscard]] TracedView trace(int view) const;

  [[nodiscard]] const SpectModel& geometry() const { return geometry_; }
  [[nodiscard]] const Layers& layers() const { return layers_; }
  [[nodiscard]] const Layout& image() const { return image_; }
  /// Of what the samples read: the image, or for level layers the image stretched to their rows.
  [[nodiscard]] Layout sampled_image() const;

 private:
  class ViewTracer;

  SpectModel geometry_;  ///< The model without its mu map.
  Layout image_;
  Layers layers_;
  std::vector<Beam> beams_;
  std::vector<IndexRange> held_;  ///< The x of each y that the model holds.
  /// The x and the y within which there is matter, and one more on either side.
  std::array<IndexRange, 2> matter_{};
};

}  // namespace photopeak::traced
