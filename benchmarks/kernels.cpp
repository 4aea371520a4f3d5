// Training rates of one back end, with no file read or written.
#include <benchmark/benchmark.h>

#include "common/random.h"
#include "cpu/backend.h"
#include "cpu/buffer.h"
#include "cpu/parallel.h"
#include "cuda/backend.h"
#include "train/self_check.h"
#include "train/walk_source.h"
#include "warpwalk/train.h"
#include "workload.h"

namespace warpwalk::benchmarks {
namespace {

void report_training(benchmark::State& state, const Graph& graph, const TrainOptions& options) {
  DriverOptions driver;
  driver.device = setting("WARPWALK_DEVICE", "cpu");
  try {
    while (state.KeepRunning())
      state.counters["tokens_per_second"] = train(graph, options, driver).stats.items_per_second;
  } catch (const Error& error) {
    state.SkipWithError(error.what());
  }
}

/// The whole driver. `share` caps the GPU's memory at that much of the tables, beside the graph.
void speed(benchmark::State& state, const char* precision, double q, double share) {
  const Graph& graph = power_law_graph();
  TrainOptions options{{.num_walks = on_gpu() && share == 0 ? 5U : 1U, .q = q}};
  options.precision = precision;
  if (share > 0) options.device_memory = std::to_string((share * 1024 + 128) * graph.nodes());
  report_training(state, graph, options);
}
BENCHMARK_CAPTURE(speed, fp32, "fp32", 1, 0)->Iterations(1);
BENCHMARK_CAPTURE(speed, fp16, "fp16", 1, 0)->Iterations(1);
BENCHMARK_CAPTURE(speed, node2vec, "fp32", 4, 0)->Iterations(1);
BENCHMARK_CAPTURE(speed, capped_at_a_quarter, "fp32", 1, 0.25)->Iterations(1);

void sweep(benchmark::State& state) {
  const auto value = [&](size_t index) { return static_cast<uint32_t>(state.range(index)); };
  const Graph& graph = power_law_graph();
  const auto backend = on_gpu() ? cuda::make_backend(0, {value(0), value(1), value(2), value(3)})
                                : cpu::make_backend(cpu::resolve_threads(0));
  check_against_cpu(*backend);
  const WalkSource source(*backend, graph, {}, 1, 1);
  const auto inputs = backend->make_table(graph.nodes(), 128, {1, 0.04F, 0.01F});
  const auto contexts = backend->make_table(graph.nodes(), 128, {2, 0.04F, 0.01F});
  std::vector<AliasSlot> noise(graph.nodes(), {UINT32_MAX, 0});
  const std::vector<float> offsets(graph.nodes(), 1.6F);
  const auto engine =
      backend->make_skipgram({inputs->view(), contexts->view(), noise.data(), offsets.data(),
                              Tiling::of(10, 80, true), 1, 5, 0.01F, graph.nodes()},
                             {graph.nodes() / 256}, {});
  const uint32_t batch = engine->batch_tokens() / 80;
  Tally tally;
  for (uint64_t first = 0; state.KeepRunning();) {
    for (int i = 0; i < (on_gpu() ? 8 : 1); ++i, first += batch)
      tally += engine->train_walks(source.engine().plan(), first, batch, {0.05F, 0.05F});
    tally += engine->finish();
  }
  state.SetItemsProcessed(static_cast<int64_t>(tally.items));
}
BENCHMARK(sweep)
    ->ArgNames({"chunk", "in_flight", "tiles_per_block", "waves"})
    ->UseRealTime()
    ->Args({128, 0, 8, 256})
    ->Args({64, 0, 8, 256})
    ->Args({128, 132, 8, 256})
    ->Args({128, 264, 8, 256})
    ->Args({128, 0, 1, 256})
    ->Args({128, 0, 64, 256})
    ->Args({128, 0, 8, 64})
    ->Args({128, 0, 8, 1024});

/// Twenty random arcs from each node, as many as ten undirected edges give, written in place.
Graph regular_graph(uint32_t nodes) {
  constexpr uint64_t kDegree = 20;
  cpu::Buffer<uint32_t> targets(nodes * kDegree);
  cpu::Buffer<uint64_t> offsets(uint64_t{nodes} + 1);
  cpu::parallel_for(
      cpu::resolve_threads(0), nodes, 1 << 16, [&](uint64_t begin, uint64_t end, unsigned) {
        for (uint64_t node = begin; node < end; ++node) {
          offsets[node + 1] = (node + 1) * kDegree;
          // One target from each twentieth of the nodes keeps the row sorted and free of repeats.
          for (uint64_t i = 0; i < kDegree; ++i)
            targets[node * kDegree + i] =
                i * (nodes / kDegree) + mix_bits(node * kDegree + i) % (nodes / kDegree);
        }
      });
  return {.names = Names::numbered(nodes),
          .offsets = Array<uint64_t>::adopt(std::move(offsets)),
          .targets = Array<uint32_t>::adopt(std::move(targets)),
          .directed = true};
}

void huge(benchmark::State& state) {
  TrainOptions options{{.num_walks = 1}};
  options.precision = "fp16";
  report_training(state, regular_graph(std::stoul(setting("WARPWALK_HUGE_NODES", "100000"))),
                  options);
}
BENCHMARK(huge)->Iterations(1);

}  // namespace
}  // namespace warpwalk::benchmarks
