#include "recon/algorithms/noise/bootstrap.hpp"

#include <optional>

#include "recon/algorithms/noise/stand_in.hpp"
#include "recon/algorithms/view_blur.hpp"

namespace photopeak {
namespace {

op::BinRandom for_bins(const Random& random, const Layout& layout) {
  return {random, layout.depth, layout.pitch};
}

/// Draws a photopeak's scatter windows again, and moves its scatter estimate by as much as they moved.
class ScatterDraws {
 public:
  ScatterDraws(Backend& backend, const DeviceMeasurement& peak, const ScatterWindows& scatter)
      : backend_(backend),
        layout_(peak.layout),
        scatter_(scatter),
        blur_(backend, layout_, scatter.column_taps, scatter.row_taps),
        live_weight_(backend.zeros<float>(layout_.size())),
        half_blurred_(backend.zeros<float>(layout_.size())),
        exact_part_(backend.zeros<float>(layout_.size())) {
    backend.run(op::Mark{.out = live_weight_.data(), .in = peak.counts.data(), .threshold = not_measured},
                layout_);
    for (const ScatterWindows::Window& window : scatter.windows) {
      // Dividing by the mask clears the dead bins.
      float* counts = windows_.emplace_back(backend.packed(window.counts, layout_)).data();
      backend.run(op::Divide{.out = counts, .u = counts, .v = live_weight_.data()}, layout_);
      backend.run(op::Combine{exact_part_.data(), counts, window.weight, exact_part_.data()}, layout_);
    }
    blur_(live_weight_, half_blurred_);
    smooth(exact_part_);
    backend.run(op::Combine{exact_part_.data(), exact_part_.data(), -1, peak.additive.data()}, layout_);
  }

  void draw(const Random& random, Buffer<float>& additive) {
    for (std::size_t i = 0; i < windows_.size(); ++i) {
      backend_.run(op::Redraw{additive.data(), windows_[i].data(), for_bins(random.branch(i), layout_),
                              scatter_.windows[i].weight, i > 0 ? additive.data() : nullptr},
                   layout_);
    }
    smooth(additive);
    float* sum = additive.data();
    backend_.run(op::Combine{.out = sum, .u = sum, .v = exact_part_.data()}, layout_);
    backend_.run(op::Combine{half_blurred_.data(), sum, 0}, layout_);
    backend_.run(op::Larger{sum, sum, half_blurred_.data()}, layout_);
  }

 private:
  void smooth(Buffer<float>& views) {
    blur_(views, half_blurred_);
    backend_.run(op::Divide{.out = views.data(), .u = views.data(), .v = live_weight_.data()}, layout_);
  }

  Backend& backend_;
  Layout layout_;
  const ScatterWindows& scatter_;
  ViewBlur blur_;
  Buffer<float> live_weight_;  ///< The blurred mask of the measured bins.
  Buffer<float> half_blurred_;
  Buffer<float> exact_part_;
  std::vector<Buffer<float>> windows_;
};

}  // namespace

Image bootstrap(Backend& backend, DeviceData& data, const Grid& grid, const Layout& layout,
                const BootstrapSettings& settings, const std::function<const Buffer<float>&()>& reconstruct) {
  const StandIn stand_in(backend, data);
  std::vector<std::optional<ScatterDraws>> scatter(data.size());
  for (std::size_t i = 0; i < settings.scatter.size(); ++i) {
    if (!settings.scatter[i].windows.empty()) scatter[i].emplace(backend, data[i], settings.scatter[i]);
  }
  Buffer<float> mean = backend.zeros<float>(layout.size());
  Buffer<float> deviation = backend.zeros<float>(layout.size());
  for (int replicate = 1; replicate <= settings.replicates; ++replicate) {
    for (std::size_t i = 0; i < data.size(); ++i) {
      const Random random = Random(settings.seed).branch(replicate).branch(i);
      backend.run(op::Redraw{data[i].counts.data(), stand_in.real()[i].counts.data(),
                             for_bins(random.branch(0), data[i].layout)},
                  data[i].layout);
      if (scatter[i]) scatter[i]->draw(random.branch(1), data[i].additive);
    }
    backend.run(op::Tally{mean.data(), deviation.data(), reconstruct().data(), replicate}, layout);
  }
  return {grid, backend.unpacked(deviation, layout)};
}

}  // namespace photopeak
