// Exact nearest neighbours, recommendations, and scores of pairs.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "warpwalk/labels.h"
#include "warpwalk/train.h"

#pragma GCC visibility push(default)
namespace warpwalk {

struct Match {
  std::uint32_t row;
  float score;
};

/// Takes each query's matches, best first. Queries arrive in order, so memory stays bounded.
using MatchSink = std::function<void(std::uint32_t query_row, std::span<const Match>)>;

/// The rows of these names, or all rows if there are none. Throws InputError, with the closest
/// names, for one that is unknown.
std::vector<std::uint32_t> find_rows(const Names& names, std::span<const std::string> wanted);

struct NeighborOptions {
  std::uint32_t top = 10;
  std::string metric = "cosine";  ///< Or "dot".
};

/// A row is not its own neighbour. A row of zeros has no neighbours, and is none.
void neighbors(const Vectors& vectors, std::span<const std::uint32_t> rows,
               const NeighborOptions& options, const MatchSink& take, const RunOptions& run = {},
               const Monitor& monitor = {});

/// The best new links from rows of the model, by `inputs[a] . contexts[b] + log(visits[b])`. It
/// leaves out the graph's edges and, if the model or the graph has sides, the node's own side. A
/// node that had no edge in training gets no links, and is in none.
void recommend(const Model& model, const Graph& graph, std::span<const std::uint32_t> rows,
               std::uint32_t top, const MatchSink& take, const RunOptions& run = {},
               const Monitor& monitor = {});

/// That same score, for pairs of the model's rows. It is NaN if either had no edge in training.
std::vector<double> score_pairs(const Model& model, std::span<const NodePair> pairs,
                                const Monitor& monitor = {});

/// By one of `overlap_measures`, with direction and weights set aside.
std::vector<double> score_pairs(const Graph& graph, std::span<const NodePair> pairs,
                                const std::string& measure, unsigned threads = 0,
                                const Monitor& monitor = {});

const std::vector<std::string>& overlap_measures();

}  // namespace warpwalk
#pragma GCC visibility pop
