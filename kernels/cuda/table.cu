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

class DeviceTable final : public Table {
 public:
  DeviceTable(SharedDevice device, uint32_t rows, uint32_t dimensions, TableStart start)
      : device_(std::move(device)),
        values_(uint64_t{rows} * round_up(dimensions, kRowMultiple), "a table of vectors"),
        accumulators_(rows, "the optimiser"),
        view_{values_.data(), accumulators_.data(), rows, dimensions,
              round_up(dimensions, kRowMultiple)} {
    const Stream stream;
    launch(start_table, Geometry::covering(values_.size() / 4), stream, "filling a table", view_,
           start);
    stream.wait("filling a table");
  }

  TableView view() const override { return view_; }

  void read_rows(uint32_t first, std::span<float> values) const override {
    device_->download_rows(values.data(), view_.row(first), view_.stride * sizeof(float),
                           view_.dimensions * sizeof(float), values.size() / view_.dimensions);
  }

  void write_rows(uint32_t first, std::span<const float> values) override {
    device_->upload_rows(view_.row(first), view_.stride * sizeof(float), values.data(),
                         view_.dimensions * sizeof(float), values.size() / view_.dimensions);
  }

  void read_accumulators(uint32_t first, std::span<float> values) const override {
    device_->download(values, view_.accumulators + first);
  }

  void write_accumulators(uint32_t first, std::span<const float> values) override {
    device_->upload(view_.accumulators + first, values);
  }

 private:
  SharedDevice device_;
  DeviceArray<float> values_;
  DeviceArray<float> accumulators_;
  TableView view_;
};

}  // namespace

std::unique_ptr<Table> make_table(const SharedDevice& device, uint32_t rows, uint32_t dimensions,
                                  TableStart start) {
  return std::make_unique<DeviceTable>(device, rows, dimensions, start);
}

}  // namespace warpwalk::cuda
