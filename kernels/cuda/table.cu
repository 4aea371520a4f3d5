// Tables in device memory, and in pinned host memory for training through a cache. One kernel fills
// both kinds, from the same random numbers as the CPU uses.
#include "common/host_rows.h"
#include "cuda/engines.cuh"
#include "cuda/philox.cuh"

namespace warpwalk::cuda {
namespace {

/// A thread sets four values.
__global__ void start_table(TableView table, TableStart start) {
  const uint32_t quads = table.stride / 4;
  for_each_item(uint64_t{table.rows} * quads, [&](uint64_t item) {
    start_quad<Philox>(table, start, static_cast<uint32_t>(item / quads),
                       static_cast<uint32_t>(item % quads));
  });
}

void fill(const Device& device, const TableView& view, const TableStart& start) {
  const OnGpu selected = device.select();
  const Stream stream;
  launch(start_table, Geometry::covering(uint64_t{view.rows} * view.stride / 4), stream,
         "filling a table", view, start);
  stream.wait("filling a table");
}

TableView placed(TableView view, char* values, float* accumulators) {
  view.values = values;
  view.accumulators = accumulators;
  return view;
}

/// Kernels reach pinned memory at the host's own addresses.
class PinnedTable final : public HostRows {
 public:
  PinnedTable(SharedDevice device, uint32_t rows, uint32_t dimensions, TableStart start)
      : device_(std::move(device)),
        values_(uint64_t{rows} * start.shape(rows, dimensions).row_bytes(), "a table of vectors"),
        accumulators_(rows, "the optimiser") {
    view_ = placed(start.shape(rows, dimensions), values_.data(), accumulators_.data());
    restart(start);
  }

  void restart(const TableStart& start) override { fill(*device_, view_, start); }

 private:
  SharedDevice device_;
  PinnedArray<char> values_;
  PinnedArray<float> accumulators_;
};

class DeviceTable final : public Table {
 public:
  DeviceTable(SharedDevice device, uint32_t rows, uint32_t dimensions, TableStart start)
      : device_(std::move(device)),
        values_(uint64_t{rows} * start.shape(rows, dimensions).row_bytes(), "a table of vectors"),
        accumulators_(rows, "the optimiser"),
        view_(placed(start.shape(rows, dimensions), values_.data(), accumulators_.data())) {
    restart(start);
  }

  TableView view() const override { return view_; }
  void restart(const TableStart& start) override { fill(*device_, view_, start); }

  void read_rows(uint32_t first, std::span<float> values) const override {
    std::vector<Half> halves(view_.half ? values.size() : 0);
    device_->download_rows(view_.half ? static_cast<void*>(halves.data()) : values.data(),
                           view_.row_start(first), view_.row_bytes(), packed_bytes(),
                           values.size() / view_.dimensions);
    std::ranges::transform(halves, values.begin(), [](Half half) { return from_half(half); });
  }

  void write_rows(uint32_t first, std::span<const float> values) override {
    std::vector<Half> halves(view_.half ? values.size() : 0);
    std::ranges::transform(values.first(halves.size()), halves.begin(),
                           [](float value) { return to_half(value); });
    device_->upload_rows(view_.row_start(first), view_.row_bytes(),
                         view_.half ? static_cast<const void*>(halves.data()) : values.data(),
                         packed_bytes(), values.size() / view_.dimensions);
  }

  void read_accumulators(uint32_t first, std::span<float> values) const override {
    device_->download(values, view_.accumulators + first);
  }

  void write_accumulators(uint32_t first, std::span<const float> values) override {
    device_->upload(view_.accumulators + first, values);
  }

 private:
  size_t packed_bytes() const {
    return size_t{view_.row_bytes()} / view_.stride * view_.dimensions;
  }

  SharedDevice device_;
  DeviceArray<char> values_;
  DeviceArray<float> accumulators_;
  TableView view_;
};

}  // namespace

std::unique_ptr<Table> make_table(const SharedDevice& device, uint32_t rows, uint32_t dimensions,
                                  TableStart start) {
  if (start.on_host) return std::make_unique<PinnedTable>(device, rows, dimensions, start);
  return std::make_unique<DeviceTable>(device, rows, dimensions, start);
}

}  // namespace warpwalk::cuda
