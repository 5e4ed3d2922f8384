#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "recon/backend/queues.hpp"
#include "recon/imaging/correlation.hpp"
#include "recon/imaging/post_filter.hpp"
#include "recon/imaging/smoothing.hpp"

namespace photopeak {

class Backend;

/// Rows of pixels in a back end's memory, with any alignment.
template <class T>
struct Pixels {
  T* first = nullptr;
  int width = 0;
  int height = 0;
  std::ptrdiff_t pitch = 0;  ///< Pixels from one row to the next.

  [[nodiscard]] PHOTOPEAK_FORMULA T* row(int y) const { return first + y * pitch; }
};

using SourceBytes = Pixels<const std::uint8_t>;

/// All methods give the same map to 1e-4; `automatic` takes the quickest.
enum class CorrelationMethod { automatic, direct, fft };

/// Normalised cross-correlation for one shape, with its plans and working memory.
class Correlator {
 public:
  virtual ~Correlator() = default;

  /// Pixels must be finite. Those of 8 and 16 bits are exact as floats.
  virtual void run(const float* images, const float* patterns, float* maps) = 0;
};

using GaussianTaps = std::array<std::vector<float>, 3>;  ///< For x, y and z; an odd number of each.

/// The image kernels of a back end. Pointers are to its memory, results never overlap their sources, and work
/// is queued in order with the back end's other work. For images on the host, see filters.hpp and
/// correlate.hpp.
class Imaging {
 public:
  /// See `kernels_for`.
  static std::unique_ptr<Imaging> on(cpu::ThreadPool& pool);
  static std::unique_ptr<Imaging> on(const gpu::Stream& stream);
  /// Each kernel as its definition reads, sharing no shortcut with the other back ends.
  static std::unique_ptr<Imaging> reference();
  virtual ~Imaging() = default;

  /// These two replicate the edges, and agree bit for bit on all back ends.
  virtual void smooth(SourceBytes source, const SmoothingTaps& taps, Pixels<std::uint8_t> result) = 0;
  virtual void sobel(SourceBytes source, Gradient gradient, Pixels<std::int16_t> result) = 0;

  virtual void gaussian(const float* source, VolumeSize size, const GaussianTaps& taps, float* result) = 0;
  virtual void butterworth(const float* source, const Butterworth& filter, float* result) = 0;

  virtual std::unique_ptr<Correlator> correlator(const CorrelationShape& shape, CorrelationMethod method) = 0;
};

/// The back end must outlive the result, and any correlator made with it.
std::unique_ptr<Imaging> make_imaging(Backend& backend);

}  // namespace photopeak
