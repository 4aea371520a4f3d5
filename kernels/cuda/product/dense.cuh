#pragma once

#include "cuda/runtime.cuh"

namespace warpwalk::cuda {

/// turned = rows times axes. All three are row-major, with `stride` columns.
void turn_async(const float* rows, uint32_t count, uint32_t stride, const float* axes,
                float* turned, const Stream& stream);

/// A Gram matrix is summed in floats over this many rows at a time, and from there in doubles.
inline uint32_t slab_rows(uint32_t stride) { return 2 * stride; }

/// Adds rowsᵀ times rows to `gram`. `scratch` has room for a square of floats for each slab.
void add_gram_async(const float* rows, uint32_t count, uint32_t stride, float* scratch,
                    double* gram, const Stream& stream);

}  // namespace warpwalk::cuda
