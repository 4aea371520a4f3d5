#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "warpwalk/monitor.h"
#include "warpwalk/names.h"

#pragma GCC visibility push(default)
namespace warpwalk {

struct NodeTypes {
  Names names;
  Array<std::uint32_t> of_node;  ///< Rows of `names`; empty if the nodes have no types.
};

/// Compressed sparse rows, each sorted and free of repeats. An undirected edge is in both of its
/// rows. Copies are cheap, and share the arrays.
struct Graph {
  Names names;
  Array<std::uint64_t> offsets;  ///< One per node, and one more.
  Array<std::uint32_t> targets;
  Array<float> weights;       ///< Per target, positive and finite; empty if unweighted.
  Array<std::uint8_t> sides;  ///< Per node, 0 or 1; empty unless bipartite.
  bool directed = false;
  NodeTypes given_types;  ///< By `ReadOptions::node_types`. `types_of` also counts the sides.

  std::uint32_t nodes() const { return names.size(); }
  bool weighted() const { return !weights.empty(); }
  bool bipartite() const { return !sides.empty(); }
  std::span<const std::uint32_t> neighbors(std::uint32_t node) const {
    return targets.subspan(offsets[node], offsets[node + 1] - offsets[node]);
  }
  float weight(std::uint64_t arc) const { return weighted() ? weights[arc] : 1.0F; }
};

struct GraphFacts {
  std::uint64_t edges = 0;  ///< Distinct pairs; ordered pairs if directed.
  double total_weight = 0;
  std::uint64_t self_loops = 0;
  std::uint32_t isolated_nodes = 0;
  std::uint32_t dead_ends = 0;  ///< Nodes that an edge enters and none leaves.
  std::uint32_t max_degree = 0;
};

GraphFacts describe(const Graph& graph);

/// Per node: whether any edge enters or leaves it.
std::vector<bool> nodes_with_edges(const Graph& graph);

/// What is unset is taken from the file: see docs/graphs.md.
struct ReadOptions {
  std::string format = "auto";
  std::string delimiter;
  std::string decimal;
  std::string source;  ///< A column's name, or its number from 1.
  std::string target;
  std::string weight;
  std::optional<bool> header;
  std::optional<bool> comments;
  std::optional<bool> directed;
  std::optional<bool> weighted;
  std::optional<double> min_weight;
  std::string node_list;
  std::optional<bool> bipartite;
  bool count_repeats = false;
  std::optional<double> missing_weight;
  std::string name_attribute;
  std::string node_types;
};

/// Reads files, folders of shards or "-" (standard input) as one graph. Zero threads means all.
/// Throws InputError for anything that is wrong or could be read in two ways.
Graph read_graph(std::span<const std::string> paths, const ReadOptions& options = {},
                 unsigned threads = 0, const Monitor& monitor = {});

inline Graph read_graph(const std::string& path, const ReadOptions& options = {},
                        unsigned threads = 0, const Monitor& monitor = {}) {
  return read_graph({&path, 1}, options, threads, monitor);
}

/// Edge i joins rows `ends[2 * i]` and `ends[2 * i + 1]` of `names`. `weights` may be empty.
/// Repeats, direction and weights follow the same rules and options as in a file.
Graph make_graph(const Names& names, std::span<const std::uint32_t> ends,
                 std::span<const double> weights = {}, const ReadOptions& options = {},
                 unsigned threads = 0, const Monitor& monitor = {});

/// Throws InputError now if `write_graph` could not make the file.
void check_graph_output(const std::string& path);

/// Writes the binary graph if `path` ends in .wwg, and else an edge list. Both lose nothing, so a
/// graph with `given_types` is refused as an edge list.
void write_graph(const Graph& graph, const std::string& path, unsigned threads = 0,
                 const Monitor& monitor = {});

}  // namespace warpwalk
#pragma GCC visibility pop
