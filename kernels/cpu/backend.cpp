// The CPU back end: tables in host memory, and the choice of an engine for each kind of work.
#include "cpu/backend.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/buffer.h"
#include "base/parallel.h"
#include "common/host_rows.h"
#include "cpu/philox.h"
#include "cpu/product/product.h"
#include "cpu/search/search.h"
#include "cpu/skipgram/skipgram.h"
#include "cpu/skipgram/tile_work.h"
#include "cpu/triples/triples.h"
#include "cpu/walk/walks.h"

namespace warpwalk::cpu {
namespace {

class HostTable final : public HostRows {
 public:
  HostTable(uint32_t rows, uint32_t dimensions, TableStart start, unsigned threads)
      : values_(uint64_t{rows} * start.shape(rows, dimensions).row_bytes()),
        accumulators_(rows),
        threads_(threads) {
    view_ = start.shape(rows, dimensions);
    view_.values = values_.data();
    view_.accumulators = accumulators_.data();
    restart(start);
  }

  void restart(const TableStart& start) override {
    parallel_for(threads_, view_.rows, 4096, [&](uint64_t begin, uint64_t end, unsigned) {
      for (auto row = static_cast<uint32_t>(begin); row < end; ++row) {
        for (uint32_t quad = 0; 4 * quad < view_.dimensions; ++quad) {
          start_quad<Philox>(view_, start, row, quad);
        }
      }
    });
  }

 private:
  Buffer<char> values_;
  Buffer<float> accumulators_;
  unsigned threads_;
};

class HostBackend final : public Backend {
 public:
  explicit HostBackend(unsigned threads) : threads_(threads) {}

  std::string name() const override {
    return fmt::format("cpu ({}, {} thread{})", simd_name(), threads_, threads_ == 1 ? "" : "s");
  }

  uint64_t free_memory() const override { return 0; }

  std::unique_ptr<Table> make_table(uint32_t rows, uint32_t dimensions, TableStart start) override {
    return std::make_unique<HostTable>(rows, dimensions, start, threads_);
  }

  std::unique_ptr<WalkEngine> make_walks(const WalkPlan& plan) override {
    return make_walk_engine(plan, threads_);
  }

  std::unique_ptr<SkipGramEngine> make_skipgram(const SkipGramPlan& plan, Concurrency concurrency,
                                                DeviceRoom /*room*/) override {
    if (concurrency.deterministic) return make_rounds(plan, threads_, concurrency.in_flight);
    return make_hogwild(plan, std::min(threads_, concurrency.in_flight));
  }

  std::unique_ptr<TripleEngine> make_triples(const TriplePlan& plan,
                                             Concurrency concurrency) override {
    return make_triple_engine(plan, threads_, concurrency);
  }

  std::unique_ptr<ProductEngine> make_product(const SparseMatrix& matrix, uint32_t dimensions,
                                              uint64_t /*room*/) override {
    return cpu::make_product(matrix, dimensions, threads_);
  }

  std::unique_ptr<SearchEngine> make_search(const Candidates& candidates) override {
    return cpu::make_search(candidates, threads_);
  }

 private:
  unsigned threads_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(unsigned threads) {
  return std::make_unique<HostBackend>(threads);
}

}  // namespace warpwalk::cpu
