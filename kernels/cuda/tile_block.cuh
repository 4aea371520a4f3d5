// One thread block trains one tile at a time.
//
// Shared memory holds the tile's rows as halves: 80 centres, then 112 columns. Warp w scores
// columns [16 w, 16 w + 16) against every centre. Then each warp takes groups of 16 rows,
// multiplies out their gradients in registers, and adds the steps to the tables. Rows wider than a
// chunk pass through shared memory three times: for the scores, for the gradients' norms, and for
// the steps.
//
// In a tensor-core result, lane l holds rows l / 4 and l / 4 + 8, at columns 2 (l % 4) and the
// next.
#pragma once

#include <cuda_fp16.h>

#include "common/skipgram.h"
#include "cuda/hardware.cuh"
#include "cuda/held_steps.cuh"
#include "cuda/philox.cuh"
#include "cuda/quads.cuh"

namespace warpwalk::cuda {

inline constexpr uint32_t kGroup = 16;
inline constexpr uint32_t kTileWarps = kTileColumns / kGroup;
inline constexpr uint32_t kTileThreads = kTileWarps * kWarp;
inline constexpr uint32_t kTileRows = kTilePositions + kTileColumns;

struct TileBatch {
  SkipGramPlan plan;
  const Token* tokens;
  uint32_t token_count;
  uint64_t stream;
  uint32_t first_tile;
  uint32_t end_tile;
  uint32_t tile_count;
  RateRamp rate;
  LossSum* loss;
  HeldView held;
};

template <uint32_t kChunk>
struct TileMemory {
  /// Eight spare halves put the rows of an 8 by 8 matrix in different banks.
  alignas(16) __half2 rows[kTileRows][(kChunk + 8) / 2];
  union {
    alignas(16) __half2 gradients[kTileColumns][(kTilePositions + 8) / 2];
    uint32_t pair_counts[kTilePositions * (kTilePositions + 1) / 2];  ///< A triangle.
  };
  uint32_t candidate[kTileColumns];  ///< The positions' nodes, then the negatives.
  uint32_t first_seen[4];            ///< A bit per candidate that repeats no earlier one.
  uint32_t node[kTileColumns];
  uint32_t draws[kTileColumns];
  uint32_t mass[kTileColumns];
  float offset[kTileColumns];
  float
      squares[kTileRows];  ///< Per row: its gradient's sum of squares, and later its step's scale.
  std::uint8_t slot[kTilePositions];
};

template <uint32_t kChunk, class Value>
class TileBlock {
 public:
  __device__ TileBlock(const TileBatch& batch, uint32_t index)
      : batch_(batch),
        plan_(batch.plan),
        memory_(shared_memory<TileMemory<kChunk>>()),
        index_(index) {}

  __device__ void train() {
    const Tile tile = plan_.tiling.tile(index_, batch_.tokens, batch_.token_count);
    if (tile.positions > 0) number_nodes(tile);
    if (holds()) write_keys();
    if (tile.positions == 0) return;
    count_pairs(tile);
    score();
    const bool chunked = plan_.inputs.stride > kChunk;
    for (uint32_t pass = chunked ? 0 : 1; pass < 2; ++pass) {
      for (uint32_t start = 0; start < plan_.inputs.stride; start += kChunk) {
        if (chunked) gather<kManyLoads>(start);
        for (uint32_t group = warp(); group < (centre_rows() + column_rows()) / kGroup;
             group += kTileWarps) {
          update_group(row_at(group * kGroup), start, chunked == (pass == 0), pass == 1);
        }
        __syncthreads();
      }
    }
  }

 private:
  using Quad = decltype(load_fresh(static_cast<const Value*>(nullptr)));

  // Loads that a thread has in flight; few while the scores hold half of its registers.
  static constexpr uint32_t kManyLoads = kChunk == 128 ? 10 : 7;
  static constexpr uint32_t kFewLoads = 4;
  static constexpr uint32_t kSlice = kChunk == 64 ? 64 : 32;

