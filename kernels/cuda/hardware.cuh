// Everything that only a GPU can do, one instruction to a function. The emulator has its own
// version of this header, written from the tables of the PTX manual.
#pragma once

#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <cstdint>

namespace warpwalk::cuda {

template <class Layout>
__device__ Layout& shared_memory() {
  extern __shared__ uint4 shared_words[];
  return *reinterpret_cast<Layout*>(shared_words);
}

/// threadIdx.x, read anew. Otherwise the compiler works out every address that depends on it once,
/// ahead of a long loop, and spills them.
__device__ inline std::uint32_t fresh_thread_index() {
  std::uint32_t index;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
  return index;
}

/// Four 8 by 8 matrices of halves. Lane i gives the address of row i % 8 of matrix i / 8.
__device__ inline uint4 load_matrices(const void* row) {
  uint4 out;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(out.x), "=r"(out.y), "=r"(out.z), "=r"(out.w)
               : "r"(static_cast<std::uint32_t>(__cvta_generic_to_shared(row)))
               : "memory");
  return out;
}

__device__ inline uint4 load_matrices_transposed(const void* row) {
  uint4 out;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(out.x), "=r"(out.y), "=r"(out.z), "=r"(out.w)
               : "r"(static_cast<std::uint32_t>(__cvta_generic_to_shared(row)))
               : "memory");
  return out;
}

/// sums (16 by 8) += a (16 by 16) times b (16 by 8), on tensor cores, in the fragments of m16n8k16.
__device__ inline void multiply_add(float4& sums, uint4 a, std::uint32_t b0, std::uint32_t b1) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums.x), "+f"(sums.y), "+f"(sums.z), "+f"(sums.w)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
#else
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5}, {%8}, {%0, %1, %2, %3};\n"
      "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%6, %7}, {%9}, {%0, %1, %2, %3};"
      : "+f"(sums.x), "+f"(sums.y), "+f"(sums.z), "+f"(sums.w)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
#endif
}

/// Reads past the L1 cache, which does not see other multiprocessors' updates.
__device__ inline float4 load_fresh(const float* quad) {
  return __ldcg(reinterpret_cast<const float4*>(quad));
}

/// The same for four halves.
__device__ inline uint2 load_fresh(const std::uint16_t* quad) {
  return __ldcg(reinterpret_cast<const uint2*>(quad));
}

__device__ inline float load_fresh_value(const float* value) { return __ldcg(value); }

__device__ inline void add_atomically(float* quad, float4 step) {
#if __CUDA_ARCH__ >= 900
  atomicAdd(reinterpret_cast<float4*>(quad), step);
#else
  atomicAdd(quad, step.x);
  atomicAdd(quad + 1, step.y);
  atomicAdd(quad + 2, step.z);
  atomicAdd(quad + 3, step.w);
#endif
}

__device__ inline void add_atomically(std::uint16_t* quad, __half2 low, __half2 high) {
  const auto& first = reinterpret_cast<const std::uint32_t&>(low);
  const auto& second = reinterpret_cast<const std::uint32_t&>(high);
#if __CUDA_ARCH__ >= 900
  asm volatile(
      "red.global.add.noftz.v2.f16x2 [%0], {%1, %2};" ::"l"(__cvta_generic_to_global(quad)),
      "r"(first), "r"(second)
      : "memory");
#else
  asm volatile("red.global.add.noftz.f16x2 [%0], %1;\nred.global.add.noftz.f16x2 [%0+4], %2;" ::"l"(
                   __cvta_generic_to_global(quad)),
               "r"(first), "r"(second)
               : "memory");
#endif
}

}  // namespace warpwalk::cuda
