#include "recon/projectors/traced/reference.hpp"

#include <cmath>

#include "recon/projectors/reference_projector.hpp"
#include "recon/projectors/traced/tracer.hpp"

namespace photopeak::traced {
namespace {

class TracedReference final : public ReferenceProjector {
 public:
  TracedReference(const SpectModel& model, const Setting& setting)
      : ReferenceProjector(setting), tracer_(model, image_, 1) {
    if (!model.mu_per_cm.empty()) mu_ = backend().packed(model.mu_per_cm, image_);
  }

 private:
  void add_forward(int view, const float* image, std::span<double> plane) const override {
    std::vector<double> layers(layer_index(layers_.knots.count(), 0, 0));
    for_each_cast(view, [&](std::size_t voxel, std::size_t cell, double weight) {
      layers[cell] += weight * image[voxel];
    });
    for_each_tap(view, [&](std::size_t cell, std::size_t pixel, double weight) {
      plane[pixel] += weight * layers[cell];
    });
  }

  void add_adjoint(int view, const float* plane, std::span<double> image) const override {
    std::vector<double> layers(layer_index(layers_.knots.count(), 0, 0));
    for_each_tap(view, [&](std::size_t cell, std::size_t pixel, double weight) {
      layers[cell] += weight * plane[pixel];
    });
    for_each_cast(view, [&](std::size_t voxel, std::size_t cell, double weight) {
      image[voxel] += weight * layers[cell];
    });
  }

  [[nodiscard]] std::size_t layer_index(int knot, int bin, int row) const {
    return (std::size_t{1} * knot * layers_.bins + bin) * layers_.rows + row;
  }

  [[nodiscard]] std::vector<double> tabulate(const TracedView& traced) const {
    std::vector<double> tables(traced.table_values);
    for (const Ray& ray : traced.rays) {
      for (int row = ray.tabulated_rows.begin; row < ray.tabulated_rows.end; ++row) {
        double before = 0;
        for (int step = 0; step < ray.steps; ++step) {
          const double per_cm = mu_.data() != nullptr ? ray.mu_at(mu_.data(), image_, step, row) : 0;
          const double own = per_cm * ray.depth_cm_per_step * ray.secant(row);
          tables[ray.table_index(step, row)] = ray.obliquity(row) * std::exp(-before - own / 2);
          before += own;
        }
      }
    }
    return tables;
  }

  /// Visits each weight from a voxel to a cell of the layers.
  void for_each_cast(int view, const auto& visit) const {
    const TracedView traced = tracer_.trace(view);
    const std::vector<double> tables = tabulate(traced);
    for (const Shadow& shadow : traced.shadows) {
      const int near = static_cast<int>(shadow.knot);
      const double far_share = shadow.knot - static_cast<float>(near);
      const Overlap overlap = Overlap::of_rows(shadow.rows.step, static_cast<float>(layers_.least_rows));
      const double height = 2 * overlap.reach - 1;
      for (int z = 0; z < image_.depth; ++z) {
        const float centre = shadow.rows.first + static_cast<float>(z) * shadow.rows.step;
        const int first = static_cast<int>(overlap.first_tap(centre));
        const int end = std::min<int>(first + overlap.taps(), shadow.rows.end_row);
        for (int row = std::max<int>(first, shadow.rows.first_row); row < end; ++row) {
          const double weight = shadow.weight * overlap.at(static_cast<float>(row) - centre) / height *
                                tables[traced.rays[shadow.ray].table_index(shadow.step, row)];
          const std::size_t voxel = image_.index(shadow.y, shadow.x, z);
          visit(voxel, layer_index(near, shadow.bin, row), weight * (1 - far_share));
          visit(voxel, layer_index(near + 1, shadow.bin, row), weight * far_share);
        }
      }
    }
  }

  /// Visits each weight from a cell of the layers to a pixel.
  void for_each_tap(int view, const auto& visit) const {
    const ViewGeometry& geometry = tracer_.geometry().views[view];
    const DepthKnots& knots = layers_.knots;
    const auto spread = [&](int knot, int offset, const Taps& axial) {
      for (int column = 0; column < projections_.width; ++column) {
        for (int lift = axial.first; lift <= axial.last(); ++lift) {
          const double weight = axial.at(lift);
          for (int row = std::max(lift, 0); row < std::min(projections_.depth, layers_.rows + lift); ++row) {
            visit(layer_index(knot, column + layers_.margin_bins - offset, row - lift),
                  projections_.index(0, column, row), weight);
          }
        }
      }
    };
    const int reach = layers_.margin_bins;
    for (int knot = 0; knot < knots.count(); ++knot) {
      for (int offset = -reach; offset <= reach; ++offset) {
        const Taps& axial =
            knots.stack ? knots.stack->kernels[knot].columns[offset + reach] : knots.knots[knot].axial;
        const double share = knots.stack ? 1 : knots.knots[knot].lateral.at(offset);
        if (share > 0) spread(knot, offset, axial.moved(layers_.first_row(geometry), share * geometry.scale));
      }
    }
  }

  Tracer tracer_;
  const Layers& layers_ = tracer_.layers();
  Buffer<float> mu_;
};

}  // namespace

std::unique_ptr<Projector> make_reference(const SpectModel& model, const Projector::Setting& setting) {
  return std::make_unique<TracedReference>(model, setting);
}

}  // namespace photopeak::traced
