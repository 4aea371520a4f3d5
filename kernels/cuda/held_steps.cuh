// Deterministic training: blocks write their gradients here in place of adding them, and each row
// then takes its steps in the order of the entries.
#pragma once

#include "common/table.h"
#include "cuda/runtime.cuh"

namespace warpwalk::cuda {

struct HeldView {
  static constexpr uint64_t kUnused = ~uint64_t{0};
  static constexpr uint32_t kEntryBits = 24;

  float* gradients = nullptr;  ///< A padded row per entry.
  float* mean_squares = nullptr;
  uint64_t* keys = nullptr;

  /// Sorts by table, then row, then entry.
  WW_HOST_DEVICE static uint64_t key(bool second_table, uint32_t row, uint32_t entry) {
    return (((uint64_t{second_table ? 1U : 0U} << 32) | row) << kEntryBits) | entry;
  }
};

class HeldSteps {
 public:
  HeldSteps(uint32_t entries, uint32_t stride);

  HeldView view() const { return {gradients_.data(), mean_squares_.data(), keys_.data()}; }
  /// Applies the first `entries` entries, whose keys must all have been written.
  void apply_async(const TableView& first_table, const TableView& second_table, uint32_t entries,
                   float rate, const Stream& stream);

 private:
  DeviceArray<float> gradients_;
  DeviceArray<float> mean_squares_;
  DeviceArray<uint64_t> keys_;
  Workspace workspace_;
};

}  // namespace warpwalk::cuda
