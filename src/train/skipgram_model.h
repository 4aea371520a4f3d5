// The state of a skip-gram model, whichever source its walks have.
#pragma once

#include <memory>
#include <vector>

#include "train/driver.h"
#include "warpwalk/train.h"

namespace warpwalk {

inline constexpr const char* kSkipGram = "skipgram";

class SkipGramModel {
 public:
  /// `visits` has a zero for each node that no walk can reach, and whose vector stays zero.
  SkipGramModel(Driver& driver, const Names& names, const TrainOptions& options,
                std::vector<uint64_t> visits);

  NamedTable inputs;
  NamedTable contexts;
  std::vector<uint64_t> visits;
  double context_share;

  /// Makes the engine from the visits as they are now.
  SkipGramEngine& start(Tiling tiling);
  /// Completes the job, runs it, and gives up the model.
  Model train(Job job) &&;

 private:
  Driver& driver_;
  TrainOptions options_;
  std::vector<AliasSlot> noise_;
  std::vector<float> offsets_;
  std::unique_ptr<SkipGramEngine> engine_;
};

/// Roughly what one CPU core would need to train on a token.
double skipgram_core_seconds(const TrainOptions& options);

Model model_of(const SavedModel& saved);

}  // namespace warpwalk
