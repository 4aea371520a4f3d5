#include "graph/alias_table.h"

#include <numeric>

namespace warpwalk {

double AliasBuilder::build(std::span<const float> weights, const uint32_t* outcomes,
                           AliasSlot* slots) {
  const auto outcome = [&](uint32_t index) {
    return outcomes != nullptr ? outcomes[index] : index;
  };
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  const double scale = static_cast<double>(weights.size()) / total;
  heights_.resize(weights.size());
  short_.clear();
  tall_.clear();
  for (uint32_t i = 0; i < weights.size(); ++i) {
    heights_[i] = weights[i] * scale;
    (heights_[i] < 1 ? short_ : tall_).push_back(i);
    slots[i] = {0, outcome(i)};
  }
  while (!short_.empty() && !tall_.empty()) {
    const uint32_t low = short_.back();
    const uint32_t high = tall_.back();
    short_.pop_back();
    slots[low] = {static_cast<uint32_t>(heights_[low] * 0x1p32), outcome(high)};
    heights_[high] -= 1 - heights_[low];
    if (heights_[high] < 1) {
      tall_.pop_back();
      short_.push_back(high);
    }
  }
  return total;
}

}  // namespace warpwalk