  __device__ bool holds() const { return batch_.held.keys != nullptr; }
  __device__ uint32_t warp() const { return thread_ / kWarp; }
  __device__ uint32_t lane() const { return thread_ % kWarp; }
  __device__ uint32_t centre_rows() const { return round_up(centres_, kGroup); }
  __device__ uint32_t column_rows() const { return round_up(columns_, kGroup); }
  /// Where the n-th row in use lies in shared memory.
  __device__ uint32_t row_at(uint32_t n) const {
    return n < centre_rows() ? n : n - centre_rows() + kTilePositions;
  }
  __device__ static uint32_t slot_of(uint32_t row) {
    return row < kTilePositions ? row : row - kTilePositions;
  }
  __device__ bool is_real(uint32_t row) const {
    return row < centres_ || row - kTilePositions < columns_;
  }
  __device__ Value* table_row(uint32_t row) const {
    return static_cast<Value*>(row < kTilePositions ? plan_.inputs.values : plan_.contexts.values) +
           uint64_t{memory_.node[slot_of(row)]} * plan_.inputs.stride;
  }
  __device__ uint32_t held_entry(uint32_t row) const {
    return (index_ - batch_.first_tile) * kTileRows + row;
  }
  __device__ static uint32_t triangle(uint32_t a, uint32_t b) {
    return greater(a, b) * (greater(a, b) + 1) / 2 + lesser(a, b);
  }

  /// How many of the first `count` candidates repeat no earlier one.
  __device__ uint32_t distinct_among(uint32_t count) const {
    uint32_t distinct = __popc(memory_.first_seen[count / kWarp] & ((1U << count % kWarp) - 1));
    for (uint32_t word = 0; word < count / kWarp; ++word)
      distinct += __popc(memory_.first_seen[word]);
    return distinct;
  }

  /// Numbers the distinct nodes by first appearance, as the CPU does.
  __device__ void number_nodes(const Tile& tile) {
    const uint32_t thread = thread_;
    if (thread < kTilePositions) {
      memory_.candidate[thread] =
          thread < tile.positions ? batch_.tokens[tile.stream_index(thread)].node : kNoNode;
    } else if (const uint32_t pair = thread - 3 * kWarp; pair < kTileNegatives / 2) {
      NegativeDraw draws[2];
      draw_negatives<Philox>(plan_, batch_.stream, index_, pair, draws);
      memory_.candidate[kTilePositions + 2 * pair] = draws[0].node(plan_);
      memory_.candidate[kTilePositions + 2 * pair + 1] = draws[1].node(plan_);
    }
    for (uint32_t i = thread; i < sizeof memory_.pair_counts / sizeof(uint32_t); i += kTileThreads)
      memory_.pair_counts[i] = 0;
    if (thread < kTileRows) memory_.squares[thread] = 0;
    if (thread < kTileColumns) {
      memory_.draws[thread] = memory_.mass[thread] = 0;
      memory_.offset[thread] = 0;
    }
    __syncthreads();

    const uint32_t node = thread < kTileColumns ? memory_.candidate[thread] : kNoNode;
    uint32_t first = thread;
    if (warp() < 4) {
      for (uint32_t other = lesser((warp() + 1) * kWarp, kTileColumns); other-- > 0;) {
        if (memory_.candidate[other] == node) first = other;
      }
      const uint32_t firsts = __ballot_sync(kWholeWarp, node != kNoNode && first == thread);
      if (lane() == 0) memory_.first_seen[warp()] = firsts;
    }
    __syncthreads();

    centres_ = distinct_among(kTilePositions);
    columns_ = distinct_among(kTileColumns);
    if (node != kNoNode) {
      const uint32_t slot = distinct_among(first);
      if (thread < kTilePositions) {
        memory_.slot[thread] = static_cast<std::uint8_t>(slot);
      } else {
        atomicAdd(&memory_.draws[slot], 1U);
      }
      if (first == thread) {
        memory_.node[slot] = plan_.slots != nullptr ? plan_.slots[node] : node;
        memory_.offset[slot] = plan_.offsets[node];
      }
    }
    __syncthreads();
  }

  __device__ void write_keys() const {
    const uint32_t row = thread_;
    if (row >= kTileRows) return;
    batch_.held.keys[held_entry(row)] =
        is_real(row)
            ? HeldView::key(row >= kTilePositions, memory_.node[slot_of(row)], held_entry(row))
            : HeldView::kUnused;
  }

