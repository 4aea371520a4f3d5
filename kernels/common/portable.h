// What code shared by the host and the device needs in place of the standard library.
#pragma once

#include <cmath>
#include <cstdint>

#ifdef __CUDACC__
#define WW_HOST_DEVICE __host__ __device__
#else
#define WW_HOST_DEVICE
#endif

namespace warpwalk {

using std::uint32_t;
using std::uint64_t;

/// Fills the unused places of a walk that met a dead end.
inline constexpr uint32_t kNoNode = 0xFFFFFFFF;

template <class T>
WW_HOST_DEVICE constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
WW_HOST_DEVICE constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

template <class T, class Divisor>
WW_HOST_DEVICE constexpr T divide_up(T value, Divisor divisor) {
  return (value + static_cast<T>(divisor) - 1) / static_cast<T>(divisor);
}

template <class T, class Multiple>
WW_HOST_DEVICE constexpr T round_up(T value, Multiple multiple) {
  return divide_up(value, multiple) * static_cast<T>(multiple);
}

/// log(1 + exp(x)), for any x.
WW_HOST_DEVICE inline float softplus(float x) {
  return greater(x, 0.0F) + logf(1 + expf(-fabsf(x)));
}

}  // namespace warpwalk
