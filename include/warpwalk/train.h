#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "warpwalk/run.h"
#include "warpwalk/vectors.h"
#include "warpwalk/walks.h"

#pragma GCC visibility push(default)
namespace warpwalk {

/// DeepWalk, or node2vec where p or q is not 1, and then refinement. docs/method.md explains the
/// constants, and what holds for an option that is not set.
struct TrainOptions : WalkOptions {
  std::uint32_t dimensions = 128;
  std::uint32_t window_size = 10;
  std::uint32_t negatives = 5;
  std::uint32_t epochs = 1;  ///< Each takes new walks.
  std::optional<double> learning_rate;
  std::optional<double> weight_decay;
  /// Before refinement, a node's vector is its input row plus this much of its context row.
  std::optional<double> context_share;
  std::string precision = "fp32";  ///< Or "fp16", which halves the tables.
  std::string device_memory;       ///< A cap such as "8G". Rows that do not fit stay on the host.
  /// How new nodes start under `init`: mean, max or sum.
  std::optional<std::string> aggregate;
  /// Whether the vectors are averaged over each node's neighbours, and whitened. Unless it is set,
  /// they are on a graph, except where `init` names vectors that were not.
  std::optional<bool> refine;
  bool fast = false;  ///< A spectral start, and then one short walk from each node.
};

struct Model {
  /// Zero for a node with no edge. Refined vectors are worked out as they are read, so to read
  /// them many times, keep their `values()`.
  Vectors vectors;
  /// `inputs[a] . contexts[b] + log(visits[b])` ranks the nodes b that a is likely to link to.
  Vectors inputs;
  Vectors contexts;
  Array<std::uint64_t> visits;
  RunStats stats;
  Array<std::uint8_t> sides;  ///< These two are the graph's.
  NodeTypes given_types;
};

enum class WalkOrigin : std::uint8_t { kGraph, kCorpus };

/// Throws InputError for options that are out of range or contradict each other. `train` does so
/// too, but this needs no input to have been read.
void check_options(const TrainOptions& options, const DriverOptions& driver, WalkOrigin walks);

/// Throws InputError before any training if an option or file is wrong.
Model train(const Graph& graph, const TrainOptions& options = {}, const DriverOptions& driver = {},
            const Monitor& monitor = {});

/// The user's own walks or sequences. They are read once, and then kept in a temporary file.
class WalkCorpus {
 public:
  /// One walk a line. Rows follow `nodes` if it is given, and else the order of first appearance.
  static WalkCorpus read(const std::string& path, const Names& nodes = {}, unsigned threads = 0,
                         const Monitor& monitor = {});
  const Names& names() const;

  struct [[gnu::visibility("hidden")]] Spool;
  const Spool& spool() const { return *spool_; }

 private:
  std::shared_ptr<const Spool> spool_;
};

/// `graph`, if given, has the corpus's names; new nodes under `init` then start from its edges.
Model train(const WalkCorpus& corpus, const Graph* graph, const TrainOptions& options = {},
            const DriverOptions& driver = {}, const Monitor& monitor = {});

/// Opens what `DriverOptions::checkpoint` saved.
Model load_model(const std::string& path, const Monitor& monitor = {});

}  // namespace warpwalk
#pragma GCC visibility pop