  /// Two threads share a position. Integers make the sums independent of their order.
  __device__ void count_pairs(const Tile& tile) const {
    const uint32_t position = thread_ / 2;
    if (position < tile.old || position >= tile.positions) return;
    const uint32_t window = plan_.tiling.window;
    const uint32_t reach = lesser(batch_.tokens[tile.stream_index(position)].depth, window);
    const uint32_t later = memory_.slot[position];
    uint32_t total = 0;
    for (uint32_t partner = tile.partners_begin(position, reach) + thread_ % 2;
         partner < tile.partners_end(position); partner += 2) {
      const uint32_t earlier = memory_.slot[partner];
      const uint32_t count = tile.pair_count(partner, position, window);
      atomicAdd(&memory_.pair_counts[triangle(earlier, later)],
                earlier == later ? 2 * count : count);
      atomicAdd(&memory_.mass[earlier], count);
      total += count;
    }
    atomicAdd(&memory_.mass[later], total);
  }

  /// Loads one chunk of every row, and waits for the block. Of each 16 dimensions, the four that a
  /// lane loads go where that lane's results will be, so steps too are 16 bytes at a time.
  template <uint32_t kInFlight>
  __device__ void gather(uint32_t start) const {
    constexpr uint32_t kQuads = kChunk / 4;
    constexpr uint32_t kRowsAtOnce = kTileThreads / kQuads;
    const uint32_t quad = thread_ % kQuads;
    const uint32_t used = centre_rows() + column_rows();
    for (uint32_t first = thread_ / kQuads; first < used; first += kInFlight * kRowsAtOnce) {
      Quad values[kInFlight];
#pragma unroll
      for (uint32_t i = 0; i < kInFlight; ++i) {
        const uint32_t row = row_at(first + i * kRowsAtOnce);
        values[i] = is_real(row) && start + 4 * quad < plan_.inputs.stride
                        ? load_fresh(table_row(row) + start + 4 * quad)
                        : Quad{};
      }
#pragma unroll
      for (uint32_t i = 0; i < kInFlight; ++i) {
        if (first + i * kRowsAtOnce >= used) break;
        store_quad(&memory_.rows[row_at(first + i * kRowsAtOnce)][quad / 4 * 8 + quad % 4],
                   values[i]);
      }
    }
    __syncthreads();
  }

  /// A lane's address for `load_matrices` of the 16 by 16 square at (row, column), taking its four
  /// quarters first downwards or first across.
  template <uint32_t kRows, uint32_t kWidth>
  __device__ const __half2* downwards(const __half2 (&matrix)[kRows][kWidth], uint32_t row,
                                      uint32_t column) const {
    return &matrix[row + lane() % 16][column / 2 + lane() / 16 * 4];
  }
  template <uint32_t kRows, uint32_t kWidth>
  __device__ const __half2* across(const __half2 (&matrix)[kRows][kWidth], uint32_t row,
                                   uint32_t column) const {
    return &matrix[row + lane() % 8 + lane() / 16 * 8][column / 2 + lane() / 8 % 2 * 4];
  }

  /// Leaves the scores' gradients in shared memory, divided by 1 + negatives to fit a half.
  __device__ void score() const {
    const uint32_t first_column = warp() * kGroup;
    const bool active = first_column < columns_;
    gather<kManyLoads>(0);
    float4 scores[kTilePositions / 8]{};
    for (uint32_t start = 0; start < plan_.inputs.stride; start += kChunk) {
      if (start > 0) {
        __syncthreads();
        gather<kFewLoads>(start);
      }
      for (uint32_t k = 0; k < lesser(kChunk, plan_.inputs.stride - start) && active; k += kGroup) {
        const uint4 columns =
            load_matrices(downwards(memory_.rows, kTilePositions + first_column, k));
#pragma unroll
        for (uint32_t group = 0; group < kTilePositions / kGroup; ++group) {
          if (group * kGroup >= centres_) break;
          const uint4 centres = load_matrices(across(memory_.rows, group * kGroup, k));
          multiply_add(scores[2 * group], columns, centres.x, centres.y);
          multiply_add(scores[2 * group + 1], columns, centres.z, centres.w);
        }
      }
    }
    const uint32_t upper = first_column + lane() / 4;
    const uint32_t first_centre = lane() % 4 * 2;
    if (active && measures_loss(batch_.stream, index_)) add_loss(scores, upper, first_centre);
    __half2 gradients[kTilePositions / 8][2]{};
#pragma unroll
    for (uint32_t i = 0; i < kTilePositions / 8; ++i) {
      if (!active || 8 * i >= centres_) break;
      const uint32_t centre = 8 * i + first_centre;
      gradients[i][0] = __floats2half2_rn(gradient(upper, centre, scores[i].x),
                                          gradient(upper, centre + 1, scores[i].y));
      gradients[i][1] = __floats2half2_rn(gradient(upper + 8, centre, scores[i].z),
                                          gradient(upper + 8, centre + 1, scores[i].w));
    }
    __syncthreads();  // The gradients take the pair counts' place.
#pragma unroll
    for (uint32_t i = 0; i < kTilePositions / 8; ++i) {
      memory_.gradients[upper][4 * i + first_centre / 2] = gradients[i][0];
      memory_.gradients[upper + 8][4 * i + first_centre / 2] = gradients[i][1];
    }
    __syncthreads();
  }

