// The .wwg file: a graph's arrays in a sealed safetensors file, which need no parsing.
#pragma once

#include <string>

#include "io/tensors/safetensors.h"
#include "warpwalk/graph.h"

namespace warpwalk {

void write_binary_graph(const Graph& graph, Output& output);
Graph read_binary_graph(const SafetensorsFile& file);

/// Equal for equal graphs, whatever file they came from.
std::string fingerprint(const Graph& graph);

/// Graphs and models store these alike. The arrays must outlive the tensors.
void add_types(std::vector<TensorSource>& tensors, const Array<std::uint8_t>& sides,
               const NodeTypes& types);
void read_types(const SafetensorsFile& file, std::uint32_t nodes, Array<std::uint8_t>& sides,
                NodeTypes& types);

}  // namespace warpwalk
