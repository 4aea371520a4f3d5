// The CUDA back end. It selects its GPU before it makes a table or an engine.
#include "cuda/engines.cuh"

namespace warpwalk::cuda {
namespace {

class DeviceBackend final : public Backend {
 public:
  DeviceBackend(int index, Tuning tuning)
      : index_(index), device_(std::make_shared<Device>(index, tuning)) {}

  std::string name() const override {
    return "cuda:" + std::to_string(index_) + " (" + device_->properties().name + ")";
  }

  uint64_t free_memory() const override { return device_->free_memory(); }

  std::unique_ptr<Table> make_table(uint32_t rows, uint32_t dimensions, TableStart start) override {
    const OnGpu selected = device_->select();
    return cuda::make_table(device_, rows, dimensions, start);
  }

  std::unique_ptr<WalkEngine> make_walks(const WalkPlan& plan) override {
    const OnGpu selected = device_->select();
    return make_walk_engine(device_, plan);
  }

  std::unique_ptr<SkipGramEngine> make_skipgram(const SkipGramPlan& plan, Concurrency concurrency,
                                                DeviceRoom room) override {
    const OnGpu selected = device_->select();
    return cuda::make_skipgram(device_, plan, concurrency, room);
  }

  std::unique_ptr<TripleEngine> make_triples(const TriplePlan& plan,
                                             Concurrency concurrency) override {
    const OnGpu selected = device_->select();
    return make_triple_engine(device_, plan, concurrency);
  }

  std::unique_ptr<ProductEngine> make_product(const SparseMatrix& matrix, uint32_t dimensions,
                                              uint64_t room) override {
    const OnGpu selected = device_->select();
    return cuda::make_product(device_, matrix, dimensions, room);
  }

  std::unique_ptr<SearchEngine> make_search(const Candidates& candidates) override {
    const OnGpu selected = device_->select();
    return cuda::make_search(device_, candidates);
  }

 private:
  int index_;
  SharedDevice device_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(int index, Tuning tuning) {
  const OnGpu selected(index);
  return std::make_unique<DeviceBackend>(index, tuning);
}

}  // namespace warpwalk::cuda