  __device__ float positive(uint32_t column, uint32_t centre) const {
    return column < kTilePositions
               ? static_cast<float>(memory_.pair_counts[triangle(column, centre)])
               : 0;
  }
  __device__ float negative(uint32_t column, uint32_t centre) const {
    return negative_share(plan_, memory_.draws[column]) * static_cast<float>(memory_.mass[centre]);
  }

  __device__ float gradient(uint32_t column, uint32_t centre, float dot) const {
    const float sigmoid = __fdividef(1, 1 + __expf(lesser(memory_.offset[column] - dot, 30.0F)));
    const float unit =
        __fdividef(1, static_cast<float>(plan_.tiling.window) * (1 + plan_.negatives));
    return score_gradient(positive(column, centre), negative(column, centre), sigmoid) * unit;
  }

  __device__ void add_loss(const float4 (&scores)[kTilePositions / 8], uint32_t upper,
                           uint32_t first_centre) const {
    float loss = 0;
    float weight = 0;
    const auto add = [&](uint32_t column, uint32_t centre, float dot) {
      loss += score_loss(positive(column, centre), negative(column, centre),
                         dot - memory_.offset[column]);
      weight += positive(column, centre);
    };
#pragma unroll
    for (uint32_t i = 0; i < kTilePositions / 8; ++i) {
      add(upper, 8 * i + first_centre, scores[i].x);
      add(upper, 8 * i + first_centre + 1, scores[i].y);
      add(upper + 8, 8 * i + first_centre, scores[i].z);
      add(upper + 8, 8 * i + first_centre + 1, scores[i].w);
    }
    loss = sum_over_lanes(loss);
    weight = sum_over_lanes(weight);
    if (lane() == 0) batch_.loss->add(loss, weight);
  }

  /// A lane's share of one row's gradient. 16 bits a value let three blocks share the registers.
  struct RowGradient {
    uint32_t values[kChunk / 8];
    float squares = 0;
  };

  /// Multiplies out kSlice dimensions of 16 rows' gradients, and adds the weight decay.
  __device__ void multiply_slice(uint32_t first_row, uint32_t slice, RowGradient& upper,
                                 RowGradient& lower) const {
    const bool centres = first_row < kTilePositions;
    const uint32_t first_other = centres ? kTilePositions : 0;
    float4 sums[kSlice / 8]{};
#pragma unroll 1
    for (uint32_t k = 0; k < (centres ? columns_ : centres_); k += kGroup) {
      const uint4 weights =
          centres ? load_matrices_transposed(across(memory_.gradients, k, first_row))
                  : load_matrices(downwards(memory_.gradients, slot_of(first_row), k));
#pragma unroll
      for (uint32_t part = 0; part < kSlice / kGroup; ++part) {
        const uint4 others = load_matrices_transposed(
            downwards(memory_.rows, first_other + k, slice + part * kGroup));
        multiply_add(sums[2 * part], weights, others.x, others.y);
        multiply_add(sums[2 * part + 1], weights, others.z, others.w);
      }
    }
    const float per_mass = __fdividef(plan_.decay, static_cast<float>(plan_.tiling.window));
    const auto keep = [&](RowGradient& gradient, uint32_t row, uint32_t place, float even,
                          float odd) {
      const float decay = per_mass * static_cast<float>(memory_.mass[slot_of(row)]);
      const float2 value = __half22float2(memory_.rows[row][4 * place + lane() % 4]);
      even = even * (1 + plan_.negatives) - decay * value.x;
      odd = odd * (1 + plan_.negatives) - decay * value.y;
      gradient.squares += even * even + odd * odd;
      gradient.values[place] = pack_bfloats(even, odd);
    };
#pragma unroll
    for (uint32_t i = 0; i < kSlice / 8; ++i) {
      keep(upper, first_row + lane() / 4, slice / 8 + i, sums[i].x, sums[i].y);
      keep(lower, first_row + lane() / 4 + 8, slice / 8 + i, sums[i].z, sums[i].w);
    }
  }

