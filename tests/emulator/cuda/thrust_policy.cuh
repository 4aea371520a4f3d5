// The emulator's version of kernels/cuda/thrust_policy.cuh.
#pragma once

#include <thrust/execution_policy.h>

#include "emulator.h"

namespace warpwalk::cuda {

template <class Allocator, class Algorithm>
auto with_thrust(cudaStream_t stream, Allocator& allocator, Algorithm algorithm) {
  cudaStreamSynchronize(stream);
  allocator.deallocate(allocator.allocate(1), 1);
  const emulator::DeviceAccess access;
  return algorithm(thrust::seq);
}

}  // namespace warpwalk::cuda
