// Included ahead of every .cu file that g++ compiles for the emulator: what nvcc would build in.
#pragma once

#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <atomic>
#include <bit>
#include <cmath>
#include <tuple>

#include "emulator.h"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): CUDA's own names.
#undef __launch_bounds__
#define __launch_bounds__(...)
#undef __grid_constant__
#define __grid_constant__
#define cudaLaunchKernelEx emulator::launch

inline void __syncthreads() { emulator::sync_block(); }
inline unsigned __float_as_uint(float value) { return std::bit_cast<unsigned>(value); }
inline float __fdividef(float a, float b) { return a / b; }

template <class T>
T atomicAdd(T* address, T value) {
  if (reinterpret_cast<std::uintptr_t>(address) % sizeof(T) != 0)
    emulator::fail("misaligned atomic");
  return std::atomic_ref(*address).fetch_add(value, std::memory_order_relaxed);
}

inline unsigned atomicCAS(unsigned* address, unsigned expected, unsigned value) {
  std::atomic_ref(*address).compare_exchange_strong(expected, value, std::memory_order_relaxed);
  return expected;
}

inline unsigned atomicExch(unsigned* address, unsigned value) {
  return std::atomic_ref(*address).exchange(value, std::memory_order_relaxed);
}

template <class T>
T __shfl_sync(unsigned mask, T value, int source) {
  if (mask != ~0U) emulator::fail("only whole warps are emulated");
  emulator::Shuffle data{std::bit_cast<std::uint32_t>(value), source, 0};
  emulator::warp_collective(&data, emulator::combine_shuffle);
  return std::bit_cast<T>(data.result);
}

template <class T>
T __shfl_xor_sync(unsigned mask, T value, int flip) {
  return __shfl_sync(mask, value, static_cast<int>(threadIdx.x % emulator::kLanes) ^ flip);
}

inline unsigned __ballot_sync(unsigned mask, bool vote) {
  if (mask != ~0U) emulator::fail("only whole warps are emulated");
  emulator::Shuffle data{vote ? 1U : 0U, 0, 0};
  emulator::warp_collective(&data, emulator::combine_ballot);
  return data.result;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace emulator {

template <class T>
void check_argument([[maybe_unused]] T argument) {
#if __has_builtin(__builtin_clear_padding)
  __builtin_clear_padding(&argument);
  check_no_host_pointer(&argument, sizeof argument);
#endif
}

template <class... Parameters, class... Arguments>
cudaError_t launch(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                   const Arguments&... arguments) {
  (check_argument<Parameters>(arguments), ...);
  return enqueue_kernel(
      *config, reinterpret_cast<const void*>(kernel),
      [kernel, copies = std::tuple<Parameters...>(arguments...)] { std::apply(kernel, copies); });
}

}  // namespace emulator
