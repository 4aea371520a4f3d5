#include "graph/vocabulary.h"

#include <algorithm>

#include "common/random.h"
#include "warpwalk/error.h"

namespace warpwalk {

size_t Vocabulary::place(uint64_t key) const {
  size_t at = mix_bits(key) & (slots_.size() - 1);
  while (slots_[at] != kNoNode && keys_[slots_[at]] != key) at = (at + 1) & (slots_.size() - 1);
  return at;
}

uint32_t Vocabulary::add(uint64_t key) {
  uint32_t& slot = slots_[place(key)];
  if (slot != kNoNode) return slot;
  slot = size();
  keys_.push_back(key);
  if (2 * keys_.size() > slots_.size()) {
    slots_.assign(2 * slots_.size(), kNoNode);
    for (uint32_t row = 0; row < size(); ++row) slots_[place(keys_[row])] = row;
  }
  return size() - 1;
}

NumberedEdges number_ends(std::span<const uint64_t> sources, std::span<const uint64_t> targets) {
  if (sources.size() != targets.size())
    throw InputError("there must be as many sources as targets");
  NumberedEdges result{cpu::Buffer<uint32_t>(2 * sources.size())};
  // Small keys, the usual kind, index an array; the rest go through the hash table.
  const cpu::Buffer<uint32_t> small(2 * sources.size());
  Vocabulary large;
  std::vector<uint32_t> large_rows;
  for (size_t i = 0; i < result.ends.size(); ++i) {
    const uint64_t key = (i % 2 == 0 ? sources : targets)[i / 2];
    const uint32_t index = key < small.size() ? 0 : large.add(key);
    large_rows.resize(large.size());
    uint32_t& row_plus_one = key < small.size() ? small[key] : large_rows[index];
    if (row_plus_one == 0) {
      result.keys.push_back(key);
      row_plus_one = static_cast<uint32_t>(result.keys.size());
    }
    result.ends[i] = row_plus_one - 1;
  }
  return result;
}

}  // namespace warpwalk
