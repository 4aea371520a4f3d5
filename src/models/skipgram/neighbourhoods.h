#pragma once

#include <memory>

#include "base/buffer.h"
#include "common/backend.h"
#include "warpwalk/graph.h"

namespace warpwalk {

/// A graph as the matrix that averages over each node's neighbours, in both directions and by
/// weight. On the diagonal, a node weighs as much as its mean edge. Each row is multiplied by the
/// root of its number of terms, so that a Gram matrix weighs a node by its degree plus one.
class Neighbourhoods {
 public:
  /// `room` is as for `Backend::make_product`.
  Neighbourhoods(Backend& backend, const Graph& graph, uint32_t dimensions, uint64_t room,
                 unsigned threads);

  ProductEngine& product() const { return *product_; }

 private:
  Graph graph_;
  Graph reversed_;
  Buffer<double> scales_;
  Buffer<float> diagonal_;
  std::unique_ptr<ProductEngine> product_;
};

}  // namespace warpwalk
