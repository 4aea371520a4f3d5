// DeepWalk and node2vec: skip-gram on walks that are made as they are needed.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "io/binary_graph.h"
#include "options/fields.h"
#include "train/skipgram_model.h"
#include "train/walk_source.h"

namespace warpwalk {
namespace {

/// How often walks visit each node, from a pilot pass. It is the degree only for long, plain walks.
std::vector<uint64_t> count_visits(Driver& driver, const Graph& graph, WalkEngine& walks,
                                   const std::vector<bool>& has_edge) {
  for (uint64_t first = 0; first < graph.nodes(); first += walks.batch_walks()) {
    driver.monitor().check_stop();
    walks.count_visits(first, static_cast<uint32_t>(
                                  std::min<uint64_t>(walks.batch_walks(), graph.nodes() - first)));
  }
  std::vector<uint64_t> visits = walks.take_visits();
  uint64_t tokens = 0;
  for (uint32_t node = 0; node < graph.nodes(); ++node) {
    tokens += has_edge[node] ? visits[node] : 0;
    visits[node] = has_edge[node] ? visits[node] + 1 : 0;
  }
  const double mean_length =
      static_cast<double>(tokens) / static_cast<double>(std::ranges::count(has_edge, true));
  driver.record("mean_walk_length", mean_length);
  driver.monitor().note(
      fmt::format("mean walk length: {:.1f}{}", mean_length,
                  mean_length < walks.plan().length / 2.0
                      ? "; dead ends cut most walks short, which --undirected avoids"
                      : ""));
  return visits;
}

bool has_dead_end(const Graph& graph, const std::vector<bool>& has_edge) {
  for (uint32_t node = 0; node < graph.nodes(); ++node) {
    if (has_edge[node] && graph.neighbors(node).empty()) return true;
  }
  return false;
}

}  // namespace

Model train(const Graph& graph, const TrainOptions& options, const DriverOptions& driver_options,
            const Monitor& monitor) {
  validate(options);
  if (options.walk_length < 2)
    throw InputError("--walk-length must be at least 2 to train: a walk of one node has no pairs");
  if (graph.targets.empty()) throw InputError("the graph has no edge to train on");
  const double walks = static_cast<double>(graph.nodes()) * options.num_walks * options.epochs;
  if (walks > 1e15) throw InputError("--num-walks times --epochs is too large for this graph");
  Driver driver(
      driver_options, kSkipGram, settings_of(options), [&] { return fingerprint(graph); },
      walks * options.walk_length * (walk_core_seconds(options) + skipgram_core_seconds(options)),
      monitor);
  const WalkSource source(driver.backend(), graph, options, driver.seed(), driver.threads());
  const std::vector<bool> has_edge = nodes_with_edges(graph);
  SkipGramModel model(driver, graph.names, options,
                      count_visits(driver, graph, source.engine(), has_edge));
  const WalkPlan plan = source.engine().plan();
  SkipGramEngine& engine =
      model.start(Tiling::of(options.window_size, plan.length, !has_dead_end(graph, has_edge)));
  Job job;
  job.steps = static_cast<uint64_t>(walks);
  job.batch_steps = std::max(engine.batch_tokens() / plan.length, 1U);
  job.advance = [&](uint64_t first, uint32_t count, RateRamp rate) {
    return engine.train_walks(plan, first, count, rate);
  };
  return std::move(model).train(std::move(job));
}

}  // namespace warpwalk
