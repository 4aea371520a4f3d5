// A thread takes a block of rows through every step while the block is in its cache. It lists the
// block's terms before it sums them, so that it can prefetch across the ends of short rows.
#include "cpu/product/product.h"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <vector>

#include "base/buffer.h"
#include "base/parallel.h"
#include "cpu/dense.h"
#include "cpu/product/rows.h"

namespace warpwalk::cpu {
namespace {

constexpr uint32_t kBlockRows = 126;
constexpr uint32_t kTermsAtOnce = 2048;
constexpr uint64_t kGramBytesPerThread = 1 << 20;

/// Sums rows of terms into consecutive rows of `sums`, a bounded number of terms at a time.
class Summer {
 public:
  explicit Summer(uint32_t stride) : stride_(stride) {}

  /// `list(index, visit)` visits the terms of one of `count` rows.
  template <class List>
  void sum(uint32_t count, float* sums, List list) {
    // Locals stay in registers, where members would be read again after each term's store.
    Term* next = terms_.data();
    Term* full = next + terms_.size();
    auto visit = [&](const Term& term) {
      if (next == full) [[unlikely]] {
        const size_t used = terms_.size();
        terms_.resize(2 * used + 64);
        next = terms_.data() + used;
        full = terms_.data() + terms_.size();
      }
      *next++ = term;
    };
    for (uint32_t index = 0; index < count; ++index) {
      list(index, visit);
      ends_.push_back(static_cast<uint32_t>(next - terms_.data()));
      if (ends_.back() < kTermsAtOnce && index + 1 < count) continue;
      sum_terms({terms_.data(), next}, ends_, stride_, sums);
      sums += ends_.size() * stride_;
      next = terms_.data();
      ends_.clear();
    }
  }

 private:
  uint32_t stride_;
  std::vector<Term> terms_;
  std::vector<uint32_t> ends_;
};

class Block {
 public:
  Block(uint32_t rows, uint32_t stride)
      : stride_(stride),
        summer_(stride),
        values_(hwy::AllocateAligned<float>(2 * size_t{rows} * stride)) {
    if (!values_) throw std::bad_alloc();
  }

  [[gnu::flatten]] std::span<float> sum(const ProductPlan& plan, uint32_t first, uint32_t count) {
    summer_.sum(count, values_.get(), [plan, first](uint32_t index, auto& visit) {
      plan.visit_row(first + index, visit);
    });
    return {values_.get(), size_t{count} * stride_};
  }

  /// `rows` is what `sum` returned.
  std::span<float> turn(std::span<const float> rows, std::span<const float> axes) {
    const std::span turned(values_.get() + rows.size(), rows.size());
    multiply(rows, axes, stride_, turned);
    return turned;
  }

 private:
  uint32_t stride_;
  Summer summer_;
  hwy::AlignedFreeUniquePtr<float[]> values_;
};

class Product final : public ProductEngine {
 public:
  Product(const SparseMatrix& matrix, uint32_t dimensions, unsigned threads)
      : plan_{.matrix = matrix}, stride_(round_up(dimensions, kRowMultiple)), threads_(threads) {
    for (uint32_t part = 0; part < kSparseParts; ++part) {
      piece_sums_[part] =
          Buffer<float>(matrix.parts[part].entries / piece_entries(stride_) * stride_);
      plan_.piece_sums[part] = piece_sums_[part].data();
    }
  }

  void multiply_by(const Factor& factor) override {
    finish_with({}, 0);
    plan_.factor = factor;
    plan_.factor_scales = nullptr;
    if (factor.unit_rows) find_factor_scales();
    for (uint32_t part = 0; part < kSparseParts; ++part) {
      parallel_for(threads_, plan_.pieces(part), 64, [&](uint64_t begin, uint64_t end, unsigned) {
        Summer(stride_).sum(end - begin, plan_.piece_sums[part] + begin * stride_,
                            [plan = plan_, part, begin](uint32_t index, auto& visit) {
                              plan.visit_piece(part, begin + index, visit);
                            });
      });
    }
  }

