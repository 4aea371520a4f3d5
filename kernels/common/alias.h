// Walker's alias method: a draw from any discrete law with one look-up.
#pragma once

#include "common/portable.h"

namespace warpwalk {

/// A uniformly chosen slot keeps its own outcome below `threshold`, and else gives `other`.
struct alignas(8) AliasSlot {
  uint32_t threshold;
  uint32_t other;
};

WW_HOST_DEVICE inline uint32_t resolve_alias(AliasSlot slot, uint32_t own, uint32_t bits) {
  return bits < slot.threshold ? own : slot.other;
}

}  // namespace warpwalk
