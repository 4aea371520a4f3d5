// What the driver asks of a device. Spans are host memory; views and plans are the device's own.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "common/product/product.h"
#include "common/search/search.h"
#include "common/skipgram/skipgram.h"
#include "common/triples/triples.h"
#include "common/walk/anonymous.h"
#include "common/walk/walk.h"

namespace warpwalk {

/// Work that has finished.
struct Tally {
  uint64_t items = 0;      ///< Tokens or triples.
  double loss = 0;         ///< Summed over a sample of the work...
  double loss_weight = 0;  ///< ...of this weight.
  uint64_t bus_bytes = 0;  ///< Bytes of rows moved to and from the host.

  Tally& operator+=(const Tally& other) {
    items += other.items;
    loss += other.loss;
    loss_weight += other.loss_weight;
    bus_bytes += other.bus_bytes;
    return *this;
  }
};

/// How updates may overlap.
struct Concurrency {
  uint32_t in_flight = 1;  ///< Tiles or chunks at once; more would cost quality.
  bool deterministic = false;
};

/// With more tiles than this in flight, two of them step the same row often enough to cost quality.
/// A large graph tends to get few walks for each node, which leaves less training to mend such a
/// collision, so it allows fewer tiles per row.
inline uint32_t most_tiles_in_flight(uint32_t visited_rows) {
  return std::max({1U, std::min(visited_rows / 256, 64U), visited_rows / 2500});
}

/// Relation rows are hubs, so quality allows fewer chunks in flight than a GPU could hold.
inline uint32_t most_chunks_in_flight(uint32_t entities) {
  return std::clamp(entities / 256, 1U, 64U);
}

/// What a GPU may use for skip-gram.
struct DeviceRoom {
  uint64_t batch_tokens = UINT32_MAX;
  uint32_t cached_rows = 0;          ///< Rows of each table, if the tables are on the host.
  std::span<const uint64_t> visits;  ///< Per node: which rows stay cached, and which are rare.
  bool visits_hold = true;           ///< False if the walks will keep to one part of the graph.
};

/// A deterministic round holds the gradients of at most this many tiles.
inline constexpr uint32_t kMostHeldTiles = 512;

/// About how many tokens a GPU's `batch_walks` have.
inline constexpr uint32_t kMostWalkTokens = 1 << 25;

class WalkEngine {
 public:
  virtual ~WalkEngine() = default;
  virtual const WalkPlan& plan() const = 0;
  /// From now on walks have this length, and start only at these nodes.
  virtual void restrict_to(std::span<const uint32_t> starts, uint32_t length) = 0;
  /// How many walks make a call worth its overhead.
  virtual uint32_t batch_walks() const = 0;
  /// Writes walks from number `first` on, each padded with kNoNode to the plan's length.
  virtual void generate(uint64_t first, std::span<uint32_t> walks) = 0;
  /// Counts the nodes of walks [first, first + count), on top of earlier calls.
  virtual void count_visits(uint64_t first, uint32_t count) = 0;
  /// The counts so far, per node. The next count starts from zero.
  virtual std::vector<uint64_t> take_visits() = 0;
  /// Counts the anonymous patterns of `walks` walks from each group that is not empty. `counts`
  /// comes in zeroed, with a row for each group.
  virtual void count_patterns(std::span<const StartGroup> groups, uint32_t walks,
                              std::span<uint32_t> counts) = 0;
};

/// Training calls may return early, and then report work that an earlier call began. A
/// deterministic call that throws Interrupted has changed no table.
class SkipGramEngine {
 public:
  virtual ~SkipGramEngine() = default;
  /// The most tokens that one call should bring. Fixed by the settings alone when deterministic.
  virtual uint32_t batch_tokens() const = 0;
  virtual uint32_t tiles_in_flight() const = 0;
  virtual Tally train_walks(const WalkPlan& walks, uint64_t first, uint32_t count,
                            RateRamp rate) = 0;
  /// `first_step` is where these tokens start in the run, so that each call draws other negatives.
  virtual Tally train_tokens(std::span<const Token> tokens, uint64_t first_step, RateRamp rate) = 0;
  /// Waits until the tables hold every update.
  virtual Tally finish() = 0;
};

class TripleEngine {
 public:
  virtual ~TripleEngine() = default;
  /// The most chunks that one call should bring. Fixed by the settings alone when deterministic.
  virtual uint32_t batch_chunks() const = 0;
  virtual uint32_t in_flight() const = 0;
  /// Returns once the tables hold every update.
  virtual Tally train(uint64_t first, uint32_t count, RateRamp rate) = 0;
};

/// The host arrays behind a plan must outlive the engine made from it.
class Backend {
 public:
  virtual ~Backend() = default;
  virtual std::string name() const = 0;
  /// What a GPU can still allocate; zero for the CPU, which has no memory of its own.
  virtual uint64_t free_memory() const = 0;
  virtual std::unique_ptr<Table> make_table(uint32_t rows, uint32_t dimensions,
                                            TableStart start) = 0;
  /// The plan's arrays are in host memory.
  virtual std::unique_ptr<WalkEngine> make_walks(const WalkPlan& plan) = 0;
  /// The plan's tables come from `make_table`; its noise and offsets are in host memory.
  virtual std::unique_ptr<SkipGramEngine> make_skipgram(const SkipGramPlan& plan,
                                                        Concurrency concurrency,
                                                        DeviceRoom room) = 0;
  /// The plan's tables come from `make_table`; its triples are in host memory.
  virtual std::unique_ptr<TripleEngine> make_triples(const TriplePlan& plan,
                                                     Concurrency concurrency) = 0;
  /// For factors of this many dimensions. The matrix is in host memory. A GPU takes at most `room`
  /// bytes of its own memory, and keeps the rest in pinned host memory.
  virtual std::unique_ptr<ProductEngine> make_product(const SparseMatrix& matrix,
                                                      uint32_t dimensions, uint64_t room) = 0;
  /// Candidates that a GPU cannot hold pass through it a part at a time.
  virtual std::unique_ptr<SearchEngine> make_search(const Candidates& candidates) = 0;
};

}  // namespace warpwalk
