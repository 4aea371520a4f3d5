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

  uint64_t free_memory() const override {
    // Kernels are loaded on first use, allocations are rounded up, and --deterministic holds
    // gradients.
    constexpr size_t kReserve = 512 << 20;
    size_t free = 0;
    size_t total = 0;
    device_->select();
    check(cudaMemGetInfo(&free, &total), "asking for the free memory");
    return greater<size_t>(free - lesser(free / 2, kReserve), 1);
  }

  std::unique_ptr<Table> make_table(uint32_t rows, uint32_t dimensions, TableStart start) override {
    return cuda::make_table(selected(), rows, dimensions, start);
  }

  std::unique_ptr<WalkEngine> make_walks(const WalkPlan& plan) override {
    return make_walk_engine(selected(), plan);
  }

  std::unique_ptr<SkipGramEngine> make_skipgram(const SkipGramPlan& plan, Concurrency concurrency,
                                                DeviceRoom room) override {
    return cuda::make_skipgram(selected(), plan, concurrency, room);
  }

  std::unique_ptr<TripleEngine> make_triples(const TriplePlan& plan,
                                             Concurrency concurrency) override {
    return make_triple_engine(selected(), plan, concurrency);
  }

  std::unique_ptr<SearchEngine> make_search(const Candidates& candidates) override {
    return cuda::make_search(selected(), candidates);
  }

 private:
  const SharedDevice& selected() const {
    device_->select();
    return device_;
  }

  int index_;
  SharedDevice device_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(int index, Tuning tuning) {
  return std::make_unique<DeviceBackend>(index, tuning);
}

}  // namespace warpwalk::cuda
