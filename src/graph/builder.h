#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "graph/csr.h"
#include "graph/name_table.h"
#include "warpwalk/graph.h"

namespace warpwalk {

/// Collects names and edge records from any format, and applies the rules that all formats share.
class GraphBuilder {
 public:
  /// Throws InputError for options that contradict each other.
  GraphBuilder(const ReadOptions& options, unsigned threads, const Monitor& monitor);

  const ReadOptions& options() const { return options_; }
  unsigned threads() const { return threads_; }
  const Monitor& monitor() const { return monitor_; }
  const NameTable& names() const { return names_; }

  /// --min-weight needs the weights even where --unweighted then drops them.
  bool wants_weights() const {
    return !options_.count_repeats && (options_.weighted != false || options_.min_weight);
  }
  bool needs_weights() const {
    return !options_.count_repeats &&
           (options_.weighted == true || options_.min_weight || !options_.weight.empty());
  }

  bool bipartite() const { return bipartite_; }
  /// Sources and targets are then separate nodes. Call it before the first name.
  void declare_bipartite();
  /// The same, for as long as no name is on both sides. If one is, `finish` asks which is meant.
  /// `ends` says what the two sides are called.
  void suspect_bipartite(const std::string& ends);

  NameTable::Key key(std::string_view name, bool is_target) const {
    return NameTable::Key(name, is_target && bipartite_);
  }
  uint32_t node(const NameTable::Key& key);
  uint32_t node(std::string_view name, bool is_target = false) {
    return node(key(name, is_target));
  }
  /// Gives all the names at once, in place of calls to `node`.
  void use_names(Names names, std::span<const std::uint8_t> sides = {}) {
    given_names_ = std::move(names);
    sides_.assign(sides.begin(), sides.end());
    bipartite_ = !sides.empty();
  }

  /// Weights are finite and not negative. `given` counts those that did not default to 1.
  void add(const EdgeBlock& block, std::optional<uint64_t> given = std::nullopt);
  /// In a graph where other edges have a weight, one with none has `missing_weight`.
  void add_edge(uint32_t source, uint32_t target, std::optional<float> weight, Declared direction);

  float missing_weight() const { return static_cast<float>(options_.missing_weight.value_or(1)); }

  uint64_t records() const { return records_; }
  uint64_t weighted_records() const { return weighted_records_; }
  /// How often a node is an end of the blocks so far. A linear search, which stops past `enough`.
  uint64_t mentions(uint32_t node, uint64_t enough) const;

  /// Nodes in `listed` come first, in that order, with or without edges.
  Graph finish(const Names& listed = {}) &&;

 private:
  void store(const EdgeBlock& block);
  bool outgrew_memory() const { return stored_bytes_ > memory_budget_ && memory_budget_ > 0; }
  void drop_light_records(EdgeBlock& block);
  Names take_names();
  void put_first(const Names& listed, Graph& graph);
  bool settle_direction();
  void drop_rare_edges(Graph& graph) const;
  void report(const Graph& graph) const;

  ReadOptions options_;
  unsigned threads_;
  const Monitor& monitor_;
  bool bipartite_;
  std::string suspected_ends_;
  bool declared_directed_ = false;
  NameTable names_;
  Names given_names_;
  std::vector<std::uint8_t> sides_;
  BlockMemory in_memory_{false};
  BlockMemory on_disk_{true};
  uint64_t stored_bytes_ = 0;
  uint64_t memory_budget_ = 0;
  std::vector<EdgeBlock> blocks_;
  std::array<EdgeBlock, 4> open_;  ///< Per `Declared`, for `add_edge`.
  uint64_t records_ = 0;
  uint64_t weighted_records_ = 0;
  uint64_t zero_weights_ = 0;
  uint64_t under_minimum_ = 0;
};

/// The counts of a graph, in a sentence.
std::string summary_line(const Graph& graph, const GraphFacts& facts);

/// The refusal for two sets of nodes, called `ends`, that may be one and that share a name.
std::string sides_question(std::string_view ends);

/// Throws BadValue unless the weight is finite, not negative, and within a float's range.
float checked_weight(double weight);

}  // namespace warpwalk
