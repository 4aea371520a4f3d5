// Deterministic training. Within a round the tables are first only read, then only written, each
// row by one thread in the order of the tiles.
#include <algorithm>
#include <barrier>
#include <utility>

#include "cpu/parallel.h"
#include "cpu/skipgram.h"
#include "cpu/tile_work.h"
#include "cpu/walks.h"

namespace warpwalk::cpu {
namespace {

class Rounds final : public SkipGramEngine {
 public:
  Rounds(const SkipGramPlan& plan, unsigned threads, uint32_t round_tiles)
      : plan_(plan), tallies_(round_tiles) {
    for (uint32_t i = 0; i < round_tiles; ++i) held_.emplace_back(plan.inputs.stride);
    for (uint32_t i = 0; i < std::min(threads, round_tiles); ++i) {
      scratch_.emplace_back(plan.inputs.stride);
    }
  }

  uint32_t batch_tokens() const override { return 4 * tokens_per_slice(plan_); }
  uint32_t tiles_in_flight() const override { return static_cast<uint32_t>(held_.size()); }

  Tally train_walks(const WalkPlan& walks, uint64_t first, uint32_t count, RateRamp rate) override {
    walks_.resize(size_t{count} * walks.length);
    make_walk_engine(walks, threads())->generate(first, walks_);
    tokens_.clear();
    append_tokens(walks_, walks.length, tokens_);
    return train_tokens(tokens_, first, rate);
  }

  Tally train_tokens(std::span<const Token> tokens, uint64_t stream, RateRamp rate) override {
    const uint64_t tiles = plan_.tiling.tile_count(tokens.size());
    std::barrier phase(threads());
    run_threads(threads(), [&](unsigned thread) {
      std::array<TileNodes, 2> nodes;
      uint32_t turn = 0;
      if (thread < tiles) nodes[0].collect(plan_, tokens, stream, thread);
      for (uint64_t first = 0; first < tiles; first += held_.size()) {
        const uint64_t count = std::min(held_.size(), tiles - first);
        for (uint64_t i = thread; i < count; i += threads(), turn ^= 1) {
          const uint64_t next = first + (i + threads() < count ? i + threads() : count + thread);
          TileNodes* upcoming = next < tiles ? &nodes[turn ^ 1] : nullptr;
          if (upcoming != nullptr) upcoming->collect(plan_, tokens, stream, next);
          HeldGradients& held = held_[i];
          held.nodes = nodes[turn];
          tallies_[i] += train_tile(
              {&plan_, &held.nodes, upcoming, rate.at(first + i, tiles), &held}, scratch_[thread]);
        }
        phase.arrive_and_wait();
        for (uint64_t i = 0; i < count; ++i) apply_held(plan_, held_[i], thread, threads());
        phase.arrive_and_wait();
      }
    });
    return finish() += {.items = tokens.size()};
  }

  Tally finish() override {
    Tally total;
    for (Tally& tally : tallies_) total += std::exchange(tally, {});
    return total;
  }

 private:
  unsigned threads() const { return static_cast<unsigned>(scratch_.size()); }

  SkipGramPlan plan_;
  std::vector<HeldGradients> held_;
  std::vector<Tally> tallies_;
  std::vector<TileScratch> scratch_;
  std::vector<uint32_t> walks_;
  std::vector<Token> tokens_;
};

}  // namespace

std::unique_ptr<SkipGramEngine> make_rounds(const SkipGramPlan& plan, unsigned threads,
                                            uint32_t tiles_in_flight) {
  constexpr uint32_t kMostTiles = 32;
  return std::make_unique<Rounds>(plan, threads, std::min(tiles_in_flight, kMostTiles));
}

}  // namespace warpwalk::cpu
