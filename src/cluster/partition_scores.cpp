#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/bad_value.h"
#include "evaluate/labelled.h"
#include "graph/name_table.h"
#include "graph/reshape.h"
#include "graph/sides.h"
#include "warpwalk/cluster.h"

namespace warpwalk {
namespace {

template <class Key>
double entropy(const std::map<Key, double>& counts, double total) {
  double sum = 0;
  for (const auto& [key, count] : counts) sum -= count / total * std::log(count / total);
  return sum;
}

}  // namespace

std::vector<uint32_t> Clustering::sizes() const {
  std::vector<uint32_t> counts;
  for (const uint32_t own : cluster) {
    if (own == kNoCluster) continue;
    counts.resize(std::max<size_t>(counts.size(), size_t{own} + 1));
    ++counts[own];
  }
  return counts;
}

double modularity(const Graph& graph, const Clustering& clustering) {
  const std::vector<uint32_t> row_of =
      match_names(names_after(graph, clustering.names, {}), clustering.names);
  const auto cluster_of = [&](uint32_t node) {
    if (row_of[node] != kNoNode) return clustering.cluster[row_of[node]];
    throw InputError(
        fmt::format("the graph's node {} has no vector", in_quotes(graph.names[node])));
  };
  std::vector<double> volumes(clustering.sizes().size());
  double inside = 0;
  double total = 0;
  for_each_edge(undirected(graph, 0), [&](uint32_t a, uint32_t b, float weight) {
    const uint32_t from = cluster_of(a);
    const uint32_t to = cluster_of(b);
    if (from == kNoCluster || to == kNoCluster) return;
    volumes[from] += weight;
    volumes[to] += weight;
    inside += from == to ? weight : 0;
    total += weight;
  });
  if (total == 0) return 0;
  return inside / total - std::inner_product(volumes.begin(), volumes.end(), volumes.begin(), 0.0) /
                              (4 * total * total);
}

double normalized_mutual_information(const Labels& labels, const Clustering& clustering) {
  std::vector<bool> placed;
  for (const uint32_t cluster : clustering.cluster) placed.push_back(cluster != kNoCluster);
  const Labelled labelled(labels, clustering.names, placed);
  std::map<uint32_t, double> classes;
  std::map<uint32_t, double> clusters;
  std::map<std::pair<uint32_t, uint32_t>, double> both;
  double total = 0;
  for (uint32_t entry = 0; entry < labelled.size(); ++entry) {
    if (labelled.classes[entry].size() != 1) continue;
    const std::pair key(labelled.classes[entry][0], clustering.cluster[labelled.rows[entry]]);
    ++classes[key.first];
    ++clusters[key.second];
    ++both[key];
    ++total;
  }
  if (classes.size() < 2)
    throw InputError("NMI needs two classes among the nodes that have exactly one label");
  const double apart = entropy(classes, total) + entropy(clusters, total);
  return 2 * (apart - entropy(both, total)) / apart;
}

}  // namespace warpwalk
