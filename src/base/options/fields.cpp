#include <cfloat>

#include <fmt/format.h>

#include "base/limits.h"
#include "base/options/settings.h"
#include "common/skipgram/tile.h"
#include "common/walk/anonymous.h"
#include "warpwalk/options.h"

namespace warpwalk {

namespace {

Fields table_fields(std::string& delimiter, std::optional<bool>& header,
                    std::optional<bool>& comments) {
  return {
      {"delimiter", &delimiter, "One character or ::, or space, tab, comma, semicolon or pipe"},
      {.name = "header",
       .value = &header,
       .help = "Whether the first row names the columns",
       .opposite = "--no-header"},
      {.name = "comments",
       .value = &comments,
       .help = "Whether every line that starts with # or % is a comment",
       .opposite = "--no-comments"},
  };
}

/// A field whose member is optional, with the value that holds when it is not given.
template <class Value>
Field usually(Value usual, Field field) {
  field.usual = fmt::to_string(usual);
  return field;
}

Field also_called(std::string aliases, Field field) {
  field.aliases = std::move(aliases);
  return field;
}

Field seed_field(std::uint64_t& seed) {
  return {"seed", &seed, "The same seed gives the same result"};
}

template <class Count>
Field dimensions_field(Count& dimensions) {
  return also_called("--representation-size",
                     {"dimensions", &dimensions, "Numbers in each vector", 1, 1024});
}

Fields collection_fields(CollectionOptions& options) {
  return {
      {.name = "method",
       .value = &options.method,
       .help = "How graphs are embedded",
       .choices = choices_of<GraphMethod>()},
      dimensions_field(options.dimensions),
      {"iterations", &options.iterations, "Rounds of Weisfeiler-Lehman refinement", 0, 20},
      {.name = "edge_labels",
       .value = &options.edge_labels,
       .help = "Whether edge labels count, where there are any",
       .opposite = "--no-edge-labels"},
      also_called("--walk-length", {"anonymous_length", &options.anonymous_length,
                                    "Nodes in an anonymous walk", 2, kLongestPattern}),
      {"error", &options.error, "The L1 error allowed in a sampled distribution", 1e-4, 1},
      {"confidence", &options.confidence, "The chance of staying within that error", 0.5, 0.999999},
      {"num_walks", &options.num_walks, "Walks from each node, for the trained methods", 1, 1e6}};
}

}  // namespace

Field threads_field(std::uint32_t& threads) {
  return also_called("--workers",
                     {"threads", &threads,
                      "The number of threads; 0 for every core that the process may use", 0, 4096});
}

Field top_field(std::uint32_t& count) {
  return also_called("-k,--k", {"top", &count, "Results for each query", 1, 10'000});
}

Fields fields_of(ReadOptions& options) {
  return table_fields(options.delimiter, options.header, options.comments) +
         Fields{
             {.name = "format",
              .value = &options.format,
              .help = "The graph's format",
              .choices = choices_of<GraphFormat>()},
             {.name = "decimal",
              .value = &options.decimal,
              .help = "The decimal mark of weights",
              .choices = {"", "point", "comma"}},
             {"source", &options.source, "The column of sources, by name or by number from 1"},
             {"target", &options.target, "The column of targets"},
             {"weight", &options.weight, "The column or attribute of weights"},
             {.name = "directed",
              .value = &options.directed,
              .help = "Whether edges lead one way only",
              .opposite = "--undirected"},
             {.name = "weighted",
              .value = &options.weighted,
              .help = "Whether to use weights",
              .opposite = "--unweighted"},
             {"min_weight", &options.min_weight, "Drop records that weigh less", 0, FLT_MAX},
             {"missing_weight", &options.missing_weight, "The weight of a record that has none", 0,
              FLT_MAX},
             {"count_repeats", &options.count_repeats, "Weigh each edge by how often it is listed"},
             {"node_list", &options.node_list,
              "A file of nodes that come first, with or without edges"},
             {.name = "bipartite",
              .value = &options.bipartite,
              .help = "Whether sources and targets are separate sets of nodes",
              .opposite = "--no-bipartite"},
             {"node_types", &options.node_types, "A file of nodes and their types"},
             {"name_attribute", &options.name_attribute,
              "In GraphML, GEXF and GML: the attribute that names the nodes, or id"},
         };
}

Fields fields_of(LabelOptions& options) {
  return {
      {"label_column", &options.label_column, "The column of labels, by name or by number from 1"},
      {"name_column", &options.name_column, "The column of names in the file of labels"}};
}

Fields fields_of(GenerateOptions& options) {
  return {
      {.name = "model",
       .value = &options.model,
       .help = "The kind of graph",
       .choices = choices_of<Generator>()},
      {"nodes", &options.nodes, "The number of nodes", 2, kMaxNodes},
      {"edges", &options.edges, "The number of distinct edges", 1, 1e11},
      usually(kUsualCommunities, {"communities", &options.communities,
                                  "For sbm: the number of communities", 1, kMaxNodes}),
      usually(kUsualMixing,
              {"mixing", &options.mixing, "For sbm: the share of edges between communities", 0, 1}),
      seed_field(options.seed),
  };
}

Fields fields_of(RunOptions& options) {
  return {
      {"device", &options.device, "Where to run: auto, cpu, cuda or cuda:N"},
      threads_field(options.threads),
      {.name = "seed",
       .value = &options.seed,
       .help = "The seed of all random numbers. If it is not given, one is drawn and reported",
       .aliases = "--random_state,--random-state"},
  };
}

Fields fields_of(DriverOptions& options) {
  return fields_of(static_cast<RunOptions&>(options)) +
         Fields{
             {"deterministic", &options.deterministic,
              "Give the same bytes for the same seed and input"},
             {"checkpoint", &options.checkpoint,
              "Save here during the run; the last save is the model"},
             usually(kUsualCheckpointSeconds, {"checkpoint_every", &options.checkpoint_every,
                                               "Seconds between saves", 1e-6, 1e9}),
             {"resume", &options.resume, "Go on from the checkpoint, if there is one"},
             {"init", &options.init, "Start from a saved model or a vector file, matched by name"},
             {"freeze", &options.freeze, "With --init: leave the old vectors exactly as they are"},
             {"overwrite", &options.overwrite,
              "Replace another run's model, or files that warpwalk did not write"},
         };
}

Fields fields_of(WalkOptions& options) {
  return {
      usually(WalkSettings().walk_length,
              {"walk_length", &options.walk_length, "Nodes in a walk", 1, 1e6}),
      also_called("--number-walks",
                  usually(WalkSettings().num_walks,
                          {"num_walks", &options.num_walks, "Walks from each node", 1, 1e6})),
      usually(WalkSettings().p,
              {"p", &options.p, "node2vec's return parameter; under 1 favours stepping back", 1e-6,
               1e6}),
      usually(WalkSettings().q,
              {"q", &options.q, "node2vec's in-out parameter; under 1 favours stepping away", 1e-6,
               1e6}),
  };
}

Fields fields_of(TrainOptions& options) {
  return fields_of(static_cast<WalkOptions&>(options)) +
         Fields{
             {"fast", &options.fast,
              "Start from a spectral embedding, and take one walk of 20 nodes from each node"},
             {.name = "refine",
              .value = &options.refine,
              .help = "Whether to average vectors over neighbours and whiten them; by default, yes "
                      "on a graph",
              .opposite = "--no-refine"},
             dimensions_field(options.dimensions),
             {"window_size", &options.window_size, "The greatest distance between a pair in a walk",
              1, kMaxWindow},
             {"negatives", &options.negatives, "Negative samples for each pair", 1, 100},
             also_called("--iter",
                         {"epochs", &options.epochs, "Passes, each with new walks", 0, 1e6}),
             {"learning_rate", &options.learning_rate,
              "Adagrad's rate at the start; by default 0.08 at 128 dimensions, and more at fewer",
              1e-6, 1},
             {"weight_decay", &options.weight_decay,
              "How strongly rows are pulled towards zero; by default 0.016 at 128 dimensions", 0,
              1},
             {"context_share", &options.context_share,
              "How much of its context row a vector takes; by default 0.25, or 0 if it is refined",
              0, 1},
             {.name = "precision",
              .value = &options.precision,
              .help = "How the tables are stored",
              .choices = choices_of<Precision>()},
             {"device_memory", &options.device_memory,
              "The most GPU memory to use, such as 8G; other rows stay on the host"},
             {.name = "aggregate",
              .value = &options.aggregate,
              .help = "With --init: how a new node starts from its neighbours",
              .choices = choices_of<Aggregate>(),
              .usual = name_of(TrainSettings().aggregate)},
         };
}

Fields fields_of(TripleReadOptions& options) {
  return table_fields(options.delimiter, options.header, options.comments) +
         Fields{
             {"head", &options.head, "The column of heads, by name or by number from 1"},
             {"relation", &options.relation, "The column of relations"},
             {"tail", &options.tail, "The column of tails"},
         };
}

Fields fields_of(TransEOptions& options) {
  return {
      dimensions_field(options.dimensions),
      {"epochs", &options.epochs, "Passes over the triples", 0, 1e6},
      {"norm", &options.norm, "The distance: 1 for L1, 2 for L2", 1, 2},
      {.name = "loss",
       .value = &options.loss,
       .help = "margin is the original ranking loss, with entities of length 1",
       .choices = choices_of<LossKind>()},
      {"margin", &options.margin,
       "The distance that parts true from false; by default it suits the loss and norm", 0, 1000},
      usually(kUsualTemperature, {"temperature", &options.temperature,
                                  "How strongly the nearest negatives count", 0, 100}),
      {"learning_rate", &options.learning_rate, "Adagrad's rate at the start; it falls to zero",
       1e-6, 1},
  };
}

Fields fields_of(CollectionReadOptions& options) {
  return Fields{{"graph_column", &options.graph_column,
                 "A table's column of graphs, by name or by number from 1"},
                {"edge_label", &options.edge_label, "A table's column of edge labels"},
                {"node_labels", &options.node_labels,
                 "A file of graph, node and label; of node and label for --subgraphs"},
                {"subgraphs", &options.subgraphs,
                 "Rows of a name and its nodes; COLLECTION is then one large graph"}} +
         fields_of(static_cast<ReadOptions&>(options));
}

Fields fields_of(CollectionOptions& options) {
  Fields fields = collection_fields(options);
  CollectionOptions defaults = options_of({});
  const Fields usual = collection_fields(defaults);
  for (size_t i = 0; i < fields.size(); ++i) fields[i].usual = usual[i].text();
  return fields;
}

Fields fields_of(ClassifyOptions& options) {
  return {{"train_shares", &options.train_shares, "The shares of labelled nodes to fit on", 0.001,
           0.999},
          {"repeats", &options.repeats, "Random splits for each share", 1, 1000},
          {"max_nodes", &options.max_nodes,
           "Sample this many labelled nodes for each split; 0 for all"},
          seed_field(options.seed),
          threads_field(options.threads)};
}

Fields fields_of(LinkOptions& options) {
  return {usually(kUsualTestShare, {"test_share", &options.test_share,
                                    "The share of links to hold out", 0.001, 0.999}),
          top_field(options.top),
          {"save_split", &options.save_split, "Write train.txt and test.txt to this folder"}};
}

Fields fields_of(TuneOptions& options) {
  return {also_called("--p", {"p_values", &options.p_values, "The values of p to try", 1e-6, 1e6}),
          also_called("--q", {"q_values", &options.q_values, "The values of q to try", 1e-6, 1e6}),
          {.name = "window_sizes",
           .value = &options.window_sizes,
           .help = "Window sizes to try",
           .least = 1,
           .most = kMaxWindow,
           .whole = true},
          {.name = "dimension_counts",
           .value = &options.dimension_counts,
           .help = "Dimensions to try",
           .least = 1,
           .most = 1024,
           .whole = true}};
}

Fields fields_of(NeighborOptions& options) {
  return {top_field(options.top),
          {.name = "metric",
           .value = &options.metric,
           .help = "How likeness is measured",
           .choices = choices_of<Likeness>()}};
}

Fields fields_of(ClusterOptions& options) {
  return {also_called("-k,--k",
                      {"clusters", &options.clusters, "How many clusters to find", 1, 10'000}),
          seed_field(options.seed), threads_field(options.threads)};
}

Fields fields_of(ReportOptions& options) {
  return {{"title", &options.title, "The page's heading"},
          {"max_points", &options.max_points, "The most points on the map; more are sampled", 1,
           500'000},
          {"clusters", &options.clusters, "Clusters to colour by", 1, 100},
          seed_field(options.seed),
          threads_field(options.threads)};
}

}  // namespace warpwalk
