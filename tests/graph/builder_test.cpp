#include <map>
#include <random>

#include "graph/alias_table.h"
#include "graph/name_table.h"
#include "support/files.h"
#include "warpwalk/generate.h"

namespace warpwalk::testing {
namespace {

using Pairs = std::map<std::pair<uint32_t, uint32_t>, double>;

Pairs pairs_of(const Graph& graph) {
  Pairs pairs;
  for (uint32_t node = 0; node < graph.nodes(); ++node) {
    for (uint64_t arc = graph.offsets[node]; arc < graph.offsets[node + 1]; ++arc) {
      EXPECT_TRUE(pairs.empty() || pairs.rbegin()->first < std::pair(node, graph.targets[arc]));
      pairs[{node, graph.targets[arc]}] = graph.weight(arc);
    }
  }
  return pairs;
}

TEST(Builder, AgreesWithAMapOfPairs) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 40; ++trial) {
    const bool directed = trial % 2 == 0;
    const bool weighted = trial % 4 < 2;
    const uint32_t nodes = trial < 4 ? 70'000 : 3 + random() % 30;
    std::vector<uint32_t> ends{0, 1};
    std::vector<double> weights{1000};
    Pairs expected{{{0, 1}, 1000}};
    if (!directed) expected[{1, 0}] = 1000;
    for (uint32_t i = 0; i < (trial < 4 ? 100'000 : random() % 200); ++i) {
      const uint32_t source = random() % nodes * (random() % 4 == 0 ? 0 : 1);
      const uint32_t target = random() % nodes;
      ends.insert(ends.end(), {source, target});
      weights.push_back(static_cast<float>(1 + random() % 4));
      expected[{source, target}] += weights.back();
      if (!directed && source != target) expected[{target, source}] += weights.back();
    }
    for (auto& [pair, weight] : expected) weight = weighted ? weight : 1;
    const Graph graph = make_graph(Names::numbered(nodes), ends, weights,
                                   {.directed = directed, .weighted = weighted}, 3);
    ASSERT_EQ(pairs_of(graph), expected) << "trial " << trial;
  }
}

TEST(Builder, AFileListedBothWaysIsTheSameGraph) {
  EXPECT_EQ(spell(graph_from("a b 2\nb a 2\nb b 3\n")), "a,b | a-b:2 b-b:3");
  EXPECT_EQ(spell(graph_from("a b 2\nb a 2\nb c 3\n")), "a,b,c | a-b:4 b-c:3");
}

TEST(Builder, CountsPairsOnce) {
  const GraphFacts facts =
      describe(graph_from("a b 2\nb a 1\nb b 4\nc d 1\n", {.min_weight = 1.5}));
  EXPECT_EQ(std::tuple(facts.edges, facts.total_weight, facts.self_loops, facts.isolated_nodes),
            std::tuple(2, 6, 1, 2));
}

TEST(Builder, RefusesWeightsThatOverflow) {
  EXPECT_REFUSED(graph_from("a b 3e38\na b 3e38\n", {.weighted = true}), "add up");
}

TEST(NameTable, AgreesWithAMap) {
  std::mt19937 random(2);
  NameTable table;
  std::map<std::string, uint32_t> expected;
  for (int i = 0; i < 50'000; ++i) {
    std::string name(1 + random() % 14, '0');
    for (char& c : name) c = random() % 3 == 0 ? '1' : '0';
    ASSERT_EQ(table.add(name), expected.try_emplace(name, expected.size()).first->second) << name;
  }
}

TEST(AliasTable, GivesEachOutcomeItsShare) {
  const std::vector<float> weights{0, 5, 1e-3F, 2, 0, 93};
  std::vector<AliasSlot> slots(weights.size());
  const double total = AliasBuilder().build(weights, nullptr, slots.data());
  std::vector<double> chance(weights.size());
  for (size_t i = 0; i < slots.size(); ++i) {
    chance[i] += slots[i].threshold * 0x1p-32 / 6;
    chance[slots[i].other] += (1 - slots[i].threshold * 0x1p-32) / 6;
  }
  for (size_t i = 0; i < slots.size(); ++i) EXPECT_NEAR(chance[i], weights[i] / total, 1e-9);
}

TEST(Generate, GivesExactlyWhatWasAskedAndRepeats) {
  for (const char* model : {"er", "sbm", "pa", "rmat"}) {
    const Graph graph = generate_graph({model, 1000, 7000}).graph;
    const GraphFacts facts = describe(graph);
    EXPECT_EQ(std::tuple(graph.nodes(), facts.edges, facts.self_loops), std::tuple(1000, 7000, 0))
        << model;
    EXPECT_EQ(facts.max_degree > 60, model == std::string("pa") || model == std::string("rmat"))
        << model;
    EXPECT_EQ(spell(graph), spell(generate_graph({model, 1000, 7000}).graph));
    EXPECT_NE(
        spell(graph),
        spell(generate_graph({.model = model, .nodes = 1000, .edges = 7000, .seed = 1}).graph));
  }
  for (const char* model : {"er", "pa"})
    EXPECT_EQ(describe(generate_graph({model, 20, 190}).graph).edges, 190);
  EXPECT_REFUSED(generate_graph({"er", 20, 191}), "--edges");
}

TEST(Generate, MixingIsTheShareOfEdgesBetweenCommunities) {
  const GeneratedGraph made = generate_graph({"sbm", 500, 2000, 7, 0.25});
  int between = 0;
  for (const auto& [pair, weight] : pairs_of(made.graph))
    between += made.communities[pair.first] != made.communities[pair.second] ? 1 : 0;
  EXPECT_EQ(between, 2 * 500);
}

}  // namespace
}  // namespace warpwalk::testing
