// DeepWalk and node2vec: skip-gram on walks that are made as they are needed.
#include "models/skipgram/node2vec.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/options/settings.h"
#include "base/parallel.h"
#include "io/graphs/binary_graph.h"
#include "models/skipgram/defaults.h"
#include "models/skipgram/spectral_start.h"
#include "models/skipgram/warm_start.h"
#include "runtime/device.h"
#include "runtime/memory_plan.h"
#include "runtime/walk_source.h"
#include "warpwalk/options.h"

namespace warpwalk {
namespace {

/// How often walks visit each node, from a pilot pass. It is the degree only for long, plain walks.
std::vector<uint64_t> count_visits(Driver& driver, const Graph& graph, WalkEngine& walks,
                                   const std::vector<bool>& has_edge, uint64_t most_tokens) {
  const uint64_t batch =
      std::min<uint64_t>(walks.batch_walks(), divide_up(most_tokens, walks.plan().length));
  Phase phase(driver.monitor(), "counting visits", "walks", graph.nodes());
  for (uint64_t first = 0; first < graph.nodes(); first += batch) {
    phase.reach(static_cast<double>(first));
    check_stop();
    walks.count_visits(first, static_cast<uint32_t>(std::min(batch, graph.nodes() - first)));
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

/// Where the walks of a frozen update start: at new nodes, and at any node with an arc to one.
std::vector<uint32_t> starts_near(const Graph& graph, const std::vector<uint32_t>& new_nodes) {
  std::vector<bool> is_new(graph.nodes());
  for (const uint32_t node : new_nodes) is_new[node] = true;
  const auto is_new_dead_end = [&](uint32_t node) {
    return is_new[node] && graph.neighbors(node).empty();
  };
  std::vector<uint32_t> starts;
  for (uint32_t node = 0; node < graph.nodes(); ++node) {
    const auto row = graph.neighbors(node);
    if (is_new[node] ? !row.empty() : graph.directed && std::ranges::any_of(row, is_new_dead_end))
      starts.push_back(node);
  }
  return starts;
}

/// At most: dead ends cut some of them off.
double tokens_of(const Graph& graph, const TrainSettings& options) {
  return static_cast<double>(graph.nodes()) * options.num_walks * options.epochs *
         options.walk_length;
}

uint32_t rounds_for(const Graph& graph, const TrainSettings& options, const DriverOptions& driver) {
  return driver.init.empty()
             ? start_rounds(GraphSize::of(graph), options, tokens_of(graph, options))
             : 0;
}

DeviceJob job_for(const Graph& graph, const TrainSettings& options, const DriverOptions& driver) {
  const double tokens = tokens_of(graph, options);
  DeviceJob job = skipgram_job(GraphSize::of(graph), options, driver, tokens);
  job.core_seconds +=
      product_seconds(GraphSize::of(graph), options, rounds_for(graph, options, driver));
  return with_walks(std::move(job), options, tokens);
}

/// A run that has finished gives out its saved vectors, whichever device it is now on.
Model finished_model(Driver& driver) {
  RunStats stats = driver.run({.unit = "tokens"});
  Model model = load_model(driver.options().checkpoint, driver.monitor());
  model.stats = std::move(stats);
  return model;
}

/// Gives the tables their spectral start, if they take one, and sets refinement up.
void use_neighbourhoods(SkipGramModel& model, const Graph& graph, const TrainSettings& options,
                        Driver& driver, const WarmStart* warm) {
  const uint32_t rounds =
      driver.saved() == nullptr ? rounds_for(graph, options, driver.options()) : 0;
  if (rounds == 0 && !options.refine) return;
  const auto neighbourhoods = model.neighbourhoods_of(graph);
  driver.record("start_rounds", rounds);
  if (rounds > 0) start_spectrally(model, *neighbourhoods, rounds, options.fast, driver.monitor());
  if (options.refine)
    model.refine_over(neighbourhoods, warm != nullptr ? warm->old_space(graph) : OldSpace());
}

}  // namespace

MemoryPlan plan_memory(const Graph& graph, const TrainOptions& given, const DriverOptions& driver,
                       const Monitor& monitor) {
  check_options(given, driver, WalkOrigin::kGraph);
  const TrainSettings options =
      resolve(with_walks_for(graph, given, UINT32_MAX, driver.threads, monitor));
  return plan_on(*choose_backend(driver, job_for(graph, options, driver), monitor),
                 GraphSize::of(graph), options, driver);
}

Model train(const Graph& graph, const TrainOptions& options, const DriverOptions& driver,
            const Monitor& monitor) {
  return train_with_settings(graph, options, driver, "{}", monitor);
}

Model train_with_settings(const Graph& graph, const TrainOptions& given,
                          const DriverOptions& driver_options, const std::string& own_settings,
                          const Monitor& monitor) {
  check_options(given, driver_options, WalkOrigin::kGraph);
  if (graph.targets.empty()) throw InputError("the graph has no edge to train on");
  const auto graph_fingerprint = [&] { return fingerprint(graph); };
  const CheckpointDefaults defaults(given, driver_options, graph_fingerprint);
  TrainOptions asked = defaults.options();
  std::optional<WarmStart> warm;
  if (!driver_options.init.empty())
    asked = warm.emplace(graph.names, &graph, asked, driver_options, monitor).options();
  asked = with_walks_for(graph, asked, warm ? warm->old_num_walks() : UINT32_MAX,
                         driver_options.threads, monitor);
  const TrainSettings options = resolve(asked);
  const double walks = static_cast<double>(graph.nodes()) * options.num_walks * options.epochs;
  if (walks > 1e15) throw InputError("--num-walks times --epochs is too large for this graph");
  Driver driver(driver_options, ModelKind::kSkipGram,
                merge_settings(defaults.settings(asked), own_settings), graph_fingerprint,
                job_for(graph, options, driver_options), monitor, defaults.earlier_settings());
  if (driver.saved() != nullptr && driver.saved()->position().finished())
    return finished_model(driver);
  SkipGramModel model(driver, warm ? warm->names() : graph.names, options, GraphSize::of(graph));
  model.sides = graph.sides;
  model.given_types = warm ? warm->types_for(graph, monitor) : graph.given_types;
  const WalkSource source(driver.backend(), graph, options, driver.seed(), driver.threads());
  const std::vector<bool> has_edge = nodes_with_edges(graph);
  model.make_tables(count_visits(driver, graph, source.engine(), has_edge, model.batch_tokens()));
  if (warm) warm->apply(model, &graph);
  use_neighbourhoods(model, graph, options, driver, warm ? &*warm : nullptr);

  Job job;
  job.steps = static_cast<uint64_t>(walks);
  if (driver_options.freeze) {
    // Only pairs with a new node still teach anything, and a walk has left nearly all of their
    // weight behind before one window ends. So new nodes take many short walks.
    const std::vector<uint32_t> starts = starts_near(graph, warm->new_nodes());
    const uint32_t length = std::min(options.walk_length, options.window_size * 3 / 4 + 2);
    job.steps = starts.size() * options.num_walks * options.epochs *
                divide_up(options.walk_length * 3 / 2, length);
    source.engine().restrict_to(starts, length);
  }
  warm.reset();
  const WalkPlan plan = source.engine().plan();
  SkipGramEngine& engine =
      model.start(Tiling::of(options.window_size, plan.length, !has_dead_end(graph, has_edge)));
  job.batch_steps = std::max(engine.batch_tokens() / plan.length, 1U);
  job.advance = [&](uint64_t first, uint32_t count, RateRamp rate) {
    return engine.train_walks(plan, first, count, rate);
  };
  return std::move(model).train(std::move(job));
}

}  // namespace warpwalk
