#pragma once

#include <bit>
#include <cstdint>

#include "recon/physics/host_device.hpp"

/// What the transport needs of a maths library, without calls or branches. So a CPU can follow a photon in
/// each lane of a vector, and every device follows the same ones.
namespace photopeak::scatter {

/// The finaliser of MurmurHash3. Applied to a counter, it gives random bits.
PHOTOPEAK_FORMULA std::uint32_t mixed(std::uint32_t bits) {
  bits = (bits ^ (bits >> 16U)) * 0x85ebca6bU;
  bits = (bits ^ (bits >> 13U)) * 0xc2b2ae35U;
  return bits ^ (bits >> 16U);
}

/// Two numbers between 0 and 1, and never either.
struct Uniforms {
  float first;
  float second;
};

/// Those at a place in the sequence that `key` starts. The stride is 2^32 over the golden ratio.
PHOTOPEAK_FORMULA Uniforms uniforms(std::uint32_t key, std::uint32_t place) {
  const std::uint32_t bits = mixed(key + place * 0x9e3779b9U);
  return {(static_cast<float>(static_cast<int>(bits >> 16U)) + 0.5F) * 0x1p-16F,
          (static_cast<float>(static_cast<int>(bits & 0xffffU)) + 0.5F) * 0x1p-16F};
}

/// The natural logarithm, to 1e-5: the exponent's, and 2 artanh((m - 1) / (m + 1)) for the mantissa m.
PHOTOPEAK_FORMULA float quick_log(float value) {
  const int bits = std::bit_cast<int>(value);
  const float mantissa = std::bit_cast<float>((bits & 0x7fffff) | 0x3f800000);
  const float t = (mantissa - 1) / (mantissa + 1);
  const float t2 = t * t;
  return 0.693147181F * static_cast<float>((bits >> 23) - 127) +
         t * (2 + t2 * (2 / 3.0F + t2 * (2 / 5.0F + t2 * (2 / 7.0F))));
}

/// exp(-x) for x from 0, as one over the series of exp(x). It is within 0.2% up to 0.5.
PHOTOPEAK_FORMULA float quick_decay(float x) {
  return 1 / (1 + x * (1 + x * (0.5F + x * (1 / 6.0F))));
}

struct OnCircle {
  float cosine;
  float sine;
};

/// The point that is `share` of the way round, from the series for half of its angle.
PHOTOPEAK_FORMULA OnCircle around_circle(float share) {
  const float half = 3.14159265F * (share - 0.5F);
  const float h2 = half * half;
  const float sine =
      half * (1 - h2 * (1 / 6.0F - h2 * (1 / 120.0F - h2 * (1 / 5040.0F - h2 * (1 / 362880.0F)))));
  const float cosine = 1 - h2 * (0.5F - h2 * (1 / 24.0F - h2 * (1 / 720.0F - h2 * (1 / 40320.0F))));
  return {1 - 2 * sine * sine, 2 * sine * cosine};
}

}  // namespace photopeak::scatter
