#include "warpwalk/node_types.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/bad_value.h"
#include "graph/name_table.h"
#include "graph/sides.h"

namespace warpwalk {
namespace {

NodeTypes given_or_sides(const NodeTypes& given, std::span<const std::uint8_t> sides) {
  if (!given.of_node.empty() || sides.empty()) return given;
  return {Names::of(std::vector<std::string>(kSideNames.begin(), kSideNames.end())),
          Array<uint32_t>::adopt(std::vector<uint32_t>(sides.begin(), sides.end()))};
}

/// By its name, or by its own id if that is on one side only. kNoNode if it is not there.
uint32_t find_node(const NameTable& nodes, std::string_view name, bool bipartite) {
  if (const uint32_t node = nodes.find(name); node != kNoNode || !bipartite) return node;
  const uint32_t left = nodes.find(fmt::format("{}{}", kSidePrefixes[0], name));
  const uint32_t right = nodes.find(fmt::format("{}{}", kSidePrefixes[1], name));
  if (left == kNoNode || right == kNoNode) return std::min(left, right);
  throw InputError(fmt::format("--node-types: {} is on both sides; write left: or right: before it",
                               in_quotes(name)));
}

/// The rows' own ids, unless two of them would then have the same.
Names ids_of(const Model& model, std::span<const uint32_t> rows) {
  NameTable ids;
  NameTable names;
  for (const uint32_t row : rows) {
    const std::string_view name = model.vectors.names()[row];
    ids.add(model.sides.empty() ? name : own_id(name, model.sides[row]));
    names.add(name);
  }
  return std::move(ids.size() == rows.size() ? ids : names).take_names();
}

}  // namespace

NodeTypes types_of(const Graph& graph) { return given_or_sides(graph.given_types, graph.sides); }

NodeTypes types_of(const Model& model) { return given_or_sides(model.given_types, model.sides); }

Labels as_labels(const Names& nodes, const NodeTypes& types) {
  Labels labels{nodes, types.names};
  for (uint32_t node = 0; node < types.of_node.size(); ++node)
    labels.pairs.push_back({node, types.of_node[node]});
  return labels;
}

Graph with_node_types(Graph graph, const Labels& types, const Monitor& monitor) {
  const NameTable nodes(graph.names);
  NameTable names;
  std::vector<uint32_t> of_node(graph.nodes(), kNoNode);
  for (const auto& [name, kind] : types.pairs) {
    const uint32_t node = find_node(nodes, types.names[name], graph.bipartite());
    if (node == kNoNode) continue;
    const uint32_t type = names.add(types.classes[kind]);
    if (of_node[node] != kNoNode && of_node[node] != type) {
      throw InputError(
          fmt::format("--node-types: {} is both {} and {}; give two nodes two names, or pass "
                      "--bipartite if they are a source and a target",
                      in_quotes(types.names[name]), in_quotes(names.name(of_node[node])),
                      in_quotes(names.name(type))));
    }
    of_node[node] = type;
  }
  if (names.size() == 0) throw InputError("--node-types names no node of the graph");
  if (const auto unlisted = std::ranges::count(of_node, kNoNode); unlisted > 0)
    monitor.warn(fmt::format("{} nodes were given no type, and have {}", unlisted,
                             graph.bipartite() ? "their side's type" : "the type \"other\""));
  for (uint32_t node = 0; node < graph.nodes(); ++node) {
    if (of_node[node] == kNoNode)
      of_node[node] = names.add(graph.bipartite() ? kSideNames[graph.sides[node]] : "other");
  }
  graph.given_types = {std::move(names).take_names(), Array<uint32_t>::adopt(std::move(of_node))};
  return graph;
}

std::vector<TypedVectors> vectors_by_type(const Model& model) {
  const NodeTypes types = types_of(model);
  if (types.of_node.empty())
    throw InputError("the nodes have no types; --bipartite or --node-types gives them some");
  std::vector<std::vector<uint32_t>> rows(types.names.size());
  for (uint32_t row = 0; row < types.of_node.size(); ++row) rows[types.of_node[row]].push_back(row);
  const Array<float> values = model.vectors.values();
  const size_t width = model.vectors.dimensions();
  std::vector<TypedVectors> typed;
  for (uint32_t type = 0; type < rows.size(); ++type) {
    if (rows[type].empty()) continue;
    const auto own = Array<uint32_t>::adopt(std::move(rows[type]));
    const auto read = [=](uint32_t first, std::span<float> out) {
      for (size_t i = 0; i * width < out.size(); ++i)
        std::copy_n(&values[own[first + i] * width], width, &out[i * width]);
    };
    typed.push_back(
        {std::string(types.names[type]), {ids_of(model, own), model.vectors.dimensions(), read}});
  }
  return typed;
}

bool needs_sides(const Model& model) {
  const Names& names = model.inputs.names();
  for (uint32_t row = 0; row < model.sides.size(); ++row) {
    if (own_id(names[row], model.sides[row]) != names[row]) return true;
  }
  return false;
}

Graph named_as_in(Graph graph, const Model& model) {
  graph.names = names_after(graph, model.inputs.names(), model.sides);
  return graph;
}

}  // namespace warpwalk
