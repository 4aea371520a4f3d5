// A node is its type and its own id: see "Node types" in docs/graphs.md.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "warpwalk/labels.h"
#include "warpwalk/train.h"

#pragma GCC visibility push(default)
namespace warpwalk {

/// The types that were given, or else the sides, as "left" and "right". Empty if there is neither.
NodeTypes types_of(const Graph& graph);
NodeTypes types_of(const Model& model);

/// Rows of a node and its type.
Labels read_node_types(const std::string& path, const Monitor& monitor = {});
Labels as_labels(const Names& nodes, const NodeTypes& types);

/// A node that `types` does not list has its side's type, or else the type "other". Throws
/// InputError if a node has two types, or if none of the graph's is listed.
Graph with_node_types(Graph graph, const Labels& types, const Monitor& monitor = {});

struct TypedVectors {
  std::string type;
  Vectors vectors;  ///< Under the nodes' own ids, with no "left:" or "right:".
};

/// Leaves out a type that no node has. Throws InputError if the model has no types.
std::vector<TypedVectors> vectors_by_type(const Model& model);

/// Whether the model has an id on both sides, so that its graph must be read as bipartite.
bool needs_sides(const Model& model);

/// The graph with the names that its nodes have in the model, as `DriverOptions::init` gives them.
Graph named_as_in(Graph graph, const Model& model);

}  // namespace warpwalk
#pragma GCC visibility pop
