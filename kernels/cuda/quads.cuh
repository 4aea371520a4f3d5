// Four values of a row, on their way between a table, shared memory and registers. In shared memory
// the two pairs of a quad lie four pairs apart.
#pragma once

#include "common/half.h"
#include "cuda/hardware.cuh"

namespace warpwalk::cuda {

__device__ inline void store_quad(__half2* place, float4 values) {
  place[0] = __floats2half2_rn(values.x, values.y);
  place[4] = __floats2half2_rn(values.z, values.w);
}

__device__ inline void store_quad(__half2* place, uint2 values) {
  reinterpret_cast<uint32_t*>(place)[0] = values.x;
  reinterpret_cast<uint32_t*>(place)[4] = values.y;
}

__device__ inline void add_quad(float* quad, float4 step, const __half2* /*as_read*/) {
  add_atomically(quad, step);
}

/// Adds the step that takes the values, as they were read, to their stochastically rounded sum.
__device__ inline void add_quad(Half* quad, float4 step, const __half2* as_read) {
  const auto rounded = [](__half2 pair, float low, float high) {
    const float2 values = __half22float2(pair);
    return __floats2half2_rn(add_stochastically(values.x, low) - values.x,
                             add_stochastically(values.y, high) - values.y);
  };
  add_atomically(quad, rounded(as_read[0], step.x, step.y), rounded(as_read[4], step.z, step.w));
}

/// By hand, because the compiler would give each half of an __nv_bfloat162 its own register.
__device__ inline uint32_t pack_bfloats(float low, float high) {
  return __byte_perm(__float_as_uint(low) + 0x8000, __float_as_uint(high) + 0x8000, 0x7632);
}

__device__ inline float2 unpack_bfloats(uint32_t pair) {
  return {__uint_as_float(pair << 16), __uint_as_float(pair & 0xFFFF0000)};
}

}  // namespace warpwalk::cuda
