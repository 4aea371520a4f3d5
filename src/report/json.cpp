#include <algorithm>
#include <nlohmann/json.hpp>

#include "warpwalk/results.h"

namespace warpwalk {
namespace {

using Json = nlohmann::ordered_json;

std::string text_of(const Json& object) {
  return object.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json with(Json first, const Json& second) {
  first.update(second);
  return first;
}

Json json_of(const RankScores& scores) {
  return {{"triples", scores.triples},     {"mrr", scores.mrr},
          {"mean_rank", scores.mean_rank}, {"hits_at_1", scores.hits_at_1},
          {"hits_at_3", scores.hits_at_3}, {"hits_at_10", scores.hits_at_10}};
}

Json json_of(const ShareScores& scores) {
  return {{"train_share", scores.train_share},
          {"micro_f1", scores.micro_f1.mean},
          {"micro_f1_deviation", scores.micro_f1.deviation},
          {"macro_f1", scores.macro_f1.mean},
          {"macro_f1_deviation", scores.macro_f1.deviation},
          {"majority_micro_f1", scores.majority_micro_f1},
          {"majority_macro_f1", scores.majority_macro_f1}};
}

Json json_of(const std::vector<MethodScores>& methods, const char* first, const char* second) {
  Json rows = Json::array();
  for (const MethodScores& scores : methods)
    rows.push_back({{"method", scores.method}, {first, scores.first}, {second, scores.second}});
  return rows;
}

}  // namespace

std::string to_json(const Graph& graph) {
  const GraphFacts facts = describe(graph);
  Json object{{"nodes", graph.nodes()},         {"edges", facts.edges},
              {"directed", graph.directed},     {"weighted", graph.weighted()},
              {"bipartite", graph.bipartite()}, {"total_weight", facts.total_weight},
              {"self_loops", facts.self_loops}, {"isolated_nodes", facts.isolated_nodes},
              {"dead_ends", facts.dead_ends},   {"max_degree", facts.max_degree}};
  const NodeTypes& types = graph.given_types;
  std::vector<uint32_t> counts(types.names.size());
  for (const uint32_t type : types.of_node) ++counts[type];
  for (uint32_t type = 0; type < counts.size(); ++type)
    object["types"].push_back({{"type", types.names[type]}, {"nodes", counts[type]}});
  return text_of(object);
}

std::string to_json(const MemoryPlan& plan) {
  Json object{{"device", plan.device},
              {"fits", plan.fits()},
              {"host_bytes", plan.host_bytes()},
              {"host_limit", plan.host_limit},
              {"device_bytes", plan.device_bytes()},
              {"device_limit", plan.device_limit},
              {"cached_rows", plan.cached_rows}};
  for (const MemoryItem& item : plan.items)
    object["items"].push_back({{"item", item.name},
                               {"host_bytes", item.host_bytes},
                               {"device_bytes", item.device_bytes}});
  return text_of(object);
}

std::string to_json(const TripleScores& scores, const Names& relations) {
  Json object = with(json_of(scores.all), {{"unknown_triples", scores.unknown},
                                           {"filtered_training_triples", scores.training_triples}});
  for (std::uint32_t row = 0; row < relations.size(); ++row) {
    if (scores.per_relation[row].triples == 0) continue;
    object["relations"].push_back(
        with({{"relation", relations[row]}}, json_of(scores.per_relation[row])));
  }
  return text_of(object);
}

std::string to_json(const NodeScores& scores) {
  Json object{{"nodes", scores.nodes},
              {"classes", scores.classes},
              {"without_vector", scores.without_vector}};
  if (scores.shares.empty()) return text_of(object);
  // The headline is the share nearest to a half.
  object = with(json_of(std::ranges::min(
                    scores.shares, {},
                    [](const ShareScores& share) { return std::abs(share.train_share - 0.5); })),
                object);
  for (std::size_t i = 0; i < scores.shares.size() && scores.shares.size() > 1; ++i)
    object["shares"].push_back(json_of(scores.shares[i]));
  return text_of(object);
}

std::string to_json(const GraphScores& scores) {
  return text_of({{"accuracy", scores.accuracy.mean},
                  {"deviation", scores.accuracy.deviation},
                  {"majority_accuracy", scores.majority_accuracy},
                  {"graphs", scores.graphs},
                  {"without_vector", scores.without_vector}});
}

std::string to_json(const LinkScores& scores) {
  Json object{{"auc", scores.classification[0].first},
              {"average_precision", scores.classification[0].second},
              {"train_edges", scores.train_edges},
              {"test_edges", scores.test_edges},
              {"without_vector", scores.without_vector},
              {"methods", json_of(scores.classification, "auc", "average_precision")}};
  if (!scores.ranking.empty())
    object.update({{"top", scores.top}, {"ranking", json_of(scores.ranking, "recall", "ndcg")}});
  if (scores.seed) object["seed"] = *scores.seed;
  return text_of(object);
}

std::string to_json(const TuneResult& result) {
  Json trials = Json::array();
  for (const auto& [options, validation] : result.trials) {
    trials.push_back({{"p", *options.p},
                      {"q", *options.q},
                      {"window_size", options.window_size},
                      {"dimensions", options.dimensions},
                      {"validation", validation}});
  }
  return text_of(
      with(trials[0], {{"test", result.test}, {"measure", result.measure}, {"trials", trials}}));
}

std::string to_json(const Clustering& clustering, const Graph* graph, const Labels* labels) {
  const std::vector<std::uint32_t> sizes = clustering.sizes();
  Json object{{"clusters", sizes.size()},
              {"sizes", sizes},
              {"without_vector", std::ranges::count(clustering.cluster, kNoCluster)}};
  if (graph != nullptr) object["modularity"] = modularity(*graph, clustering);
  if (labels != nullptr) object["nmi"] = normalized_mutual_information(*labels, clustering);
  return text_of(object);
}

}  // namespace warpwalk
