#pragma once

#include <cstdint>
#include <memory_resource>
#include <vector>

#include "common/portable.h"
#include "warpwalk/graph.h"

namespace warpwalk {

/// What a file says about the direction of its records.
enum class Declared : std::uint8_t {
  kNothing,
  kDirected,
  kUndirected,
  kSymmetric,  ///< Half of a matrix: both ways even under --directed.
};

struct EdgeBlock {
  static constexpr size_t kUsualSize = 1 << 18;

  std::pmr::vector<uint32_t> ends;  ///< Source, target, source, target...
  std::pmr::vector<float> weights;  ///< Empty for weights of 1.
  Declared direction = Declared::kNothing;

  size_t size() const { return ends.size() / 2; }
};

struct CsrShape {
  uint32_t nodes = 0;
  bool directed = false;
  bool weighted = false;
  bool on_disk = false;  ///< Whether to build in temporary files, for a graph beyond the memory.
};

/// Sets the graph's offsets, targets, weights and direction. In a directed graph, blocks declared
/// undirected or symmetric go both ways. Repeats add up, except that an undirected graph listed
/// both ways with equal weights counts each edge once.
void build_csr(std::vector<EdgeBlock> blocks, CsrShape shape, unsigned threads, Graph& graph);

}  // namespace warpwalk
