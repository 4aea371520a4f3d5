#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/labelled.h"
#include "graph/bad_value.h"
#include "graph/name_table.h"
#include "graph/reshape.h"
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

double modularity(const Graph& graph, const Clustering& clustering) {
  std::vector<uint32_t> cluster = match_names(graph.names, clustering.names);
  for (uint32_t node = 0; node < graph.nodes(); ++node) {
    if (cluster[node] == kNoNode)
      throw InputError(
          fmt::format("the graph's node {} has no vector", in_quotes(graph.names[node])));
    cluster[node] = clustering.cluster[cluster[node]];
  }
  std::vector<double> volumes(std::ranges::max(clustering.cluster) + 1);
  double inside = 0;
  double total = 0;
  for_each_edge(undirected(graph, 0), [&](uint32_t a, uint32_t b, float weight) {
    volumes[cluster[a]] += weight;
    volumes[cluster[b]] += weight;
    inside += cluster[a] == cluster[b] ? weight : 0;
    total += weight;
  });
  if (total == 0) return 0;
  return inside / total - std::inner_product(volumes.begin(), volumes.end(), volumes.begin(), 0.0) /
                              (4 * total * total);
}

double normalized_mutual_information(const Labels& labels, const Clustering& clustering) {
  const Labelled labelled(labels, clustering.names);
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
