// Arrays that lie on the card while there is room for them, and else in pinned host memory. Kernels
// reach both kinds, so a full card makes them slower but changes no result.
#pragma once

#include <algorithm>

#include "cuda/device.cuh"

namespace warpwalk::cuda {

template <class T>
class SpillingArray {
 public:
  SpillingArray() = default;

  /// What it takes of the card is subtracted from `room`.
  SpillingArray(uint64_t count, uint64_t& room, const char* purpose) {
    if (count * sizeof(T) > room) {
      on_host_.reserve(count, purpose);
    } else {
      on_card_.reserve(count, purpose);
      room -= count * sizeof(T);
    }
  }

  /// A copy of a host array. It is empty if `host` is null.
  SpillingArray(Device& device, const T* host, uint64_t count, uint64_t& room, const char* purpose)
      : SpillingArray(host == nullptr ? 0 : count, room, purpose) {
    if (host != nullptr) write(device, {host, count});
  }

  T* data() const { return spilled() ? on_host_.data() : on_card_.data(); }

  void write(Device& device, std::span<const T> values) const {
    if (!spilled()) return device.upload(data(), values);
    std::ranges::copy(values, data());
  }

  /// Reads the first `width` values of rows that lie `stride` apart.
  void read(Device& device, std::span<T> values, std::size_t width, std::size_t stride) const {
    const std::size_t rows = values.size() / width;
    if (!spilled())
      return device.download_rows(values.data(), data(), stride * sizeof(T), width * sizeof(T),
                                  rows);
    for (std::size_t row = 0; row < rows; ++row)
      std::copy_n(data() + row * stride, width, &values[row * width]);
  }

 private:
  bool spilled() const { return on_host_.size() > 0; }

  DeviceArray<T> on_card_;
  PinnedArray<T> on_host_;
};

}  // namespace warpwalk::cuda
