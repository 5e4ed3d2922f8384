
#include <cmath>
#include <optional>

#include "recon/physics/view_axes.hpp"
#include "recon/projectors/parallel/projector.hpp"
#include "recon/projectors/parallel/response_stack.hpp"
#include "recon/projectors/reference_projector.hpp"

namespace photopeak::parallel {
namespace {

/// Where one ray crosses one row of the grid.
struct Sample {
  struct Voxel {
    int x;
    int y;
    double weight;
  };

  int column = 0;  ///< It may lie beside the detector.
  double distance_mm = 0;
  std::vector<Voxel> voxels;
  std::vector<double> transmission;  ///< Of each slice.
};

/// out[i + offset] += weight in[i], wherever both exist.
template <class In>
void add_shifted(std::span<const In> in, int offset, double weight, std::span<double> out) {
  const int end = static_cast<int>(std::min(std::ssize(in), std::ssize(out) - offset));
  for (int i = std::max(0, -offset); i < end; ++i) out[i + offset] += weight * in[i];
}

class ParallelReference final : public ReferenceProjector {
 public:
  ParallelReference(SpectModel model, const Setting& setting)
      : ReferenceProjector(setting), model_(std::move(model)) {
    if (const auto* measured = std::get_if<MeasuredResponse>(&model_.response)) {
      stack_.emplace(*measured, model_.detector, 0, HUGE_VAL);
    }
  }

 private:
  void add_forward(int view, const float* image, std::span<double> plane) const override {
    for_each_sample(model_.views[view], [&](const Sample& sample, const Taps& lateral, const Taps& axial) {
      std::vector<double> line(image_.depth);
      for (const auto& [x, y, weight] : sample.voxels) {
        add_shifted<float>({image + image_.index(y, x), line.size()}, 0, weight, line);
      }
      for (int z = 0; z < image_.depth; ++z) line[z] *= sample.transmission[z];

      std::vector<double> rows(projections_.depth);
      for (int offset = axial.first; offset <= axial.last(); ++offset) {
        add_shifted<double>(line, offset, axial.at(offset), rows);
      }
      for_each_column(sample, lateral, [&](int column, double weight) {
        add_shifted<double>(rows, 0, weight, plane.subspan(projections_.index(0, column), rows.size()));
      });
    });
  }

  void add_adjoint(int view, const float* plane, std::span<double> image) const override {
    for_each_sample(model_.views[view], [&](const Sample& sample, const Taps& lateral, const Taps& axial) {
      std::vector<double> rows(projections_.depth);
      for_each_column(sample, lateral, [&](int column, double weight) {
        add_shifted<float>({plane + projections_.index(0, column), rows.size()}, 0, weight, rows);
      });
      std::vector<double> line(image_.depth);
      for (int offset = axial.first; offset <= axial.last(); ++offset) {
        add_shifted<double>(rows, -offset, axial.at(offset), line);
      }

      for (int z = 0; z < image_.depth; ++z) line[z] *= sample.transmission[z];
      for (const auto& [x, y, weight] : sample.voxels) {
        add_shifted<double>(line, 0, weight, image.subspan(image_.index(y, x), line.size()));
      }
    });
  }

  void for_each_column(const Sample& sample, const Taps& lateral, const auto& visit) const {
    const int last = std::min(sample.column + lateral.last(), projections_.width - 1);
    for (int column = std::max(sample.column + lateral.first, 0); column <= last; ++column) {
      visit(column, lateral.at(column - sample.column));
    }
  }

