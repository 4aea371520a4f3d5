#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "warpwalk/evaluate.h"

namespace warpwalk {

struct ClusterOptions {
  std::uint32_t clusters = 8;
  std::uint64_t seed = 0;
  std::uint32_t threads = 0;
};

/// A cluster for each row, numbered from 0 by first appearance.
struct Clustering {
  Names names;
  std::vector<std::uint32_t> cluster;
};

/// The best of several runs of k-means++ and Lloyd's method.
Clustering cluster_vectors(const Vectors& vectors, const ClusterOptions& options = {},
                           const Monitor& monitor = {});

/// Spectral clustering, with direction set aside. No component is split unless there are more
/// clusters than large components.
Clustering cluster_graph(const Graph& graph, const ClusterOptions& options = {},
                         const Monitor& monitor = {});

/// Newman's modularity, with direction set aside. Throws InputError if a node has no cluster.
double modularity(const Graph& graph, const Clustering& clustering);

/// Normalised by the mean of the two entropies, over the names that have one label.
double normalized_mutual_information(const Labels& labels, const Clustering& clustering);

}  // namespace warpwalk
