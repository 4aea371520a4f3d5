#include "base/options/settings.h"

#include <algorithm>
#include <cmath>

#include "warpwalk/memory.h"
#include "warpwalk/options.h"

namespace warpwalk {

WalkSettings resolve(const WalkOptions& options) {
  validate(options);
  const WalkSettings usual;
  return {.walk_length = options.walk_length.value_or(usual.walk_length),
          .num_walks = options.num_walks.value_or(usual.num_walks),
          .p = options.p.value_or(usual.p),
          .q = options.q.value_or(usual.q)};
}

TrainOptions settled(TrainOptions options) {
  constexpr WalkSettings kFastWalks{.walk_length = 20, .num_walks = 1};
  const WalkSettings walks = options.fast ? kFastWalks : WalkSettings();
  options.walk_length = options.walk_length.value_or(walks.walk_length);
  options.num_walks = options.num_walks.value_or(walks.num_walks);
  // Narrow rows need far longer steps to untangle: see "Defaults" in docs/method.md.
  const double narrowness = 128.0 / options.dimensions;
  options.learning_rate = options.learning_rate.value_or(
      std::min(kUsualLearningRate * std::pow(narrowness, 0.75), 1.0));
  options.weight_decay = options.weight_decay.value_or(
      kUsualWeightDecay * std::sqrt(std::min(narrowness, 1 / narrowness)));
  options.refine = options.refine.value_or(true);
  options.context_share =
      options.context_share.value_or(*options.refine ? 0 : kUnrefinedContextShare);
  return with_defaults(options);
}

TrainSettings resolve(const TrainOptions& given) {
  validate(given);
  const TrainOptions options = settled(given);
  TrainSettings settings{resolve(static_cast<const WalkOptions&>(options))};
  settings.dimensions = options.dimensions;
  settings.window_size = options.window_size;
  settings.negatives = options.negatives;
  settings.epochs = options.epochs;
  settings.learning_rate = *options.learning_rate;
  settings.weight_decay = *options.weight_decay;
  settings.precision = choice_named<Precision>(options.precision);
  settings.context_share = *options.context_share;
  settings.refine = *options.refine;
  settings.fast = options.fast;
  if (!options.device_memory.empty()) settings.device_memory = parse_size(options.device_memory);
  settings.aggregate = choice_named<Aggregate>(*options.aggregate);
  return settings;
}

CollectionSettings resolve(const CollectionOptions& options) {
  validate(options);
  const CollectionSettings usual;
  return {.method = options.method ? choice_named<GraphMethod>(*options.method) : usual.method,
          .dimensions = options.dimensions.value_or(usual.dimensions),
          .iterations = options.iterations.value_or(usual.iterations),
          .edge_labels = options.edge_labels,
          .anonymous_length = options.anonymous_length.value_or(usual.anonymous_length),
          .error = options.error.value_or(usual.error),
          .confidence = options.confidence.value_or(usual.confidence),
          .num_walks = options.num_walks.value_or(usual.num_walks)};
}

CollectionOptions options_of(const CollectionSettings& settings) {
  return {.method = name_of(settings.method),
          .dimensions = settings.dimensions,
          .iterations = settings.iterations,
          .edge_labels = settings.edge_labels,
          .anonymous_length = settings.anonymous_length,
          .error = settings.error,
          .confidence = settings.confidence,
          .num_walks = settings.num_walks};
}

}  // namespace warpwalk
