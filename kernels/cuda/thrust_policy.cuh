// The emulator has its own version of this header, on Thrust's sequential system.
#pragma once

#include <cuda_runtime.h>
#include <thrust/execution_policy.h>

namespace warpwalk::cuda {

/// Calls `algorithm(policy)` with a Thrust policy for this stream and this temporary memory.
template <class Allocator, class Algorithm>
auto with_thrust(cudaStream_t stream, Allocator& allocator, Algorithm algorithm) {
  return algorithm(thrust::cuda::par_nosync(allocator).on(stream));
}

}  // namespace warpwalk::cuda
