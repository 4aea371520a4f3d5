#include "models/skipgram/defaults.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/parallel.h"
#include "cpu/backend.h"
#include "runtime/checkpoint.h"
#include "runtime/walk_source.h"
#include "warpwalk/options.h"

namespace warpwalk {
namespace {

constexpr double kMostExtraWalks = 10;

/// The share of a walk's places that it fills, over the nodes that have an edge. The sample has a
/// seed of its own, so that one command always takes the same number of walks.
double filled_share(const Graph& graph, const WalkSettings& options, unsigned threads) {
  constexpr uint32_t kSampledTokens = 1 << 18;
  const auto backend = cpu::make_backend(threads);
  const WalkSource source(*backend, graph, {options.walk_length}, 0, threads);
  const std::vector<bool> has_edge = nodes_with_edges(graph);
  std::vector<uint32_t> starts;
  for (uint32_t node = 0; node < graph.nodes(); ++node) {
    if (has_edge[node]) starts.push_back(node);
  }
  source.engine().restrict_to(starts, options.walk_length);
  std::vector<uint32_t> walks(round_up(kSampledTokens, options.walk_length));
  source.engine().generate(0, walks);
  return 1 - static_cast<double>(std::ranges::count(walks, kNoNode)) /
                 static_cast<double>(walks.size());
}

TrainOptions with_first_defaults(TrainOptions options) {
  options.num_walks = options.num_walks.value_or(WalkSettings().num_walks);
  options.learning_rate = options.learning_rate.value_or(kUsualLearningRate);
  options.weight_decay = options.weight_decay.value_or(kUsualWeightDecay);
  options.refine = false;
  return options;
}

/// Release 0.1.0 had no such options, so a command that gives one is not an old command.
bool asks_for_more(const TrainOptions& options) { return options.fast || options.refine == true; }

}  // namespace

TrainOptions with_walks_for(const Graph& graph, TrainOptions options, unsigned threads,
                            const Monitor& monitor) {
  if (options.num_walks || !graph.directed || describe(graph).dead_ends == 0) return options;
  const Phase phase(monitor, "measuring walks");
  const TrainSettings usual = resolve(options);
  const double more =
      std::min(1 / filled_share(graph, usual, resolve_threads(threads)), kMostExtraWalks);
  options.num_walks = static_cast<uint32_t>(std::lround(usual.num_walks * more));
  if (options.num_walks != usual.num_walks)
    monitor.note(
        fmt::format("dead ends cut walks short, so each node starts {}", *options.num_walks));
  return options;
}

CheckpointDefaults::CheckpointDefaults(const DriverOptions& driver) : resumes_(driver.resume) {
  const std::optional<std::string> saved = settings_in_checkpoint(driver);
  is_old_ = saved && !nlohmann::json::parse(*saved, nullptr, false).contains("refine");
}

TrainOptions CheckpointDefaults::options(const TrainOptions& given) const {
  if (!is_old_ || !resumes_) return given;
  if (asks_for_more(given)) {
    throw InputError(
        "cannot resume: the checkpoint is from before --fast and --refine; leave them out, or "
        "start again without --resume");
  }
  return with_first_defaults(given);
}

std::string CheckpointDefaults::settings(const TrainOptions& options) const {
  auto values = nlohmann::json::parse(settings_of(settled(options)));
  values["device_memory"] = "";
  // The file stays an old one, so that the same command can resume it again.
  if (is_old_ && resumes_) values.erase("refine");
  return values.dump();
}

std::string CheckpointDefaults::earlier_settings(const TrainOptions& options) const {
  return is_old_ && !resumes_ ? settings(with_first_defaults(options)) : "";
}

}  // namespace warpwalk
