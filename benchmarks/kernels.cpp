// Training and search rates of one back end, with no file read or written.
#include <benchmark/benchmark.h>

#include <algorithm>

#include "base/buffer.h"
#include "base/parallel.h"
#include "common/random.h"
#include "cpu/backend.h"
#include "cuda/backend.h"
#include "runtime/self_check.h"
#include "runtime/walk_source.h"
#include "warpwalk/search.h"
#include "warpwalk/train.h"
#include "workload.h"

namespace warpwalk::benchmarks {
namespace {

void report_training(benchmark::State& state, const Graph& graph, const TrainOptions& options) {
  DriverOptions driver;
  driver.device = setting("WARPWALK_DEVICE", "cpu");
  try {
    while (state.KeepRunning()) {
      const RunStats stats = train(graph, options, driver).stats;
      state.counters["tokens"] = static_cast<double>(stats.items);
      state.counters["tokens_per_second"] = stats.items_per_second;
      for (const auto& [name, value] : stats.figures) state.counters[name] = value;
      for (const auto& [phase, seconds] : stats.seconds) state.counters[phase] = seconds;
    }
  } catch (const Error& error) {
    state.SkipWithError(error.what());
  }
}

/// The whole driver. `share` caps the GPU's memory at that much of the tables, beside the graph.
void speed(benchmark::State& state, const char* precision, double q, double share) {
  const Graph& graph = power_law_graph();
  TrainOptions options{{.num_walks = on_gpu() && share == 0 ? 10U : 1U, .q = q}};
  options.precision = precision;
  if (share > 0) options.device_memory = std::to_string((share * 1024 + 128) * graph.nodes());
  report_training(state, graph, options);
}
BENCHMARK_CAPTURE(speed, fp32, "fp32", 1, 0)->Iterations(1);
BENCHMARK_CAPTURE(speed, fp16, "fp16", 1, 0)->Iterations(1);
BENCHMARK_CAPTURE(speed, node2vec, "fp32", 4, 0)->Iterations(1);
BENCHMARK_CAPTURE(speed, capped_at_a_quarter, "fp32", 1, 0.25)->Iterations(1);

/// The spectral start is within "prepare".
void speed_when_fast(benchmark::State& state) {
  report_training(state, power_law_graph(), {.fast = true});
}
BENCHMARK(speed_when_fast)->Iterations(1);

/// Every vector's ten nearest by dot product, from host memory to host memory.
void speed_of_neighbors(benchmark::State& state) {
  const uint32_t rows = power_law_graph().nodes() / 4;
  std::vector<float> values(size_t{rows} * 128);
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = unit_float(static_cast<uint32_t>(mix_bits(i))) - 0.5F;
  const Vectors vectors(Names::numbered(rows), 128, Array<float>::adopt(std::move(values)));
  while (state.KeepRunning()) {
    neighbors(vectors, find_rows(vectors.names(), {}), {.metric = "dot"},
              [](uint32_t, std::span<const Match>) {}, {setting("WARPWALK_DEVICE", "cpu")});
  }
}
BENCHMARK(speed_of_neighbors)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);

void sweep(benchmark::State& state) {
  const auto value = [&](size_t index) { return static_cast<uint32_t>(state.range(index)); };
  const Graph& graph = power_law_graph();
  const auto backend = on_gpu() ? cuda::make_backend(0, {value(2), value(3), value(4)})
                                : cpu::make_backend(resolve_threads(0));
  check_skipgram(*backend, {value(1), value(0) == 16});
  const WalkSource source(*backend, graph, {}, 1, 1);
  const auto inputs =
      backend->make_table(graph.nodes(), value(1), {1, 0.04F, 0.01F, value(0) == 16});
  const auto contexts =
      backend->make_table(graph.nodes(), value(1), {2, 0.04F, 0.01F, value(0) == 16});
  std::vector<AliasSlot> noise(graph.nodes(), {UINT32_MAX, 0});
  const std::vector<float> offsets(graph.nodes(), 1.6F);
  std::vector<uint64_t> visits(graph.nodes());
  for (uint32_t node = 0; node < graph.nodes(); ++node) visits[node] = graph.neighbors(node).size();
  const auto engine =
      backend->make_skipgram({inputs->view(), contexts->view(), noise.data(), offsets.data(),
                              Tiling::of(10, 80, true), 1, 5, 0.01F, graph.nodes()},
                             {graph.nodes() / 256}, {.visits = visits});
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
    ->ArgNames({"bits", "dimensions", "in_flight", "tiles_per_block", "waves"})
    ->UseRealTime()
    ->MinTime(0.1)
    ->ArgsProduct({{32, 16}, {16, 64, 100, 128, 512}, {0}, {8}, {256}})
    ->ArgsProduct({{32, 16}, {128}, {64}, {8}, {256}})
    ->ArgsProduct({{32, 16}, {128}, {0}, {2, 16}, {256}})
    ->ArgsProduct({{32, 16}, {128}, {0}, {8}, {64}});

/// Each node has an edge to where ten random permutations send it, written in place.
Graph regular_graph(uint32_t nodes) {
  constexpr uint64_t kDegree = 20;
  Buffer<uint32_t> targets(nodes * kDegree);
  Buffer<uint64_t> offsets(uint64_t{nodes} + 1);
  const unsigned threads = resolve_threads(0);
  parallel_each(threads, nodes, [&](uint32_t node) {
    for (uint64_t i = 0; i < kDegree; i += 2) {
      const uint32_t other = permute(node, nodes, mix_bits(i));
      targets[node * kDegree + i] = other;
      targets[other * kDegree + i + 1] = node;
    }
  });
  parallel_each(threads, nodes, [&](uint32_t node) {
    std::ranges::sort(targets.span().subspan(node * kDegree, kDegree));
    offsets[node + 1] = (node + 1) * kDegree;
  });
  return {.names = Names::numbered(nodes),
          .offsets = Array<uint64_t>::adopt(std::move(offsets)),
          .targets = Array<uint32_t>::adopt(std::move(targets))};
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
