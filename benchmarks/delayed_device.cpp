// Takes the CUDA back end's place, to measure what staleness costs. It is one CPU thread that
// applies each update as many tiles or chunks late as an H100 would have in flight.
#include <deque>
#include <functional>

#include "cpu/backend.h"
#include "cpu/skipgram/tile_work.h"
#include "cpu/triples/triples.h"
#include "cpu/walk/walks.h"
#include "cuda/backend.h"

namespace warpwalk::cuda {
namespace {

constexpr uint32_t kResidentTiles = 132 * 2;

/// Gradients that have been computed and not yet applied.
template <class Gradients>
class Queue {
 public:
  Queue(uint32_t length, uint32_t stride, std::function<void(const Gradients&)> apply)
      : apply_(std::move(apply)) {
    for (uint32_t i = 0; i < length; ++i) slots_.emplace_back(stride);
  }

  uint32_t length() const { return static_cast<uint32_t>(slots_.size()); }

  Gradients& next() {
    if (made_ - applied_ == length()) apply_(slots_[applied_++ % length()]);
    return slots_[made_++ % length()];
  }

  void drain() {
    while (applied_ < made_) apply_(slots_[applied_++ % length()]);
  }

 private:
  std::function<void(const Gradients&)> apply_;
  std::deque<Gradients> slots_;
  uint64_t made_ = 0;
  uint64_t applied_ = 0;
};

class DelayedSkipGram final : public SkipGramEngine {
 public:
  DelayedSkipGram(const SkipGramPlan& plan, uint32_t in_flight)
      : plan_(plan),
        scratch_(plan.inputs.stride),
        queue_(in_flight, plan.inputs.stride,
               [this](const auto& held) { cpu::apply_held(plan_, held, 0, 1); }) {}

  uint32_t batch_tokens() const override { return 1 << 20; }
  uint32_t tiles_in_flight() const override { return queue_.length(); }

  Tally train_walks(const WalkPlan& walks, uint64_t first, uint32_t count, RateRamp rate) override {
    std::vector<uint32_t> nodes(size_t{count} * walks.length);
    std::vector<Token> tokens;
    cpu::generate_walks(walks, first, nodes);
    cpu::append_tokens(nodes, walks.length, tokens);
    return train_tokens(tokens, first, rate);
  }

  Tally train_tokens(std::span<const Token> tokens, uint64_t first_step, RateRamp rate) override {
    Tally tally{tokens.size()};
    const uint32_t tiles = plan_.tiling.tile_count(tokens.size());
    for (uint32_t tile = 0; tile < tiles; ++tile) {
      cpu::HeldGradients& held = queue_.next();
      held.nodes.collect(plan_, tokens, first_step, tile);
      const cpu::TileJob job{
          .plan = &plan_, .nodes = &held.nodes, .rate = rate.at(tile, tiles), .hold = &held};
      tally += cpu::train_tile(job, scratch_);
    }
    return tally;
  }

  Tally finish() override {
    queue_.drain();
    return {};
  }

 private:
  SkipGramPlan plan_;
  cpu::TileScratch scratch_;
  Queue<cpu::HeldGradients> queue_;
};

class DelayedTriples final : public TripleEngine {
 public:
  DelayedTriples(const TriplePlan& plan, uint32_t in_flight)
      : plan_(plan), queue_(in_flight, plan.entities.stride, [this](const auto& held) {
          cpu::apply_chunk(plan_, held, 0, 1);
        }) {}

  uint32_t batch_chunks() const override { return 256 * in_flight(); }
  uint32_t in_flight() const override { return queue_.length(); }

  Tally train(uint64_t first, uint32_t count, RateRamp rate) override {
    Tally tally;
    for (uint32_t i = 0; i < count; ++i) {
      cpu::ChunkGradients& held = queue_.next();
      held.rate = rate.at(i, count);
      tally += cpu::compute_chunk(plan_, first + i, held);
    }
    queue_.drain();
    return tally;
  }

 private:
  TriplePlan plan_;
  Queue<cpu::ChunkGradients> queue_;
};

class DelayedBackend final : public Backend {
 public:
  std::string name() const override { return "cpu with an H100's staleness"; }
  uint64_t free_memory() const override { return 0; }
  std::unique_ptr<Table> make_table(uint32_t rows, uint32_t dimensions, TableStart start) override {
    return cpu_->make_table(rows, dimensions, start);
  }
  std::unique_ptr<WalkEngine> make_walks(const WalkPlan& plan) override {
    return cpu_->make_walks(plan);
  }
  std::unique_ptr<ProductEngine> make_product(const SparseMatrix& matrix, uint32_t dimensions,
                                              uint64_t room) override {
    return cpu_->make_product(matrix, dimensions, room);
  }
  std::unique_ptr<SearchEngine> make_search(const Candidates& candidates) override {
    return cpu_->make_search(candidates);
  }

  std::unique_ptr<SkipGramEngine> make_skipgram(const SkipGramPlan& plan, Concurrency concurrency,
                                                DeviceRoom /*room*/) override {
    return std::make_unique<DelayedSkipGram>(plan, lesser(concurrency.in_flight, kResidentTiles));
  }

  std::unique_ptr<TripleEngine> make_triples(const TriplePlan& plan,
                                             Concurrency concurrency) override {
    return std::make_unique<DelayedTriples>(plan, concurrency.in_flight);
  }

 private:
  std::unique_ptr<Backend> cpu_ = cpu::make_backend(1);
};

}  // namespace

int device_count() { return 1; }

std::string obstacle(int /*index*/) { return ""; }

std::unique_ptr<Backend> make_backend(int /*index*/, Tuning /*tuning*/) {
  return std::make_unique<DelayedBackend>();
}

}  // namespace warpwalk::cuda