  /// Follows each ray away from the detector, and visits the samples that meet the cylinder with their
  /// lateral and axial responses.
  void for_each_sample(const ViewGeometry& view, const auto& visit) const {
    const int size = image_.width;
    const int first_column = static_cast<int>(std::floor(view.axis_column - size / 2.0));
    for (int column = first_column; column <= first_column + size + 1; ++column) {
      std::vector<double> attenuation(image_.depth);
      for (int step = 0; step < size; ++step) {
        Sample sample = crossing(view, column, step);
        attenuate(sample, attenuation);
        std::erase_if(sample.voxels,
                      [&](const Sample::Voxel& voxel) { return !model_.holds(voxel.x, voxel.y); });
        if (sample.voxels.empty()) continue;
        for_each_response(sample.distance_mm, [&](const Taps& lateral, const Taps& axial) {
          visit(sample, lateral, axial.moved(view.first_slice_row, view.scale));
        });
      }
    }
  }

  /// Visits the separable parts that add up to the response at a distance.
  void for_each_response(double distance_mm, const auto& visit) const {
    if (!stack_) {
      constexpr double reach_sigmas = 5;
      const auto* gaussian = std::get_if<GaussianResponse>(&model_.response);
      const double sigma_mm = gaussian != nullptr ? gaussian->sigma_mm(distance_mm) : 0;
      return visit(Taps::gaussian(sigma_mm / model_.detector.column_spacing_mm, reach_sigmas),
                   Taps::gaussian(sigma_mm / model_.detector.row_spacing_mm, reach_sigmas));
    }
    const double knot = stack_->knot_at(std::max(distance_mm, 0.0));
    for (int number = static_cast<int>(knot); number < knot + 1; ++number) {
      int column = -stack_->lateral_reach;
      for (const Taps& axial : stack_->kernels[number].columns)
        visit(Taps{column++, {1 - std::abs(knot - number)}}, axial);
    }
  }

  [[nodiscard]] Sample crossing(const ViewGeometry& view, int column, int step) const {
    const ViewAxes axes(view.angle_deg);
    const int size = image_.width;
    const double middle = (size - 1) / 2.0;
    const bool along_y = axes.steps_along_y();
    const int row = (along_y ? axes.cosine : axes.sine) > 0 ? size - 1 - step : step;

    // Solves across(x, y) = offset for the coordinate along the row.
    const double offset = column - view.axis_column;
    const double slope = along_y ? axes.across(1, 0) : axes.across(0, 1);
    const double along =
        (offset - (along_y ? axes.across(0, row - middle) : axes.across(row - middle, 0))) / slope;
    const double towards = along_y ? axes.towards(along, row - middle) : axes.towards(row - middle, along);
    Sample sample{.column = column,
                  .distance_mm = view.radius_mm - towards * model_.detector.column_spacing_mm};

    // The pixel covers 1 / |slope| voxels of the row, and a voxel's weight is the part of it that is covered.
    const double low = middle + along - 0.5 / std::abs(slope);
    const double high = middle + along + 0.5 / std::abs(slope);
    for (int place = std::max(0, static_cast<int>(low)); place < size && place - 0.5 < high; ++place) {
      const double weight = std::min(high, place + 0.5) - std::max(low, place - 0.5);
      if (weight > 1e-9) sample.voxels.push_back({along_y ? place : row, along_y ? row : place, weight});
    }
    return sample;
  }

  /// Photons start, on average, half way through their own step. The weights sum to that step's length.
  void attenuate(Sample& sample, std::vector<double>& attenuation) const {
    sample.transmission.assign(image_.depth, 1);
    if (model_.mu_per_cm.empty()) return;
    const double voxel_cm = model_.detector.column_spacing_mm / 10;
    for (int z = 0; z < image_.depth; ++z) {
      double own = 0;
      for (const auto& [x, y, weight] : sample.voxels) {
        own += weight * voxel_cm * model_.mu_per_cm[model_.grid.index(x, y, z)];
      }
      sample.transmission[z] = std::exp(-attenuation[z] - own / 2);
      attenuation[z] += own;
    }
  }

  SpectModel model_;
  std::optional<ResponseStack> stack_;
};

}  // namespace

std::unique_ptr<Projector> make_reference(const SpectModel& model, const Projector::Setting& setting) {
  return std::make_unique<ParallelReference>(model, setting);
}

}  // namespace photopeak::parallel
