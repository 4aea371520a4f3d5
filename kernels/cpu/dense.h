// Dense arithmetic for analysis, on the calling thread, in the best SIMD that the processor has.
#pragma once

#include <cstddef>
#include <span>

namespace warpwalk::cpu {

/// result = left times right, all row-major. `depth` is the left's columns and the right's rows.
void multiply(std::span<const float> left, std::span<const float> right, std::size_t depth,
              std::span<float> result);

/// Adds the lower triangle of rowsᵀ times rows to `gram`. The rest of `gram` is left undefined.
void add_gram(std::span<const float> rows, std::size_t width, std::span<float> gram);

/// Returns the summed log loss, and turns each score into the loss's derivative by it.
double logistic_loss(std::span<float> scores, std::span<const float> truth);

}  // namespace warpwalk::cpu
