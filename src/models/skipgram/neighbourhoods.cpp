#include "models/skipgram/neighbourhoods.h"

#include <cmath>

#include "base/parallel.h"
#include "graph/reshape.h"

namespace warpwalk {
namespace {

SparseRows rows_of(const Graph& graph) {
  return {graph.offsets.data(), graph.targets.data(),
          graph.weighted() ? graph.weights.data() : nullptr, graph.targets.size()};
}

}  // namespace

Neighbourhoods::Neighbourhoods(Backend& backend, const Graph& graph, uint32_t dimensions,
                               uint64_t room, unsigned threads)
    : graph_(graph),
      reversed_(graph.directed ? reversed(graph) : Graph()),
      scales_(graph.nodes()),
      diagonal_(graph.nodes()) {
  const SparseMatrix matrix{
      graph.nodes(), {rows_of(graph_), rows_of(reversed_)}, scales_.data(), diagonal_.data()};
  parallel_each(threads, graph.nodes(), [&](uint64_t node) {
    double degree = 0;
    double weight = 0;
    for (const SparseRows& part : matrix.parts) {
      if (part.entries == 0) continue;
      const uint64_t begin = part.offsets[node];
      const uint64_t end = part.offsets[node + 1];
      degree += static_cast<double>(end - begin);
      if (graph.weighted())
        weight = std::accumulate(part.values + begin, part.values + end, weight);
    }
    if (degree == 0) return;
    const double share = 1 / std::sqrt(degree + 1);
    diagonal_[node] = static_cast<float>(share);
    scales_[node] = graph.weighted() ? share * degree / weight : share;
  });
  product_ = backend.make_product(matrix, dimensions, room);
}

}  // namespace warpwalk
