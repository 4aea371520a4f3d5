// A graph from arrays, by the same rules as from a file.
#include <fmt/format.h>

#include <cmath>

#include "base/bad_value.h"
#include "base/parallel.h"
#include "graph/builder.h"
#include "io/graphs/formats.h"
#include "warpwalk/node_types.h"
#include "warpwalk/options.h"

namespace warpwalk {

NodeFiles::NodeFiles(const ReadOptions& options) {
  if (!options.node_list.empty()) listed = read_name_list(options.node_list);
  if (!options.node_types.empty()) types = read_node_types(options.node_types);
}

Graph NodeFiles::finish(GraphBuilder&& builder) const {
  const Monitor& monitor = builder.monitor();
  Graph graph = std::move(builder).finish(listed);
  return types.pairs.empty() ? graph : with_node_types(std::move(graph), types, monitor);
}

Graph make_graph(const Names& names, std::span<const uint32_t> ends,
                 std::span<const double> weights, const ReadOptions& options, unsigned threads,
                 const Monitor& monitor) {
  validate(options);
  if (ends.size() % 2 != 0 || (!weights.empty() && 2 * weights.size() != ends.size())) {
    throw InputError("each edge needs two ends, and one weight if any has one");
  }
  const Phase phase(monitor, "building the graph");
  GraphBuilder builder(options, resolve_threads(threads), monitor);
  const bool bipartite = builder.bipartite();
  // A row has a node on each side that it is used on, and on the left if it is used on neither.
  std::vector<std::uint8_t> used(names.size());
  for (size_t i = 0; i < ends.size(); ++i) {
    if (ends[i] >= names.size()) throw InputError(fmt::format("edge {} has no such node", i / 2));
    if (bipartite) used[ends[i]] |= 1U << (i % 2);
  }
  std::array<std::vector<uint32_t>, 2> node;
  for (uint32_t row = 0; row < names.size() && bipartite; ++row) {
    node[0].push_back(used[row] != 2 ? builder.node(names[row], false) : kNoNode);
    node[1].push_back(used[row] >= 2 ? builder.node(names[row], true) : kNoNode);
  }
  if (!bipartite) builder.use_names(names);

  for (size_t first = 0; 2 * first < ends.size(); first += EdgeBlock::kUsualSize) {
    check_stop();
    const size_t last = std::min(first + EdgeBlock::kUsualSize, ends.size() / 2);
    EdgeBlock block{{ends.data() + 2 * first, ends.data() + 2 * last}, {}, Declared::kNothing};
    for (size_t i = 0; i < block.ends.size() && bipartite; ++i) {
      block.ends[i] = node[i % 2][block.ends[i]];
    }
    for (size_t i = first; i < last && !weights.empty() && builder.wants_weights(); ++i) {
      try {
        block.weights.push_back(std::isnan(weights[i]) && options.missing_weight
                                    ? builder.missing_weight()
                                    : checked_weight(weights[i]));
      } catch (const BadValue& fault) {
        throw InputError(fmt::format("row {}: {}", i, fault.what()));
      }
    }
    builder.add(block);
  }
  return NodeFiles(options).finish(std::move(builder));
}

}  // namespace warpwalk
