#pragma once

#include <cstdint>
#include <memory>
#include <stop_token>
#include <vector>

#include "recon/backend/backend.hpp"
#include "recon/scatter/interactions.hpp"
#include "recon/scatter/kernels.hpp"

namespace photopeak::scatter {

/// How many photons to follow, and which.
struct Sample {
  int photons = 0;
  std::uint32_t seed = 0;
};

/// The Monte Carlo on a device: from an image of decays to the counts that each cell scatters towards each
/// direction, in each window.
class PhotonRun {
 public:
  /// `kernels` must outlive it. The activity of `measured_slices` goes on past both of their ends.
  PhotonRun(Backend& backend, Kernels& kernels, const Grid& cells, const Body& body,
            const Interactions& interactions, IndexRange measured_slices);

  void follow(const Buffer<float>& decays, Sample sample, const std::stop_token& stop);
  /// One window's result, as `SumRays` takes it. Each window must be collected once after `follow`.
  const Buffer<float>& collect(int window);

 private:
  /// Uploads a table, and keeps it.
  template <class T>
  const T* keep(const std::vector<T>& table) {
    const auto buffer = std::make_shared<Buffer<T>>(backend_.upload(table));
    tables_.push_back(buffer);
    return buffer->data();
  }

  Backend& backend_;
  Kernels& kernels_;
  std::vector<std::shared_ptr<void>> tables_;
  std::vector<double> counts_per_decay_;
  Layout body_layout_;
  Layout source_layout_;
  Buffer<float> activity_;
  Buffer<int> births_;
  Buffer<int> sums_;
  Buffer<float> source_;
  ExtendActivity extend_;
  Transport transport_;
  Scoring scoring_;
  double decays_per_sum_ = 0;
};

}  // namespace photopeak::scatter
