#include <numeric>

#include "recon/backend/host_backend.hpp"
#include "recon/core/cancel.hpp"
#include "recon/scatter/kernels.hpp"

namespace photopeak::scatter {
namespace {

void score(const Scoring& scoring, const Collision& collision) {
  const int place = scoring.place[collision.cell];
  if (collision.weight == 0 || place < 0) return;
  for (int direction = 0; direction < directions; ++direction) {
    const int angle = scoring.angle(collision, direction);
    for (int window = 0; window < scoring.windows; ++window) {
      scoring.sums_of(place, window)[direction] +=
          scoring.whole(collision, scoring.scores_of(collision, window)[angle]);
    }
  }
}

class ReferenceKernels final : public Kernels {
 public:
  void run(const Step& step, const Layout& layout) override {
    for (int plane = 0; plane < layout.planes; ++plane)
      std::visit([&](const auto& held) { run_in_lanes<1>(held, layout, plane); }, step);
  }

  void accumulate(std::span<int> numbers) override {
    std::partial_sum(numbers.begin(), numbers.end(), numbers.begin());
  }

  void follow(const Transport& transport, const Scoring& scoring, const std::stop_token& stop) override {
    for (int cell = 0; cell < transport.cells(); ++cell) {
      throw_if_cancelled(stop);
      for (int number = 0; number < transport.births[cell] - transport.born_before(cell); ++number) {
        for (Photon photon = transport.emit(cell, number); photon.weight > 0;) {
          const Flight flight = transport.fly(photon);
          score(scoring, flight.collision);
          photon = flight.photon;
        }
      }
    }
  }
};

}  // namespace

std::unique_ptr<Kernels> make_reference_kernels() {
  return std::make_unique<ReferenceKernels>();
}

}  // namespace photopeak::scatter
