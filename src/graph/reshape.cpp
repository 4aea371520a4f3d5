#include "graph/reshape.h"

#include "base/buffer.h"
#include "base/parallel.h"
#include "graph/csr.h"

namespace warpwalk {

Graph filter_edges(const Graph& graph, bool directed, unsigned threads,
                   const std::function<bool(uint32_t, uint32_t)>& keep) {
  std::vector<EdgeBlock> blocks;
  for_each_edge(graph, [&](uint32_t source, uint32_t target, float weight) {
    if (!keep(source, target)) return;
    if (blocks.empty() || blocks.back().size() == EdgeBlock::kUsualSize) blocks.emplace_back();
    blocks.back().ends.insert(blocks.back().ends.end(), {source, target});
    if (graph.weighted()) blocks.back().weights.push_back(weight);
  });
  Graph kept{.names = graph.names, .sides = graph.sides, .given_types = graph.given_types};
  build_csr(std::move(blocks), {graph.nodes(), directed, graph.weighted()},
            resolve_threads(threads), kept);
  return kept;
}

Graph undirected(const Graph& graph, unsigned threads) {
  return graph.directed
             ? filter_edges(graph, false, threads, [](uint32_t, uint32_t) { return true; })
             : graph;
}

// The arcs come in the order of their sources, so a counting sort needs no memory but the result's.
Graph reversed(const Graph& graph) {
  Buffer<uint64_t> offsets(uint64_t{graph.nodes()} + 2);
  for_each_edge(graph, [&](uint32_t, uint32_t target, float) { ++offsets[uint64_t{target} + 2]; });
  std::partial_sum(offsets.data(), offsets.data() + offsets.size(), offsets.data());
  Buffer<uint32_t> sources(graph.targets.size());
  Buffer<float> weights(graph.weights.size());
  for_each_edge(graph, [&](uint32_t source, uint32_t target, float weight) {
    const uint64_t arc = offsets[uint64_t{target} + 1]++;
    sources[arc] = source;
    if (graph.weighted()) weights[arc] = weight;
  });
  offsets.shrink(offsets.size() - 1);
  return {.names = graph.names,
          .offsets = Array<uint64_t>::adopt(std::move(offsets)),
          .targets = Array<uint32_t>::adopt(std::move(sources)),
          .weights = Array<float>::adopt(std::move(weights)),
          .sides = graph.sides,
          .directed = true};
}

}  // namespace warpwalk
