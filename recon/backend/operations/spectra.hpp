#pragma once

#include <array>
#include <cstddef>

#include "recon/backend/layout.hpp"

/// Operations for convolving stacks of 2-D planes by FFT. Each plane of their layout is a plane of the
/// result.
namespace photopeak::op {

/// Crops each plane, or pads it with zeros.
struct Reframe {
  float* out;
  const float* in;
  int in_lines;
  int in_depth;
  float least;  ///< 0 clears what the transforms' rounding made negative.

  template <int lanes>
  PHOTOPEAK_FORMULA void run(const Layout& layout, int plane, int line, int z) const {
    std::array<float, lanes> values{};
    const std::size_t first = (static_cast<std::size_t>(plane) * in_lines + line) * in_depth + z;
    const int inside = line < in_lines ? lesser(lanes, in_depth - z) : 0;
    for (int i = 0; i < inside; ++i) values[i] = greater(in[first + i], least);
    for (int i = 0; i < lanes; ++i) out[layout.index(plane, line, z) + i] = values[i];
  }
};

struct alignas(8) Complex {
  float real;
  float imaginary;
};

/// out[view] <- the sum over k of kernels[k] in[view][k]. A spectrum is one line of the layout.
struct SumProducts {
  Complex* out;
  const Complex* in;
  const Complex* kernels;
  int knots;

  template <int lanes>
  PHOTOPEAK_FORMULA void run(const Layout& layout, int view, int /*line*/, int term) const {
    std::array<Complex, lanes> sums{};
    for (int knot = 0; knot < knots; ++knot) {
      const Complex* a = kernels + layout.index(knot, 0, term);
      const Complex* b = in + layout.index(view * knots + knot, 0, term);
      for (int i = 0; i < lanes; ++i) {
        sums[i].real += a[i].real * b[i].real - a[i].imaginary * b[i].imaginary;
        sums[i].imaginary += a[i].real * b[i].imaginary + a[i].imaginary * b[i].real;
      }
    }
    for (int i = 0; i < lanes; ++i) out[layout.index(view, 0, term) + i] = sums[i];
  }
};

/// The adjoint of `SumProducts`: out[view][k] <- conj(kernels[k]) in[view].
struct ConjugateProducts {
  Complex* out;
  const Complex* in;
  const Complex* kernels;
  int knots;

  template <int lanes>
  PHOTOPEAK_FORMULA void run(const Layout& layout, int plane, int /*line*/, int term) const {
    const Complex* __restrict a = kernels + layout.index(plane % knots, 0, term);
    const Complex* __restrict b = in + layout.index(plane / knots, 0, term);
    Complex* __restrict products = out + layout.index(plane, 0, term);
    for (int i = 0; i < lanes; ++i) {
      products[i] = {a[i].real * b[i].real + a[i].imaginary * b[i].imaginary,
                     a[i].real * b[i].imaginary - a[i].imaginary * b[i].real};
    }
  }
};

}  // namespace photopeak::op