  /// One chunk of the gradients of 16 rows. `measure` adds up their squares; `step` uses them.
  __device__ void update_group(uint32_t first_row, uint32_t start, bool measure, bool step) const {
    RowGradient upper_gradient;
    RowGradient lower_gradient;
#pragma unroll
    for (uint32_t slice = 0; slice < kChunk; slice += kSlice)
      multiply_slice(first_row, slice, upper_gradient, lower_gradient);
    const uint32_t upper = first_row + lane() / 4;
    const float upper_squares = sum_over_lanes<4>(upper_gradient.squares);
    const float lower_squares = sum_over_lanes<4>(lower_gradient.squares);
    // Of a row's four lanes, the first keeps the upper row's books and the second the lower's.
    float scale = 0;
    if (const uint32_t row = upper + lane() % 4 * 8; lane() % 4 < 2) {
      if (measure) memory_.squares[row] += row == upper ? upper_squares : lower_squares;
      if (step && start == 0)
        memory_.squares[row] = is_real(row) ? step_scale(row, memory_.squares[row]) : 0;
      scale = memory_.squares[row];
    }
    if (!step) return;
    const auto first_lane = static_cast<int>(lane() / 4 * 4);
    const float upper_scale = __shfl_sync(kWholeWarp, scale, first_lane);
    const float lower_scale = __shfl_sync(kWholeWarp, scale, first_lane + 1);
    write_step(upper, start, upper_gradient, upper_scale);
    write_step(upper + 8, start, lower_gradient, lower_scale);
  }

  __device__ float step_scale(uint32_t row, float squares) const {
    const float mean_square = __fdividef(squares, static_cast<float>(plan_.inputs.dimensions));
    if (holds()) {
      batch_.held.mean_squares[held_entry(row)] = mean_square;
      return 1;
    }
    float* accumulators =
        row < kTilePositions ? plan_.inputs.accumulators : plan_.contexts.accumulators;
    const float before = atomicAdd(accumulators + memory_.node[slot_of(row)], mean_square);
    return adagrad_scale(batch_.rate.at(index_, batch_.tile_count), before + mean_square);
  }

  __device__ void write_step(uint32_t row, uint32_t start, const RowGradient& gradient,
                             float scale) const {
    if (scale == 0) return;
    const uint32_t stride = plan_.inputs.stride;
    const uint32_t own = start + lane() % 4 * 4;
    char* target = holds() ? reinterpret_cast<char*>(batch_.held.gradients +
                                                     uint64_t{held_entry(row)} * stride + own)
                           : reinterpret_cast<char*>(table_row(row) + own);
#pragma unroll
    for (uint32_t part = 0; part < kChunk / kGroup; ++part) {
      if (start + part * kGroup >= stride) break;
      const float2 low = unpack_bfloats(gradient.values[2 * part]);
      const float2 high = unpack_bfloats(gradient.values[2 * part + 1]);
      const float4 step{scale * low.x, scale * low.y, scale * high.x, scale * high.y};
      if (holds()) {
        reinterpret_cast<float4*>(target)[part * kGroup / 4] = step;
      } else {
        add_quad(reinterpret_cast<Value*>(target) + part * kGroup, step,
                 &memory_.rows[row][8 * part + lane() % 4]);
      }
    }
  }

  const TileBatch& batch_;
  const SkipGramPlan& plan_;
  TileMemory<kChunk>& memory_;
  uint32_t index_;
  uint32_t thread_ = fresh_thread_index();
  uint32_t centres_ = 0;
  uint32_t columns_ = 0;
};

}  // namespace warpwalk::cuda
