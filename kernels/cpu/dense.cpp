// Blocked matrix products and the logistic loss. A product keeps a block of its result in
// registers while it sums over one slice of the depth.
#include "cpu/dense.h"

#include <algorithm>

#include "base/phase.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/dense.cpp"
#include <hwy/foreach_target.h>
// Highway's own headers must follow the one above.
#include <hwy/contrib/math/math-inl.h>

#include "cpu/step-inl.h"

HWY_BEFORE_NAMESPACE();
namespace warpwalk::cpu::HWY_NAMESPACE {
namespace {

constexpr size_t kSliceDepth = 128;
constexpr size_t kMostRows = 6;
constexpr size_t kRowsWorthACheck = 64;
constexpr size_t kMostVectors = kLanes >= 16 ? 4 : 2;

struct Slice {
  const float* left;
  size_t left_stride;
  size_t left_step;  ///< From one depth to the next.
  const float* right;
  size_t right_stride;
  size_t depth;
  float* result;
  size_t result_stride;
  size_t columns;
};

template <size_t kRows, size_t kVectors>
HWY_INLINE void add_product(const Slice& slice, size_t first, size_t count) {
  for (; first + kRows <= count; first += kRows) {
    Floats sums[kRows * kVectors];
    HWY_UNROLL(24)
    for (Floats& sum : sums) sum = hn::Zero(kFloats);
    for (size_t k = 0; k < slice.depth; ++k) {
      HWY_UNROLL(24)
      for (size_t i = 0; i < kRows * kVectors; ++i) {
        sums[i] = hn::MulAdd(
            hn::Set(kFloats,
                    slice.left[(first + i / kVectors) * slice.left_stride + k * slice.left_step]),
            hn::LoadU(kFloats, slice.right + k * slice.right_stride + i % kVectors * kLanes),
            sums[i]);
      }
    }
    HWY_UNROLL(24)
    for (size_t i = 0; i < kRows * kVectors; ++i) {
      float* place =
          slice.result + (first + i / kVectors) * slice.result_stride + i % kVectors * kLanes;
      if (kVectors > 1 || slice.columns == kLanes) {
        hn::StoreU(hn::Add(hn::LoadU(kFloats, place), sums[i]), kFloats, place);
      } else {
        HWY_ALIGN float lanes[kLanes];
        hn::Store(sums[i], kFloats, lanes);
        for (size_t c = 0; c < slice.columns; ++c) place[c] += lanes[c];
      }
    }
  }
  if constexpr (kRows > 1) add_product<kRows / 2, kVectors>(slice, first, count);
}

/// Adds a whole product, one slice of the depth and one strip of the columns at a time.
void add_slices(const Slice& whole, size_t rows, bool lower_only) {
  HWY_ALIGN float packed[kSliceDepth * kMostVectors * kLanes];
  for (size_t start = 0; start < whole.depth; start += kSliceDepth) {
    for (size_t column = 0; column < whole.columns;) {
      if (rows >= kRowsWorthACheck) check_stop();
      const bool wide = column + kMostVectors * kLanes <= whole.columns;
      Slice slice = whole;
      slice.left += start * whole.left_step;
      slice.right += start * whole.right_stride + column;
      slice.result += column;
      slice.depth = std::min(kSliceDepth, whole.depth - start);
      slice.columns = wide ? kMostVectors * kLanes : std::min(kLanes, whole.columns - column);
      // A strip that many rows use, or that ends within a vector, is first copied out.
      if (rows > kMostRows || !wide) {
        for (size_t k = 0; k < slice.depth; ++k) {
          float* line = packed + k * kMostVectors * kLanes;
          hn::Store(hn::Zero(kFloats), kFloats, line);
          std::copy_n(slice.right + k * whole.right_stride, slice.columns, line);
        }
        slice.right = packed;
        slice.right_stride = kMostVectors * kLanes;
      }
      if (wide) {
        add_product<kMostRows, kMostVectors>(slice, lower_only ? column : 0, rows);
      } else {
        add_product<kMostRows, 1>(slice, lower_only ? column : 0, rows);
      }
      column += slice.columns;
    }
  }
}

}  // namespace

void multiply_simd(std::span<const float> left, std::span<const float> right, size_t depth,
                   std::span<float> result) {
  std::ranges::fill(result, 0.0F);
  if (depth == 0) return;
  const size_t columns = right.size() / depth;
  add_slices({.left = left.data(),
              .left_stride = depth,
              .left_step = 1,
              .right = right.data(),
              .right_stride = columns,
              .depth = depth,
              .result = result.data(),
              .result_stride = columns,
              .columns = columns},
             left.size() / depth, false);
}

void add_gram_simd(std::span<const float> rows, size_t width, std::span<float> gram) {
  add_slices({.left = rows.data(),
              .left_stride = 1,
              .left_step = width,
              .right = rows.data(),
              .right_stride = width,
              .depth = rows.size() / width,
              .result = gram.data(),
              .result_stride = width,
              .columns = width},
             width, true);
}

double logistic_loss_simd(std::span<float> scores, std::span<const float> truth) {
  double total = 0;
  const Floats one = hn::Set(kFloats, 1.0F);
  for (size_t at = 0; at < scores.size(); at += kLanes) {
    const size_t count = std::min(kLanes, scores.size() - at);
    HWY_ALIGN float part[2][kLanes]{};
    const bool whole = count == kLanes;
    if (!whole) {
      std::copy_n(&scores[at], count, part[0]);
      std::copy_n(&truth[at], count, part[1]);
    }
    float* place = whole ? &scores[at] : part[0];
    const Floats score = hn::LoadU(kFloats, place);
    const Floats wanted = hn::LoadU(kFloats, whole ? &truth[at] : part[1]);
    const Floats small =
        hn::Exp(kFloats, hn::Max(hn::Neg(hn::Abs(score)), hn::Set(kFloats, -40.0F)));
    const Floats loss = hn::Add(hn::NegMulAdd(wanted, score, hn::Max(score, hn::Zero(kFloats))),
                                hn::Log1p(kFloats, small));
    total += lane_sum(hn::IfThenElseZero(hn::FirstN(kFloats, count), loss));
    const Floats chance =
        hn::Div(hn::IfThenElse(hn::Lt(score, hn::Zero(kFloats)), small, one), hn::Add(one, small));
    hn::StoreU(hn::Sub(chance, wanted), kFloats, place);
    if (!whole) std::copy_n(part[0], count, &scores[at]);
  }
  return total;
}

}  // namespace warpwalk::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpwalk::cpu {

HWY_EXPORT(multiply_simd);
HWY_EXPORT(add_gram_simd);
HWY_EXPORT(logistic_loss_simd);

void multiply(std::span<const float> left, std::span<const float> right, size_t depth,
              std::span<float> result) {
  HWY_DYNAMIC_DISPATCH(multiply_simd)(left, right, depth, result);
}

void add_gram(std::span<const float> rows, size_t width, std::span<float> gram) {
  HWY_DYNAMIC_DISPATCH(add_gram_simd)(rows, width, gram);
}

double logistic_loss(std::span<float> scores, std::span<const float> truth) {
  return HWY_DYNAMIC_DISPATCH(logistic_loss_simd)(scores, truth);
}

}  // namespace warpwalk::cpu
#endif
