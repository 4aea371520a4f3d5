// A table of vectors and its optimiser, row-wise Adagrad (Duchi et al., 2011).
#pragma once

#include <cmath>
#include <span>

#include "common/half.h"
#include "common/random.h"

namespace warpwalk {

/// Rows are padded with zeros to whole cache lines, which is also a tensor core's step.
inline constexpr uint32_t kRowMultiple = 16;

struct TableView {
  void* values = nullptr;
  float* accumulators = nullptr;  ///< Per row: the sum so far of its gradients' mean squares.
  uint32_t rows = 0;
  uint32_t dimensions = 0;
  uint32_t stride = 0;
  bool half = false;         ///< Whether the values are `Half`, and not float.
  bool unit_length = false;  ///< Whether a row is scaled back to length 1 after each step.

  WW_HOST_DEVICE uint32_t row_bytes() const { return stride * (half ? 2 : 4); }
  WW_HOST_DEVICE char* row_start(uint32_t index) const {
    return static_cast<char*>(values) + uint64_t{index} * row_bytes();
  }
  template <class Value = float>
  WW_HOST_DEVICE Value* row(uint32_t index) const {
    return static_cast<Value*>(values) + uint64_t{index} * stride;
  }
};

/// How a new table is filled and stored. Its values start uniform in +-`amplitude`.
struct TableStart {
  uint64_t seed = 0;
  float amplitude = 0;
  float accumulator = 0;
  bool half = false;
  bool on_host = false;  ///< For a GPU: in pinned host memory, to be trained through a cache.

  /// A view with no memory yet.
  TableView shape(uint32_t rows, uint32_t dimensions) const {
    return {.rows = rows,
            .dimensions = dimensions,
            .stride = round_up(dimensions, kRowMultiple),
            .half = half};
  }
};

/// Sets values [4 * quad, 4 * quad + 4) of a row.
template <class Philox>
WW_HOST_DEVICE void start_quad(const TableView& table, const TableStart& start, uint32_t row,
                               uint32_t quad) {
  RandomBlock bits{};
  if (start.amplitude != 0)
    bits = random_block<Philox>(start.seed, Purpose::kInitialRow, row, quad);
  const auto set = [&](uint32_t column, uint32_t word) {
    const bool random = column < table.dimensions && start.amplitude != 0;
    const float value = random ? (2 * unit_float(word) - 1) * start.amplitude : 0;
    if (table.half) {
      table.row<Half>(row)[column] = to_half(value);
    } else {
      table.row(row)[column] = value;
    }
  };
  set(4 * quad, bits.a);
  set(4 * quad + 1, bits.b);
  set(4 * quad + 2, bits.c);
  set(4 * quad + 3, bits.d);
  if (quad == 0) table.accumulators[row] = start.accumulator;
}

/// What a gradient is multiplied by, given the accumulator with that gradient already added.
WW_HOST_DEVICE inline float adagrad_scale(float rate, float accumulator) {
  return rate / sqrtf(accumulator);
}

/// The factor that scales a row with this sum of squares to length 1.
WW_HOST_DEVICE inline float to_unit_length(float sum_of_squares) {
  return 1 / sqrtf(greater(sum_of_squares, 1e-20F));
}

/// The learning rate at the two ends of a batch.
struct RateRamp {
  float first = 0;
  float last = 0;

  WW_HOST_DEVICE float at(uint64_t index, uint64_t count) const {
    return first + (last - first) * (static_cast<float>(index) / static_cast<float>(count));
  }
};

/// Owns a table on some device. Transfers wait for that device, and hold rows without padding.
class Table {
 public:
  virtual ~Table() = default;
  virtual TableView view() const = 0;
  /// Fills it as a new table is filled. How it is stored does not change.
  virtual void restart(const TableStart& start) = 0;
  virtual void read_rows(uint32_t first, std::span<float> values) const = 0;
  virtual void write_rows(uint32_t first, std::span<const float> values) = 0;
  virtual void read_accumulators(uint32_t first, std::span<float> values) const = 0;
  virtual void write_accumulators(uint32_t first, std::span<const float> values) = 0;
};

}  // namespace warpwalk
