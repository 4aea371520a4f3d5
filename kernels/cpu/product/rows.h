// The work on single rows of a product, in the best SIMD that the processor has.
#pragma once

#include <span>

#include "common/product/product.h"

namespace warpwalk::cpu {

/// Writes a row of `stride` values to `sums` for each of `ends`: the sum of the terms up to it.
void sum_terms(std::span<const Term> terms, std::span<const uint32_t> ends, uint32_t stride,
               float* sums);

/// Writes each row's sum of squares.
void measure_rows(std::span<const float> rows, uint32_t stride, float* squares);

/// Scales each row to `length`, unless that is zero, and stores it in `table` if that has values.
void finish_rows(std::span<float> rows, uint32_t stride, float length, const TableView& table,
                 uint32_t first);

}  // namespace warpwalk::cpu
