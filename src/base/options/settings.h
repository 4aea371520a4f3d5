// Options with nothing left open: each default is filled in, and each choice is an enum.
#pragma once

#include <cstdint>
#include <optional>

#include "base/options/choices.h"
#include "warpwalk/collection.h"
#include "warpwalk/train.h"

namespace warpwalk {

inline constexpr double kUsualCheckpointSeconds = 600;
inline constexpr double kUsualTemperature = 2;
inline constexpr double kUsualTestShare = 0.5;
inline constexpr std::uint32_t kUsualCommunities = 10;
inline constexpr double kUsualMixing = 0.2;

struct WalkSettings {
  std::uint32_t walk_length = 80;
  std::uint32_t num_walks = 10;
  double p = 1;
  double q = 1;

  /// Whether a step depends on the node before, as in node2vec.
  bool second_order() const { return p != 1 || q != 1; }
};

/// These suit 128 dimensions, and were the defaults for any number in release 0.1.0.
inline constexpr double kUsualLearningRate = 0.08;
inline constexpr double kUsualWeightDecay = 0.016;
inline constexpr double kUnrefinedContextShare = 0.25;
struct TrainSettings : WalkSettings {
  std::uint32_t dimensions;
  std::uint32_t window_size;
  std::uint32_t negatives;
  std::uint32_t epochs;
  double learning_rate;
  double weight_decay;
  double context_share;
  Precision precision;
  std::uint64_t device_memory = UINT64_MAX;
  Aggregate aggregate = Aggregate::kMean;
  bool refine;
  bool fast;

  bool in_halves() const { return precision == Precision::kHalf; }
};

struct CollectionSettings {
  GraphMethod method = GraphMethod::kSubtrees;
  std::uint32_t dimensions = 128;
  std::uint32_t iterations = 3;
  std::optional<bool> edge_labels;
  std::uint32_t anonymous_length = 7;
  double error = 0.1;
  double confidence = 0.99;
  std::uint32_t num_walks = 10;
};

/// These throw InputError for a value that is out of range.
WalkSettings resolve(const WalkOptions& options);
TrainSettings resolve(const TrainOptions& options);
CollectionSettings resolve(const CollectionOptions& options);

/// The options with every default filled in that they alone decide.
TrainOptions settled(TrainOptions options);

CollectionOptions options_of(const CollectionSettings& settings);

}  // namespace warpwalk
