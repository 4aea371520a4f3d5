// Graphs made from other graphs.
#pragma once

#include <functional>
#include <numeric>
#include <vector>

#include "base/phase.h"
#include "warpwalk/graph.h"

namespace warpwalk {

/// Calls `visit(source, target, weight)` once for each edge.
template <class Visit>
void for_each_edge(const Graph& graph, Visit visit) {
  for (std::uint32_t node = 0; node < graph.nodes(); ++node) {
    for (std::uint64_t arc = graph.offsets[node]; arc < graph.offsets[node + 1]; ++arc) {
      check_stop_at(arc);
      if (!graph.directed && graph.targets[arc] > node) break;
      visit(node, graph.targets[arc], graph.weight(arc));
    }
  }
}

/// The same nodes, with the edges that `keep(source, target)` accepts.
Graph filter_edges(const Graph& graph, bool directed, unsigned threads,
                   const std::function<bool(std::uint32_t, std::uint32_t)>& keep);

/// The graph itself, or with its direction set aside.
Graph undirected(const Graph& graph, unsigned threads);

/// A directed graph with every arc turned round.
Graph reversed(const Graph& graph);

/// Union-find.
class Components {
 public:
  explicit Components(std::uint32_t nodes) : parent_(nodes) {
    std::iota(parent_.begin(), parent_.end(), 0);
  }

  std::uint32_t root(std::uint32_t node) {
    while (parent_[node] != node) node = parent_[node] = parent_[parent_[node]];
    return node;
  }

  /// Returns whether the two were apart.
  bool join(std::uint32_t a, std::uint32_t b) {
    a = root(a);
    b = root(b);
    parent_[std::max(a, b)] = std::min(a, b);
    return a != b;
  }

 private:
  std::vector<std::uint32_t> parent_;
};

}  // namespace warpwalk
