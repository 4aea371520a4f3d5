// The Adagrad step on one row. Compiled once per SIMD target.
#if defined(WARPWALK_CPU_STEP_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPWALK_CPU_STEP_INL_H_
#undef WARPWALK_CPU_STEP_INL_H_
#else
#define WARPWALK_CPU_STEP_INL_H_
#endif

#include <hwy/highway.h>

#include "common/table.h"

HWY_BEFORE_NAMESPACE();
namespace warpwalk::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kFloats;
using Floats = hn::Vec<decltype(kFloats)>;
constexpr size_t kLanes = hn::MaxLanes(kFloats);

HWY_INLINE float lane_sum(Floats values) { return hn::GetLane(hn::SumOfLanes(kFloats, values)); }

HWY_INLINE float sum_of_squares(const float* row, size_t stride) {
  Floats sum = hn::Zero(kFloats);
  for (size_t at = 0; at < stride; at += kLanes) {
    sum = hn::MulAdd(hn::Load(kFloats, row + at), hn::Load(kFloats, row + at), sum);
  }
  return lane_sum(sum);
}

// These two are racy by design (Hogwild): another thread's step on the same row may be lost.
HWY_INLINE float next_scale(const TableView& table, uint32_t node, float mean_square, float rate) {
  return adagrad_scale(rate, table.accumulators[node] += mean_square);
}

HWY_INLINE void add_scaled(float* row, const float* gradient, size_t stride, float scale) {
  if (scale == 0) return;
  const Floats factor = hn::Set(kFloats, scale);
  for (size_t line = 0; line < stride; line += kRowMultiple) {
    for (size_t at = line; at < line + kRowMultiple; at += kLanes) {
      hn::Store(hn::MulAdd(factor, hn::Load(kFloats, gradient + at), hn::Load(kFloats, row + at)),
                kFloats, row + at);
    }
  }
}

}  // namespace warpwalk::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
