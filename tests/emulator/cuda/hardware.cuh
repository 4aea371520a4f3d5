// The emulator's version of kernels/cuda/hardware.cuh.
#pragma once

#include <cstring>

#include "prelude.h"

namespace warpwalk::cuda {

template <class Layout>
Layout& shared_memory() {
  emulator::check_shared(emulator::shared_memory(), sizeof(Layout));
  return *static_cast<Layout*>(emulator::shared_memory());
}

inline std::uint32_t fresh_thread_index() { return threadIdx.x; }

/// Each lane reads its own row here, where the sanitizers can see it.
inline uint4 load_matrices(const void* row, bool transposed = false) {
  emulator::MatrixLoad data{{}, transposed, {}};
  emulator::check_shared(row, sizeof data.row);
  for (int i = 0; i < 8; ++i) data.row[i] = static_cast<const volatile std::uint16_t*>(row)[i];
  emulator::warp_collective(&data, emulator::combine_matrix_load);
  return {data.result[0], data.result[1], data.result[2], data.result[3]};
}

inline uint4 load_matrices_transposed(const void* row) { return load_matrices(row, true); }

inline void multiply_add(float4& sums, uint4 a, std::uint32_t b0, std::uint32_t b1) {
  emulator::MatrixProduct data{{a.x, a.y, a.z, a.w}, {b0, b1}, {sums.x, sums.y, sums.z, sums.w}};
  emulator::warp_collective(&data, emulator::combine_matrix_product);
  sums = {data.sums[0], data.sums[1], data.sums[2], data.sums[3]};
}

template <class Value>
void check_quad(const Value* quad) {
  if (reinterpret_cast<std::uintptr_t>(quad) % (4 * sizeof(Value)) != 0 ||
      !emulator::is_device_memory(quad, 4 * sizeof(Value))) {
    emulator::fail("a vector access is misaligned or outside device memory");
  }
}

inline float4 load_fresh(const float* quad) {
  check_quad(quad);
  return {quad[0], quad[1], quad[2], quad[3]};
}

inline uint2 load_fresh(const std::uint16_t* quad) {
  check_quad(quad);
  return {quad[0] | (std::uint32_t{quad[1]} << 16), quad[2] | (std::uint32_t{quad[3]} << 16)};
}

inline void add_atomically(std::uint16_t* quad, __half2 low, __half2 high) {
  check_quad(quad);
  for (const __half step : {low.x, low.y, high.x, high.y}) {
    const std::atomic_ref place(*quad++);
    const float sum =
        __half2float(__ushort_as_half(place.load(std::memory_order_relaxed))) + __half2float(step);
    place.store(__half_as_ushort(__float2half_rn(sum)), std::memory_order_relaxed);
  }
}

/// Atomic, so that Hogwild's deliberate races stay out of the reports.
inline float load_fresh_value(const float* value) {
  return std::atomic_ref(*const_cast<float*>(value)).load(std::memory_order_relaxed);
}

inline void add_atomically(float* quad, float4 step) {
  check_quad(quad);
  for (const float value : {step.x, step.y, step.z, step.w}) atomicAdd(quad++, value);
}

}  // namespace warpwalk::cuda
