#include <fmt/format.h>

#include "cli/console.h"
#include "cli/results.h"
#include "warpwalk/node_types.h"

namespace warpwalk::cli {
namespace {

constexpr std::string_view kTypeMark = "{type}";

std::string path_for_type(std::string pattern, std::string_view type) {
  if (type.find('/') != std::string_view::npos || type.starts_with('.'))
    throw InputError(fmt::format("the type {:?} cannot be part of a file's name", type));
  for (std::size_t at = 0; (at = pattern.find(kTypeMark, at)) != std::string::npos;
       at += type.size())
    pattern.replace(at, kTypeMark.size(), type);
  return pattern;
}

struct Train {
  GraphInput graph;
  std::string output;
  std::string output_format = "auto";
  std::string walks;
  std::string mode;
  bool verbose = false;
  bool dry_run = false;
  bool json = false;
  TrainOptions options;
  DriverOptions driver;
  Console console;

  void check() const {
    check_options(options, driver, walks.empty() ? WalkOrigin::kGraph : WalkOrigin::kCorpus);
    if (output.empty() && !dry_run) throw InputError("--output is needed");
    if (dry_run ? !walks.empty() : json)
      throw InputError("--dry-run plans for a graph's own walks, and --json needs it");
    if (graph.paths.empty() && walks.empty()) throw InputError("GRAPH or --walks is needed");
    if (graph.paths.empty() && settings_of(graph.options) != settings_of(ReadOptions())) {
      throw InputError("options for reading a graph were given, but no GRAPH");
    }
  }

  bool writes_by_type() const { return output.find(kTypeMark) != std::string::npos; }

  void plan_by_type(Outputs& outputs, const Graph& read) const {
    const Names types = types_of(read).names;
    if (types.size() == 0)
      throw InputError(
          "--output has {type} in it, but the nodes have no types; pass --bipartite or "
          "--node-types");
    for (std::uint32_t type = 0; type < types.size(); ++type) {
      outputs.add(
          fmt::format("--output for {:?}", types[type]), path_for_type(output, types[type]),
          [&](const std::string& file) { check_vector_output(read.names, file, output_format); });
    }
  }

  void write(const Model& model, const Monitor& monitor) const {
    if (!writes_by_type())
      return write_vectors(model.vectors, output, output_format, driver.threads, monitor);
    for (const TypedVectors& own : vectors_by_type(model))
      write_vectors(own.vectors, path_for_type(output, own.type), output_format, driver.threads,
                    monitor);
  }

  void run() {
    Outputs outputs;
    outputs.add_trained(writes_by_type() ? "" : output, driver.init, [&](const std::string& file) {
      check_vector_output({}, file, output_format);
    });
    outputs.add_checkpoint(driver);
    outputs.add_stats(console.stats_path);
    const Monitor monitor = console.monitor();
    const Graph read = graph.paths.empty() ? Graph() : graph.read(driver.threads, monitor);
    if (writes_by_type()) {
      plan_by_type(outputs, read);
    } else if (!output.empty()) {
      check_vector_output(read.names, output, output_format);
    }
    std::optional<WalkCorpus> corpus;
    if (!walks.empty()) {
      corpus = WalkCorpus::read(walks, read.names, driver.threads, monitor);
      if (!writes_by_type()) check_vector_output(corpus->names(), output, output_format);
    }
    if (dry_run) {
      const MemoryPlan plan = plan_memory(read, options, driver, monitor);
      print_results(to_json(plan), json);
      return check_fits(plan, read, options, driver.threads);
    }
    console.lap("read");
    finish_cleanly();
    const Model model =
        corpus ? train(*corpus, graph.paths.empty() ? nullptr : &read, options, driver, monitor)
               : train(read, options, driver, monitor);
    console.skip_lap();
    write(model, monitor);
    console.lap("write");
    console.report(model.stats);
  }
};

}  // namespace

void add_train(const Command& root) {
  const Command command = root.add_command(
      "train", "Learn a vector for each node: DeepWalk, or node2vec where p or q is not 1",
      "train edges.txt -o vectors.txt --p 1 --q 0.5");
  const auto state = std::make_shared<Train>();
  command.add_argument(
      "-o,--output", state->output,
      "The vectors; the extension picks the format, and {type} makes a file for each type of node",
      false);
  command.add_fields(
      {output_format_field(state->output_format),
       {"walks", &state->walks, "Train on this file of walks or sequences, one a line"},
       {"dry_run", &state->dry_run, "Print the memory plan, and stop"},
       json_field(state->json),
       {"mode", &state->mode, "PecanPy's choice of implementation; one serves for all here"},
       {"verbose", &state->verbose, "PecanPy's switch for progress, which is on already"}});
  state->console.add_to(command, true);
  command.add_fields(fields_of(state->options), "Walks and training");
  command.add_fields(fields_of(state->driver), "Running");
  state->graph.add_to(command, false);
  command.on_run([state] {
    state->check();
    state->run();
  });
}

}  // namespace warpwalk::cli
