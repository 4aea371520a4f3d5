#include <fmt/format.h>

#include <algorithm>

#include "base/options/settings.h"
#include "base/parallel.h"
#include "graph/reshape.h"
#include "models/skipgram/skipgram_model.h"
#include "models/whole_graph/builder.h"
#include "models/whole_graph/methods.h"
#include "models/whole_graph/settings.h"
#include "runtime/self_check.h"
#include "warpwalk/options.h"

namespace warpwalk {
namespace {

std::string fingerprint(const Collection& collection) {
  uint64_t hash = 0;
  for (uint32_t graph = 0; graph < collection.size(); ++graph)
    hash = mix_bits(hash + structure_hash(collection, graph));
  return fmt::format("{:016x}", hash);
}

DeviceJob job_for(const Collection& collection, const CollectionSettings& options,
                  const DriverOptions& driver) {
  if (options.method == GraphMethod::kSubtrees) return {};
  if (options.method == GraphMethod::kAnonymousWalks) {
    const uint64_t counts = std::min<uint64_t>(
        uint64_t{collection.size()} * PatternTable(options.anonymous_length).count(),
        kMostPatternCounts);
    const DeviceJob memory =
        graph_job(collection.together, (counts + collection.together.nodes()) * sizeof(uint32_t));
    return {1e-7 * collection.size() * walks_needed(options), [memory](Backend& backend) {
              check_patterns(backend);
              return memory.try_gpu(backend);
            }};
  }
  // The rows are not known yet. There is at most one for each graph and for each colour.
  const uint64_t nodes = collection.together.nodes();
  const uint64_t colours = std::min<uint64_t>(nodes * (options.iterations + 1), kMostColours);
  const GraphSize size{collection.size() + colours, collection.together.targets.size() + 4 * nodes};
  const double tokens = 20.0 * static_cast<double>(nodes) * options.num_walks;
  return with_walks(
      skipgram_job(size, resolve(TrainOptions{.dimensions = options.dimensions, .refine = false}),
                   driver, tokens),
      {}, tokens);
}

GraphVectors embed_by_method(const GraphTask& task) {
  if (task.options.method == GraphMethod::kSubtrees) return embed_by_subtrees(task);
  if (task.options.method == GraphMethod::kAnonymousWalks) return embed_by_distribution(task);
  return embed_by_training(task);
}

}  // namespace

RunStats GraphTask::save(const std::vector<NamedTable>& tables) const {
  Job job{.unit = "graphs", .tables = tables};
  job.describe = [&](std::vector<TensorSource>& tensors, Metadata&) {
    if (!tables.empty()) add_names(tensors, "names", tables[0].rows);
  };
  RunStats stats = driver.run(job);
  stats.items = collection.size();
  return stats;
}

Graph with_virtual_nodes(const Graph& graph, const Collection& collection, bool by_member,
                         Names names, unsigned threads) {
  std::vector<EdgeBlock> blocks{
      {.direction = graph.directed ? Declared::kDirected : Declared::kNothing},
      {.direction = Declared::kSymmetric}};
  for_each_edge(graph, [&](uint32_t source, uint32_t target, float weight) {
    blocks[0].ends.insert(blocks[0].ends.end(), {source, target});
    if (graph.weighted()) blocks[0].weights.push_back(weight);
  });
  for (uint32_t index = 0; index < collection.size(); ++index) {
    for (uint32_t node = collection.first_node[index]; node < collection.first_node[index + 1];
         ++node) {
      blocks[1].ends.insert(blocks[1].ends.end(),
                            {graph.nodes() + index, by_member ? collection.members[node] : node});
    }
  }
  if (graph.weighted()) {
    const GraphFacts facts = describe(graph);
    blocks[1].weights.assign(
        blocks[1].size(),
        static_cast<float>(facts.total_weight / static_cast<double>(facts.edges)));
  }
  Graph joined{.names = std::move(names)};
  build_csr(std::move(blocks), {joined.nodes(), graph.directed, graph.weighted()},
            resolve_threads(threads), joined);
  return joined;
}

Vectors pool(const Collection& collection, uint32_t dimensions, bool mean, unsigned threads,
             const std::function<void(uint32_t, std::span<float>)>& add_node) {
  Buffer<float> values(size_t{collection.size()} * dimensions);
  parallel_for(
      resolve_threads(threads), collection.size(), 64, [&](uint64_t begin, uint64_t end, unsigned) {
        for (uint64_t graph = begin; graph < end; ++graph) {
          const auto row = values.span().subspan(graph * dimensions, dimensions);
          const uint32_t nodes = collection.first_node[graph + 1] - collection.first_node[graph];
          for (uint32_t i = 0; i < nodes; ++i) add_node(collection.first_node[graph] + i, row);
          for (float& value : row) value /= static_cast<float>(mean ? std::max(nodes, 1U) : 1);
        }
      });
  return {collection.names, dimensions, Array<float>::adopt(std::move(values))};
}

GraphVectors embed_graphs(const Collection& given_collection, const CollectionOptions& given,
                          const DriverOptions& given_driver, const Monitor& monitor) {
  if (given_collection.size() == 0) throw InputError("there is no graph to embed");
  const std::string& start = given_driver.init;
  DriverOptions driver_options = given_driver;
  driver_options.freeze = given_driver.freeze || !start.empty();
  // Sets of nodes may also start from any model or vectors of their large graph's nodes.
  const bool has_whole = given_collection.whole.nodes() > 0;
  const bool starts_from_nodes =
      has_whole && !start.empty() && model_kind(start) != ModelKind::kWholeGraph;
  std::optional<SavedModel> saved;
  if (!start.empty() && (!starts_from_nodes || is_saved_model(start)))
    saved.emplace(start, starts_from_nodes ? ModelKind::kSkipGram : ModelKind::kWholeGraph,
                  starts_from_nodes ? Hold::kMap : Hold::kCopy);
  const CollectionSettings options =
      saved ? resolve_settings(given, *saved) : resolve_settings(given);
  const bool on_nodes = options.method == GraphMethod::kSum ||
                        options.method == GraphMethod::kMean ||
                        options.method == GraphMethod::kVirtualNode;
  if (starts_from_nodes && !on_nodes)
    throw InputError(start + ": vectors of nodes serve only --method sum, mean or virtual-node");
  if (has_whole && on_nodes && (start.empty() || starts_from_nodes))
    return embed_subgraphs(given_collection, options, driver_options, monitor);

  const std::optional<Collection> relabelled =
      saved ? relabel_for(*saved, options, given_collection, monitor) : std::nullopt;
  const Collection& collection = relabelled ? *relabelled : given_collection;
  if (saved && !driver_options.seed) driver_options.seed = saved->count("seed");
  if (options.method == GraphMethod::kSubtrees && !driver_options.seed) driver_options.seed = 0;
  Driver driver(
      driver_options, ModelKind::kWholeGraph, recorded_settings(options, collection),
      [&] { return fingerprint(collection); }, job_for(collection, options, driver_options),
      monitor);
  const GraphTask task{collection, options, driver, saved ? &*saved : nullptr};
  GraphVectors result = embed_by_method(task);
  if (const auto zeros = std::ranges::count(rows_with_vectors(result.vectors), false); zeros > 0)
    monitor.note(
        fmt::format("{} graphs have nothing that the model knows, and get a zero vector", zeros));
  return result;
}

}  // namespace warpwalk
