#include "runtime/memory_plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/memory.h"
#include "base/parallel.h"
#include "base/text.h"
#include "warpwalk/error.h"

namespace warpwalk {
namespace {

/// Per node: visits, the law of negatives with its offsets, and the work space that builds them.
constexpr uint64_t kHostBytesPerNode = 8 + 8 + 4 + 16;
/// Per node: the law of negatives with its offsets. The pilot pass's counts are gone by then.
constexpr uint64_t kDeviceBytesPerNode = 8 + 4;
/// Per node, where the tables lie on the GPU: what its record holds beside the offset.
constexpr uint64_t kRecordBytes = 12;
/// Per node, for refinement: the scale of its row, and its place on the diagonal.
constexpr uint64_t kMatrixBytesPerNode = 8 + 4;
/// A token in two batches of 8 bytes each, and in a padded walk.
constexpr uint64_t kBytesPerBatchToken = 20;
/// Beside a held gradient: its mean square, and its key with room to sort it.
constexpr uint64_t kBytesPerHeldRow = 4 + 2 * 8;

/// Batches take at most a sixteenth of a GPU's memory. But they decide the order of the steps, so a
/// deterministic run sizes them by the graph alone.
uint64_t batch_tokens_for(const GraphSize& size, uint64_t device_limit, bool deterministic) {
  if (deterministic) return std::min<uint64_t>(16 * size.nodes, 1 << 20);
  return std::min<uint64_t>(device_limit / (16 * kBytesPerBatchToken), 1 << 23);
}

std::string size_text(uint64_t bytes) {
  const auto value = static_cast<double>(bytes);
  return value >= 1e9 ? fmt::format("{:.1f} GB", value / 1e9)
                      : fmt::format("{:.1f} MB", value / 1e6);
}

[[noreturn]] void refuse(const MemoryPlan& plan, std::string_view remedy) {
  const bool host = plan.host_bytes() > plan.host_limit;
  throw InputError(fmt::format("this run needs {} of {} memory, and {} is available; {}",
                               size_text(host ? plan.host_bytes() : plan.device_bytes()),
                               host ? "host" : "GPU",
                               size_text(host ? plan.host_limit : plan.device_limit), remedy));
}

uint64_t graph_bytes(const GraphSize& size) {
  return 8 * (size.nodes + 1) + size.arcs * (size.weighted ? 8 : 4);
}
uint64_t name_bytes(const GraphSize& size) { return size.name_bytes + 8 * size.nodes; }

MemoryPlan plan_training(const GraphSize& size, const TrainSettings& options, uint64_t host_limit,
                         uint64_t device_limit, unsigned threads, bool deterministic) {
  const uint64_t gpu = device_limit > 0 ? 1 : 0;
  const uint64_t stride = round_up(options.dimensions, kRowMultiple);
  const uint64_t row_pair = 2 * stride * (options.in_halves() ? 2 : 4);
  const uint64_t optimiser_pair = 2 * sizeof(float);
  const uint64_t walk_tables = size.weighted ? size.arcs * (options.second_order() ? 12 : 8) : 0;
  const uint64_t batch =
      std::max<uint64_t>(batch_tokens_for(size, device_limit, deterministic), options.walk_length);
  const uint64_t held_tiles =
      deterministic
          ? std::min(most_tiles_in_flight(static_cast<uint32_t>(size.nodes)), kMostHeldTiles)
          : 0;
  const uint64_t held_bytes =
      held_tiles * (kTilePositions + kTileColumns) * (stride * sizeof(float) + kBytesPerHeldRow);
  MemoryPlan plan{.device = gpu == 1 ? "cuda" : "cpu",
                  .host_limit = host_limit,
                  .device_limit = device_limit,
                  .batch_tokens = batch,
                  .deterministic = deterministic};
  plan.items = {
      {"graph", graph_bytes(size), gpu * (8 * (size.nodes + 1) + 4 * size.arcs)},
      {"names", name_bytes(size), 0},
      {"walk tables", walk_tables, gpu * walk_tables},
      {"sampling", kHostBytesPerNode * size.nodes, gpu * kDeviceBytesPerNode * size.nodes},
      {"buffers", (16 << 20) + uint64_t{threads} * (8 << 20),
       gpu * (kBytesPerBatchToken * batch + held_bytes)}};
  const uint64_t room = device_limit - std::min(device_limit, plan.device_bytes());
  if (size.nodes * (row_pair + optimiser_pair + kRecordBytes) <= room) {
    plan.items.insert(plan.items.end(),
                      {{"tables", 0, size.nodes * row_pair},
                       {"optimiser", 0, size.nodes * (optimiser_pair + kRecordBytes)}});
    return plan;
  }
  // A cache also needs a slot number for each node, and a node number for each slot.
  const uint64_t index = gpu * 4 * size.nodes;
  const uint64_t fitting = (room - std::min(room, index)) / (row_pair + optimiser_pair + 4);
  // A deterministic round must fit whole, or its length would depend on the memory.
  const uint64_t fewest = std::max<uint64_t>(held_tiles, 1) * kTileColumns;
  plan.cached_rows = static_cast<uint32_t>(gpu * std::max(std::min(fitting, size.nodes), fewest));
  plan.items.insert(
      plan.items.end(),
      {{"tables", size.nodes * row_pair, index + plan.cached_rows * (row_pair + 4)},
       {"optimiser", size.nodes * optimiser_pair, plan.cached_rows * optimiser_pair}});
  return plan;
}

/// Refinement comes last, and never decides where the tables lie. On a GPU it adds at most a
/// quarter to what training takes; what does not fit in that lies in pinned host memory.
void add_refinement(MemoryPlan& plan, const GraphSize& size, uint64_t stride, unsigned threads) {
  const uint64_t parts = size.directed ? 2 : 1;
  const uint64_t square = stride * stride * sizeof(double);
  const uint64_t matrix = kMatrixBytesPerNode * size.nodes;
  const uint64_t work = parts * size.arcs + sizeof(float) * size.nodes;
  uint64_t host = matrix + (parts - 1) * graph_bytes(size) + 4 * square;
  if (plan.device_limit == 0) {
    host += work + threads * square;
  } else {
    // Its blocks of rows take half of the room, and so it asks for twice their size.
    const uint64_t blocks =
        std::min(2 * sizeof(float) * stride * size.nodes, kMostBlockBytes) + 4 * square;
    const uint64_t wanted = std::max(matrix + parts * graph_bytes(size) + work, blocks) + blocks;
    const uint64_t taken = std::min(plan.device_bytes(), plan.device_limit);
    plan.product_room = std::min({wanted, plan.device_limit - taken, taken / 4});
    if (plan.product_room < wanted) host += wanted;
  }
  plan.items.push_back({"refinement", host, plan.product_room});
}

MemoryPlan plan_within(const GraphSize& size, const TrainSettings& options, uint64_t host_limit,
                       uint64_t device_limit, unsigned threads, bool deterministic) {
  MemoryPlan plan = plan_training(size, options, host_limit, device_limit, threads, deterministic);
  if (!options.refine && !options.fast) return plan;
  if (plan.cached_rows > 0) {
    // A cache would fill the card, and leave no room for the product's blocks of rows.
    const uint64_t spared = std::min(device_limit / 16, 2 * kMostBlockBytes);
    const MemoryPlan tighter =
        plan_training(size, options, host_limit, device_limit - spared, threads, deterministic);
    if (tighter.fits()) plan = tighter;
    plan.device_limit = device_limit;
  }
  add_refinement(plan, size, round_up(options.dimensions, kRowMultiple), threads);
  return plan;
}

}  // namespace

GraphSize GraphSize::of(const Graph& graph) {
  return {graph.nodes(), graph.targets.size(), graph.names.bytes().size(), graph.weighted(),
          graph.directed};
}

uint64_t MemoryPlan::host_bytes() const {
  return std::transform_reduce(items.begin(), items.end(), uint64_t{0}, std::plus(),
                               std::mem_fn(&MemoryItem::host_bytes));
}

uint64_t MemoryPlan::device_bytes() const {
  return std::transform_reduce(items.begin(), items.end(), uint64_t{0}, std::plus(),
                               std::mem_fn(&MemoryItem::device_bytes));
}

MemoryPlan plan_memory(const GraphSize& size, const TrainOptions& options, uint64_t host_limit,
                       uint64_t device_limit, unsigned threads, bool deterministic) {
  return plan_within(size, resolve(options), host_limit, device_limit, threads, deterministic);
}

MemoryPlan plan_on(const Backend& backend, const GraphSize& size, const TrainSettings& options,
                   const DriverOptions& driver) {
  MemoryPlan plan =
      plan_within(size, options, available_memory() + graph_bytes(size) + name_bytes(size),
                  std::min(backend.free_memory(), options.device_memory),
                  resolve_threads(driver.threads), driver.deterministic);
  plan.device = backend.name();
  return plan;
}

void check_fits(const MemoryPlan& plan, const GraphSize& size, const TrainSettings& options,
                unsigned threads) {
  if (plan.fits()) return;
  const auto fits = [&](const TrainSettings& other, uint64_t device_limit) {
    return plan_within(size, other, plan.host_limit, device_limit, threads, plan.deterministic)
        .fits();
  };
  std::vector<std::string> remedies;
  if (plan.device_limit > 0 && fits(options, 0)) remedies.emplace_back("--device cpu");
  TrainSettings plain = options;
  plain.refine = false;
  if (fits(plain, plan.device_limit)) remedies.emplace_back("--no-refine");
  for (const Precision precision : {Precision::kSingle, Precision::kHalf}) {
    if (options.in_halves() && precision != options.precision) continue;
    TrainSettings smaller = options;
    smaller.precision = precision;
    while (smaller.dimensions > kRowMultiple && !fits(smaller, plan.device_limit))
      smaller.dimensions = round_up(smaller.dimensions, kRowMultiple) - kRowMultiple;
    if (!fits(smaller, plan.device_limit)) continue;
    remedies.emplace_back(
        trim(fmt::format("{} {}", precision == options.precision ? "" : "--precision fp16",
                         smaller.dimensions == options.dimensions
                             ? ""
                             : fmt::format("--dimensions {}", smaller.dimensions))));
  }
  refuse(plan, remedies.empty()
                   ? "no --precision or --dimensions would make it fit"
                   : fmt::format("it would fit with {}", fmt::join(remedies, ", or with ")));
}

void check_fits(const MemoryPlan& plan, const Graph& graph, const TrainOptions& options,
                unsigned threads) {
  check_fits(plan, GraphSize::of(graph), resolve(options), resolve_threads(threads));
}

MemoryPlan plan_transe(const Backend& backend, const KnowledgeGraph& graph, uint32_t dimensions,
                       bool validates) {
  MemoryPlan plan{.device = backend.name(),
                  .host_limit = available_memory(),
                  .device_limit = backend.free_memory()};
  const uint64_t gpu = plan.device_limit > 0 ? 1 : 0;
  const uint64_t row_bytes = (round_up(uint64_t{dimensions}, kRowMultiple) + 1) * sizeof(float);
  const uint64_t one_copy = (uint64_t{graph.entities.size()} + graph.relations.size()) * row_bytes;
  const uint64_t tables = (validates ? 2 : 1) * one_copy;
  const uint64_t gradients = uint64_t{most_chunks_in_flight(graph.entities.size())} * kChunkRows *
                             (row_bytes + sizeof(uint64_t));
  // Ranking reads the rows out. The CPU then lays them out again, while a GPU takes them in parts.
  const uint64_t ranking = validates ? (2 - gpu) * one_copy : 0;
  plan.items = {{"tables", (1 - gpu) * tables, gpu * tables},
                {"gradients", (1 - gpu) * gradients, gpu * gradients},
                {"triples", 0, gpu * graph.triples.size_bytes()},
                {"validation", ranking, 0}};
  return plan;
}

void check_transe_fits(const MemoryPlan& plan) {
  if (!plan.fits()) refuse(plan, "lower --dimensions");
}

}  // namespace warpwalk
