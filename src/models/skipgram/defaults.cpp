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

nlohmann::json deciding_settings(const TrainOptions& options) {
  auto values = nlohmann::json::parse(settings_of(settled(options)));
  values["device_memory"] = "";
  return values;
}

}  // namespace

TrainOptions with_walks_for(const Graph& graph, TrainOptions options, uint32_t most_walks,
                            unsigned threads, const Monitor& monitor) {
  if (options.num_walks || !graph.directed || describe(graph).dead_ends == 0) return options;
  const Phase phase(monitor, "measuring walks");
  const TrainSettings usual = resolve(options);
  const double more =
      std::min(1 / filled_share(graph, usual, resolve_threads(threads)), kMostExtraWalks);
  options.num_walks = std::clamp(most_walks, usual.num_walks,
                                 static_cast<uint32_t>(std::lround(usual.num_walks * more)));
  if (options.num_walks != usual.num_walks)
    monitor.note(
        fmt::format("dead ends cut walks short, so each node starts {}", *options.num_walks));
  return options;
}

CheckpointDefaults::CheckpointDefaults(const TrainOptions& given, const DriverOptions& driver,
                                       const std::function<std::string()>& fingerprint)
    : options_(given) {
  Metadata saved = checkpoint_metadata(driver).value_or(Metadata());
  const auto before = nlohmann::json::parse(saved["settings"], nullptr, false);
  if (saved["model"] != name_of(ModelKind::kSkipGram) || !before.is_object() ||
      before.contains("refine"))
    return;
  if (given.fast || given.refine == true) {
    // That release had neither option, so this is not the command that wrote the file.
    if (driver.overwrite || !driver.init.empty()) return;
    throw InputError(driver.checkpoint +
                     ": this checkpoint is from before --fast and --refine; leave them out, or "
                     "pass --overwrite to start again");
  }
  nlohmann::json then = deciding_settings(with_first_defaults(given));
  // Under --init, the start decides the share.
  if (!driver.init.empty()) then.erase("context_share");
  if (!driver.resume) {
    earlier_settings_ = then.dump();
    return;
  }
  bool same_settings = true;
  for (const auto& [name, value] : then.items())
    same_settings &= before.value(name, value) == value;
  resumes_old_ = !driver.overwrite || (same_settings && saved["fingerprint"] == fingerprint());
  if (resumes_old_) options_ = with_first_defaults(given);
}

std::string CheckpointDefaults::settings(const TrainOptions& options) const {
  nlohmann::json values = deciding_settings(options);
  // The file stays an old one, so that the same command can resume it again.
  if (resumes_old_) values.erase("refine");
  return values.dump();
}

}  // namespace warpwalk
