#include "cpu/product/rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/product/rows.cpp"
#include <hwy/foreach_target.h>
// Highway's own headers must follow the one above.
#include "cpu/step-inl.h"

HWY_BEFORE_NAMESPACE();
namespace warpwalk::cpu::HWY_NAMESPACE {
namespace {

constexpr size_t kMostVectors = 8;
constexpr size_t kTermsAhead = 8;
constexpr size_t kLineBytes = 64;

template <size_t kVectors, class Value>
HWY_INLINE void add_term(const Term& term, const Term& ahead, size_t column,
                         Floats (&sums)[kVectors]) {
  // The term ahead may be of the other precision. A useless prefetch does no harm.
  HWY_UNROLL(8)
  for (size_t at = 0; at < kVectors * kLanes * sizeof(Value); at += kLineBytes)
    __builtin_prefetch(ahead.row + column * sizeof(Value) + at);
  const Floats weight = hn::Set(kFloats, term.weight);
  const Value* values = reinterpret_cast<const Value*>(term.row) + column;
  HWY_UNROLL(8)
  for (size_t v = 0; v < kVectors; ++v)
    sums[v] = hn::MulAdd(weight, load_floats(values + v * kLanes), sums[v]);
}

/// Sums terms [begin, end) from `column` on, in as wide strips as the registers hold.
template <size_t kVectors>
HWY_INLINE void sum_row(std::span<const Term> terms, size_t begin, size_t end, size_t column,
                        size_t stride, float* row) {
  for (; column + kVectors * kLanes <= stride; column += kVectors * kLanes) {
    Floats sums[kVectors];
    HWY_UNROLL(8)
    for (Floats& sum : sums) sum = hn::Zero(kFloats);
    for (size_t i = begin; i < end; ++i) {
      const Term& ahead = terms[lesser(i + kTermsAhead, terms.size() - 1)];
      if (terms[i].half) {
        add_term<kVectors, Half>(terms[i], ahead, column, sums);
      } else {
        add_term<kVectors, float>(terms[i], ahead, column, sums);
      }
    }
    HWY_UNROLL(8)
    for (size_t v = 0; v < kVectors; ++v) hn::Store(sums[v], kFloats, row + column + v * kLanes);
  }
  if constexpr (kVectors > 1) sum_row<kVectors / 2>(terms, begin, end, column, stride, row);
}

}  // namespace

void sum_terms_simd(std::span<const Term> terms, std::span<const uint32_t> ends, uint32_t stride,
                    float* sums) {
  for (size_t row = 0; row < ends.size(); ++row)
    sum_row<kMostVectors>(terms, row == 0 ? 0 : ends[row - 1], ends[row], 0, stride,
                          sums + row * stride);
}

void measure_rows_simd(std::span<const float> rows, uint32_t stride, float* squares) {
  for (size_t row = 0; row * stride < rows.size(); ++row)
    squares[row] = sum_of_squares(&rows[row * stride], stride);
}

void finish_rows_simd(std::span<float> rows, uint32_t stride, float length, const TableView& table,
                      uint32_t first) {
  for (uint32_t row = 0; size_t{row} * stride < rows.size(); ++row) {
    float* values = &rows[size_t{row} * stride];
    const Floats scale = hn::Set(kFloats, to_length(length, sum_of_squares(values, stride)));
    for (size_t at = 0; at < stride; at += kLanes) {
      const Floats scaled = hn::Mul(scale, load_floats(values + at));
      hn::Store(scaled, kFloats, values + at);
      if (table.values == nullptr) continue;
      if (table.half) {
        hn::StoreU(hn::DemoteTo(kHalves, scaled), kHalves,
                   table.row<hwy::float16_t>(first + row) + at);
      } else {
        hn::Store(scaled, kFloats, table.row(first + row) + at);
      }
    }
  }
}

}  // namespace warpwalk::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpwalk::cpu {

HWY_EXPORT(sum_terms_simd);
HWY_EXPORT(measure_rows_simd);
HWY_EXPORT(finish_rows_simd);

void sum_terms(std::span<const Term> terms, std::span<const uint32_t> ends, uint32_t stride,
               float* sums) {
  HWY_DYNAMIC_DISPATCH(sum_terms_simd)(terms, ends, stride, sums);
}

void measure_rows(std::span<const float> rows, uint32_t stride, float* squares) {
  HWY_DYNAMIC_DISPATCH(measure_rows_simd)(rows, stride, squares);
}

void finish_rows(std::span<float> rows, uint32_t stride, float length, const TableView& table,
                 uint32_t first) {
  HWY_DYNAMIC_DISPATCH(finish_rows_simd)(rows, stride, length, table, first);
}

}  // namespace warpwalk::cpu
#endif