  void finish_with(std::span<const float> axes, float length) override {
    axes_ = padded(axes, plan_.factor.table);
    length_ = length;
  }

  void run(uint32_t first, uint32_t count, const ProductOutputs& outputs) const override {
    // Whoever asks for values brings its own threads.
    const unsigned threads = outputs.values.empty() ? threads_ : 1;
    const uint64_t task_rows =
        uint64_t{std::clamp(count / (64 * kBlockRows), 1U, 16U)} * kBlockRows;
    const uint64_t tasks = divide_up<uint64_t>(count, task_rows);
    // Each task of a round has a Gram matrix of its own, and these are then added in order.
    const size_t square = outputs.gram.size();
    const uint64_t round_tasks =
        square == 0
            ? tasks
            : std::min(tasks, threads * divide_up(kGramBytesPerThread, square * sizeof(float)));
    std::vector<float> grams;
    std::ranges::fill(outputs.gram, 0.0);
    for (uint64_t done = 0; done < tasks; done += round_tasks) {
      const uint64_t now = std::min(round_tasks, tasks - done);
      grams.assign(now * square, 0);
      parallel_for(threads, now, 1, [&](uint64_t task, uint64_t, unsigned) {
        const uint64_t begin = (done + task) * task_rows;
        run_task(first, static_cast<uint32_t>(begin),
                 static_cast<uint32_t>(std::min<uint64_t>(begin + task_rows, count)), outputs,
                 std::span(grams).subspan(task * square, square));
      });
      for (size_t at = 0; at < grams.size(); at += square) {
        for (size_t i = 0; i < square; ++i) outputs.gram[i] += grams[at + i];
      }
    }
  }

 private:
  void find_factor_scales() {
    ProductPlan alone = plan_;
    alone.factor.multiplier = Multiplier::kIdentity;
    factor_scales_ = Buffer<float>(alone.factor.table.rows);
    parallel_for(
        threads_, factor_scales_.size(), kBlockRows, [&](uint64_t begin, uint64_t end, unsigned) {
          Block block(kBlockRows, stride_);
          measure_rows(block.sum(alone, begin, end - begin), stride_, &factor_scales_[begin]);
          for (uint64_t row = begin; row < end; ++row)
            factor_scales_[row] = to_unit_length(factor_scales_[row]);
        });
    plan_.factor_scales = factor_scales_.data();
  }

  /// `begin` and `end` count from row `first`.
  void run_task(uint32_t first, uint32_t begin, uint32_t end, const ProductOutputs& outputs,
                std::span<float> gram) const {
    const size_t width = plan_.factor.table.dimensions;
    Block block(std::min(kBlockRows, end - begin), stride_);
    for (uint32_t count = 0; begin < end; begin += count) {
      count = std::min(kBlockRows, end - begin);
      std::span<float> rows = block.sum(plan_, first + begin, count);
      if (!axes_.empty()) rows = block.turn(rows, axes_);
      finish_rows(rows, stride_, length_, outputs.table, first + begin);
      if (!gram.empty()) add_gram(rows, stride_, gram);
      for (size_t row = 0; row < count && !outputs.values.empty(); ++row)
        std::copy_n(&rows[row * stride_], width, &outputs.values[(begin + row) * width]);
    }
  }

  ProductPlan plan_;
  uint32_t stride_;
  unsigned threads_;
  Buffer<float> piece_sums_[kSparseParts];
  Buffer<float> factor_scales_;
  std::vector<float> axes_;
  float length_ = 0;
};

}  // namespace

std::unique_ptr<ProductEngine> make_product(const SparseMatrix& matrix, uint32_t dimensions,
                                            unsigned threads) {
  return std::make_unique<Product>(matrix, dimensions, threads);
}

}  // namespace warpwalk::cpu
