// The state of a skip-gram model, whichever source its walks have.
#pragma once

#include <memory>
#include <vector>

#include "base/buffer.h"
#include "base/options/settings.h"
#include "models/skipgram/refinement.h"
#include "runtime/driver.h"
#include "warpwalk/memory.h"

namespace warpwalk {

class SkipGramModel {
 public:
  /// Throws InputError, before it allocates anything, if the run would not fit.
  SkipGramModel(Driver& driver, const Names& names, const TrainSettings& options,
                const GraphSize& size);

  NamedTable inputs;
  NamedTable contexts;
  /// Zero for each node that no walk can reach, and whose vector stays zero.
  std::vector<uint64_t> visits;
  Array<std::uint8_t> sides;
  NodeTypes given_types;

  /// The most tokens that the memory plan lets a batch of walks have.
  uint64_t batch_tokens() const {
    return memory_.device_limit == 0 ? UINT32_MAX : memory_.batch_tokens;
  }
  /// Comes after the pilot pass, which then has the device's memory to itself.
  void make_tables(std::vector<uint64_t> counted);
  /// The graph as a matrix, within the memory that the plan gives it.
  std::shared_ptr<const Neighbourhoods> neighbourhoods_of(const Graph& graph) const;
  /// Makes the model's vectors, and those of each checkpoint, refined ones.
  void refine_over(std::shared_ptr<const Neighbourhoods> graph, OldSpace old);
  /// Makes the engine from the visits as they are now.
  SkipGramEngine& start(Tiling tiling);
  /// Completes the job, runs it, and gives up the model.
  Model train(Job job) &&;

 private:
  const Refined& refined();

  Driver& driver_;
  TrainSettings options_;
  MemoryPlan memory_;
  Buffer<AliasSlot> noise_;
  Buffer<float> offsets_;
  std::unique_ptr<SkipGramEngine> engine_;
  std::shared_ptr<const Neighbourhoods> neighbourhoods_;
  OldSpace old_space_;
  std::optional<Refined> refined_;  ///< Of the tables as they are now.
};

/// Roughly what it costs one CPU core.
double training_seconds(const TrainSettings& options, double tokens);

/// Training on `tokens` tokens.
DeviceJob skipgram_job(const GraphSize& size, const TrainSettings& options,
                       const DriverOptions& driver, double tokens);

/// With the vectors as they are before any refinement.
Model model_of(const SavedModel& saved);

}  // namespace warpwalk
