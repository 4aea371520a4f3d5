// Starting from yesterday's model: see "Daily updates" in docs/checkpoints.md.
#pragma once

#include <optional>
#include <vector>

#include "models/skipgram/skipgram_model.h"
#include "runtime/old_rows.h"

namespace warpwalk {

class WarmStart {
 public:
  /// Throws InputError if the file cannot start this run. A run that does not refine takes only
  /// the vectors of a refined model, as if from a vector file. If the rows are the nodes of
  /// `renamed`, they take their names from the old ones.
  WarmStart(const Names& names, const Graph* renamed, const TrainOptions& options,
            const DriverOptions& driver, const Monitor& monitor);

  /// The options as given, and otherwise as they must be for the old vectors to stay in their
  /// space.
  const TrainOptions& options() const { return options_; }
  const Names& names() const { return names_; }
  /// The graph's given types, or else the old model's.
  NodeTypes types_for(Graph graph, const Monitor& monitor) const;
  /// How many walks from each node trained the old model; zero if that is not known.
  uint32_t old_num_walks() const { return old_num_walks_; }
  const std::vector<uint32_t>& new_nodes() const { return rows_.new_rows(); }
  /// `graph` may be null; new nodes then start at random.
  void apply(SkipGramModel& model, const Graph* graph) const;
  OldSpace old_space(const Graph& graph) const;

 private:
  TrainOptions options_;
  uint32_t old_num_walks_ = 0;
  bool freeze_;
  std::optional<SavedModel> saved_;
  std::optional<Refined> refined_;
  Model old_;  ///< Before refinement.
  Names names_;
  OldRows rows_;
};

}  // namespace warpwalk
