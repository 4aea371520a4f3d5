#include "cli/console.h"
#include "cli/results.h"

namespace warpwalk::cli {
namespace {

struct Info {
  GraphInput graph;
  std::uint32_t threads = 0;
  bool json = false;
  Console console;

  void run() const {
    const Graph read = graph.read(threads, console.monitor());
    const GraphFacts facts = describe(read);
    print_results({{"nodes", read.nodes()},
                   {"edges", facts.edges},
                   {"directed", read.directed},
                   {"weighted", read.weighted()},
                   {"bipartite", read.bipartite()},
                   {"total_weight", facts.total_weight},
                   {"self_loops", facts.self_loops},
                   {"isolated_nodes", facts.isolated_nodes},
                   {"dead_ends", facts.dead_ends},
                   {"max_degree", facts.max_degree}},
                  json);
  }
};

}  // namespace

void add_info(const Command& root) {
  const Command command = root.add_command("info", "Show how a graph is read, and count it");
  const auto state = std::make_shared<Info>();
  command.add_fields({json_field(state->json), threads_field(state->threads)});
  state->console.add_to(command);
  state->graph.add_to(command);
  command.on_run([state] { state->run(); });
}

}  // namespace warpwalk::cli
