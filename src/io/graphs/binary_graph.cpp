#include "io/graphs/binary_graph.h"

#include <algorithm>
#include <cfloat>

#include "common/portable.h"

namespace warpwalk {
namespace {

/// Only a graph with types needs version 2, so earlier releases still open the others.
Seal graph_seal(bool has_types = true) { return {"graph", has_types ? 2U : 1U}; }

std::vector<TensorSource> tensors_of(const Graph& graph) {
  std::vector<TensorSource> tensors{TensorSource::of<uint64_t>("offsets", graph.offsets),
                                    TensorSource::of<uint32_t>("targets", graph.targets)};
  if (graph.weighted()) tensors.push_back(TensorSource::of<float>("weights", graph.weights));
  add_types(tensors, graph.sides, graph.given_types);
  add_names(tensors, "names", graph.names);
  return tensors;
}

/// A checksum finds accidents; this keeps a file that another program wrote from crashing a walk.
bool is_well_formed(const Graph& graph) {
  if (graph.offsets.size() != uint64_t{graph.nodes()} + 1 || graph.offsets[0] != 0 ||
      graph.offsets.back() != graph.targets.size() || !std::ranges::is_sorted(graph.offsets) ||
      (graph.weighted() && graph.weights.size() != graph.targets.size())) {
    return false;
  }
  for (uint32_t node = 0; node < graph.nodes(); ++node) {
    const auto row = graph.neighbors(node);
    unsigned disorder = row.empty() || row.back() < graph.nodes() ? 0 : 1;
    for (std::size_t i = 1; i < row.size(); ++i) disorder |= row[i - 1] >= row[i] ? 1 : 0;
    if (disorder != 0) return false;
  }
  return std::ranges::all_of(graph.weights, [](float w) { return w > 0 && w <= FLT_MAX; });
}

}  // namespace

void add_types(std::vector<TensorSource>& tensors, const Array<std::uint8_t>& sides,
               const NodeTypes& types) {
  if (!sides.empty()) tensors.push_back(TensorSource::of<std::uint8_t>("sides", sides));
  if (types.of_node.empty()) return;
  tensors.push_back(TensorSource::of<uint32_t>("types", types.of_node));
  add_names(tensors, "type_names", types.names);
}

void read_types(const SafetensorsFile& file, uint32_t nodes, Array<std::uint8_t>& sides,
                NodeTypes& types) {
  const auto check = [&](const auto& values, uint32_t bound) {
    if (values.size() != nodes ||
        std::ranges::any_of(values, [&](uint32_t value) { return value >= bound; }))
      file.fail("the file is damaged: its sides or types do not fit its nodes");
  };
  if (file.has("sides")) {
    sides = file.array<std::uint8_t>("sides");
    check(sides, 2);
  }
  if (file.has("types")) {
    types = {file.names("type_names"), file.array<uint32_t>("types")};
    check(types.of_node, types.names.size());
  }
}

void write_binary_graph(const Graph& graph, Output& output) {
  write_safetensors(output, tensors_of(graph), {{"directed", graph.directed ? "true" : "false"}},
                    graph_seal(!graph.given_types.of_node.empty()));
}

Graph read_binary_graph(const SafetensorsFile& file) {
  file.verify(graph_seal());
  Graph graph;
  graph.names = file.names("names");
  graph.offsets = file.array<uint64_t>("offsets");
  graph.targets = file.array<uint32_t>("targets");
  if (file.has("weights")) graph.weights = file.array<float>("weights");
  read_types(file, graph.nodes(), graph.sides, graph.given_types);
  graph.directed = file.text("directed") == "true";
  if (!is_well_formed(graph)) file.fail("the file is damaged: its arrays are not a graph");
  return graph;
}

std::string fingerprint(const Graph& graph) {
  Checksum checksum;
  checksum.add(graph.directed ? "directed" : "undirected");
  for (const TensorSource& tensor : tensors_of(graph)) {
    tensor.stream([&](std::string_view bytes) { checksum.add(bytes); });
  }
  return checksum.hex();
}

}  // namespace warpwalk
