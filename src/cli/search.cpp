// neighbors and recommend.
#include "warpwalk/search.h"

#include <cmath>

#include "cli/console.h"
#include "cli/results.h"
#include "warpwalk/node_types.h"

namespace warpwalk::cli {
namespace {

struct Search {
  std::string model;
  std::vector<std::string> names;
  std::string names_file;
  std::string output = "-";
  NeighborOptions options;
  RunOptions where;
  bool json = false;
  Console console;

  GraphInput graph;
  std::string pairs;
  std::string score = "model";

  void add_to(const Command& command, const std::string& names_argument, const Fields& own) {
    command.add_arguments(names_argument, names, "The nodes to ask about; all if none is given",
                          false);
    command.add_fields(Fields{{"names_file", &names_file, "A file with one such node a line"}} +
                       own + Fields{output_field(output), json_field(json)} +
                       without(fields_of(where), {"seed"}));
    console.add_to(command);
  }

  /// Calls `search(rows, take)`, and writes what it finds.
  template <class Run>
  void write_matches(const Names& known, const char* column, Run search) {
    const Names listed = names_file.empty() ? Names() : read_name_list(names_file);
    for (std::uint32_t row = 0; row < listed.size(); ++row) names.emplace_back(listed[row]);
    const std::vector<std::uint32_t> rows = find_rows(known, names);
    finish_cleanly();
    RowWriter writer(output, json, {"node", column, "score"});
    search(rows, [&](std::uint32_t row, std::span<const Match> matches) {
      for (const Match& match : matches) writer.add({known[row], known[match.row], match.score});
    });
    finish_rows(writer);
  }

  void run_neighbors() {
    Outputs outputs;
    outputs.add_rows(output, json);
    const Vectors vectors = read_vectors(model, where.threads, console.monitor());
    write_matches(vectors.names(), "neighbor", [&](const auto& rows, const MatchSink& take) {
      neighbors(vectors, rows, options, take, where, console.monitor());
    });
  }

  Model open_model() const {
    if (model.empty()) throw InputError("MODEL is needed");
    return load_model(model, console.monitor());
  }

  void write_pair_scores() {
    if (!names.empty() || !names_file.empty())
      throw InputError("--pairs and --names ask different things; give one");
    // With no model to give, the one file that is given is the graph.
    if (score != "model" && graph.paths.empty()) graph.paths = {model};
    const Model saved = score == "model" ? open_model() : Model();
    const Graph read = score == "model" ? Graph() : graph.read(where.threads, console.monitor());
    const Names& known = score == "model" ? saved.inputs.names() : read.names;
    const std::vector<NodePair> asked = read_pairs(pairs, known, graph.options, console.monitor());
    const std::vector<double> scores =
        score == "model" ? score_pairs(saved, asked, console.monitor())
                         : score_pairs(read, asked, score, where.threads, console.monitor());
    RowWriter writer(output, json, {"source", "target", "score"});
    std::size_t unscored = 0;
    for (std::size_t i = 0; i < asked.size(); ++i) {
      if (std::isnan(scores[i])) {
        ++unscored;
      } else {
        writer.add({known[asked[i][0]], known[asked[i][1]], scores[i]});
      }
    }
    finish_rows(writer);
    if (unscored > 0)
      console.monitor().note(std::to_string(unscored) +
                             " pairs have a node that had no edge in training, and are left out");
  }

  void run_recommend() {
    Outputs outputs;
    outputs.add_rows(output, json);
    if (!pairs.empty()) return write_pair_scores();
    if (score != "model") throw InputError("--score needs --pairs");
    const Model saved = open_model();
    if (graph.paths.empty()) throw InputError("GRAPH is needed, to leave out the links that exist");
    if (!graph.options.bipartite && needs_sides(saved)) graph.options.bipartite = true;
    const Graph read = graph.read(where.threads, console.monitor());
    write_matches(saved.inputs.names(), "recommended",
                  [&](const auto& rows, const MatchSink& take) {
                    recommend(saved, read, rows, options.top, take, where, console.monitor());
                  });
  }
};

}  // namespace

void add_neighbors(const Command& root) {
  const Command command =
      root.add_command("neighbors", "The exact nearest vectors of some nodes, or of all",
                       "neighbors vectors.txt 17 42 --top 5");
  const auto state = std::make_shared<Search>();
  command.add_argument("VECTORS", state->model, "Vectors in any format, or a saved model");
  state->add_to(command, "NAMES,--names", fields_of(state->options));
  command.on_run([state] { state->run_neighbors(); });
}

void add_recommend(const Command& root) {
  const Command command =
      root.add_command("recommend", "The best new links for each node, or scores for given pairs",
                       "recommend saved.model edges.txt --names 17 --top 5");
  const auto state = std::make_shared<Search>();
  command.add_argument("MODEL", state->model, "What `train --checkpoint` saved", false);
  state->add_to(command, "--names",
                {top_field(state->options.top),
                 {"pairs", &state->pairs, "Score the pairs in this file"},
                 {"score", &state->score,
                  "For --pairs: model, common-neighbors, jaccard, adamic-adar, "
                  "resource-allocation, preferential-attachment or katz"}});
  state->graph.add_to(command, false);
  command.on_run([state] { state->run_recommend(); });
}

}  // namespace warpwalk::cli
