#include "graph/builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "base/bad_value.h"
#include "base/phase.h"
#include "graph/reshape.h"
#include "graph/sides.h"

namespace warpwalk {

float checked_weight(double weight) {
  if (weight == 0 || (weight >= FLT_MIN && weight <= FLT_MAX)) return static_cast<float>(weight);
  const char* fault = std::isnan(weight)   ? "is not a number"
                      : weight < 0         ? "is negative"
                      : std::isinf(weight) ? "is infinite"
                                           : "is outside 1.2e-38 to 3.4e38";
  throw BadValue(fmt::format("the weight {} {}; {}--unweighted ignores weights", weight, fault,
                             std::isnan(weight) ? "--missing-weight 1 fills it in, and " : ""));
}

std::string sides_question(std::string_view ends) {
  return fmt::format(
      "{} share ids; pass --bipartite if they are two kinds of thing, or --no-bipartite if one id "
      "is one node",
      ends);
}

GraphBuilder::GraphBuilder(const ReadOptions& options, unsigned threads, const Monitor& monitor)
    : options_(options),
      threads_(threads),
      monitor_(monitor),
      bipartite_(options.bipartite == true) {
  const bool ignores_weights = options.weighted == false && !options.min_weight;
  const std::pair<bool, const char*> conflicts[] = {
      {ignores_weights && !options.weight.empty(), "--weight and --unweighted"},
      {ignores_weights && options.count_repeats, "--count-repeats and --unweighted"},
      {ignores_weights && options.missing_weight, "--missing-weight and --unweighted"},
      {options.count_repeats && !options.weight.empty(), "--count-repeats and --weight"},
      {options.count_repeats && options.missing_weight, "--count-repeats and --missing-weight"}};
  for (const auto& [given, pair] : conflicts) {
    if (given) throw InputError(fmt::format("{} contradict each other", pair));
  }
}

std::string summary_line(const Graph& graph, const GraphFacts& facts) {
  std::string text = fmt::format("{} nodes, {} edges, {}, {}{}", graph.nodes(), facts.edges,
                                 graph.directed ? "directed" : "undirected",
                                 graph.weighted() ? "weighted" : "unweighted",
                                 graph.bipartite() ? ", bipartite" : "");
  if (facts.self_loops > 0) text += fmt::format("; {} self-loops kept", facts.self_loops);
  if (facts.isolated_nodes > 0)
    text += fmt::format("; {} nodes have no edge", facts.isolated_nodes);
  return text;
}

void GraphBuilder::declare_bipartite() {
  if (options_.bipartite == false)
    throw BadValue("it has two sides, which --no-bipartite contradicts");
  if (!bipartite_ && names_.size() > 0) {
    throw BadValue("this file has two sides and an earlier one does not; pass --bipartite");
  }
  bipartite_ = true;
}

void GraphBuilder::suspect_bipartite(const std::string& ends) {
  if (options_.bipartite || bipartite_) return;
  if (names_.size() > 0) throw BadValue(sides_question(ends + " may"));
  bipartite_ = true;
  suspected_ends_ = ends;
}

uint32_t GraphBuilder::node(const NameTable::Key& key) {
  const uint32_t id = names_.add(key);
  if (bipartite_ && id == sides_.size()) sides_.push_back(key.right_side() ? 1 : 0);
  return id;
}

void GraphBuilder::store(const EdgeBlock& block) {
  if (block.size() == 0) return;
  check_stop();
  // Sorting the records needs up to two and a half times their room again. A small graph never
  // asks.
  constexpr uint64_t kSurelyFits = 8 << 20;
  const uint64_t bytes = (block.ends.size() + block.weights.size()) * sizeof(float);
  if (memory_budget_ == 0 && stored_bytes_ + bytes > kSurelyFits)
    memory_budget_ = available_memory() / 5 + 1;
  const bool fitted = !outgrew_memory();
  stored_bytes_ += bytes;
  if (fitted && outgrew_memory())
    monitor_.note(
        "the graph is large for this memory, so it is built in temporary files under TMPDIR");
  BlockMemory* memory = outgrew_memory() ? &on_disk_ : &in_memory_;
  blocks_.push_back({{block.ends, memory}, {block.weights, memory}, block.direction});
}

void GraphBuilder::add(const EdgeBlock& block, std::optional<uint64_t> given) {
  declared_directed_ |= block.direction == Declared::kDirected;
  records_ += block.size();
  weighted_records_ += given.value_or(block.weights.size());
  store(block);
}

void GraphBuilder::add_edge(uint32_t source, uint32_t target, std::optional<float> weight,
                            Declared direction) {
  EdgeBlock& block = open_[static_cast<size_t>(direction)];
  block.direction = direction;
  declared_directed_ |= direction == Declared::kDirected;
  block.ends.insert(block.ends.end(), {source, target});
  block.weights.push_back(weight.value_or(missing_weight()));
  ++records_;
  weighted_records_ += weight ? 1 : 0;
  if (block.size() == EdgeBlock::kUsualSize) store(std::exchange(block, {}));
}

uint64_t GraphBuilder::mentions(uint32_t node, uint64_t enough) const {
  uint64_t count = 0;
  for (const EdgeBlock& block : blocks_) {
    count += std::ranges::count(block.ends, node);
    if (count > enough) return count;
  }
  for (const EdgeBlock& block : open_) count += std::ranges::count(block.ends, node);
  return count;
}

void GraphBuilder::drop_light_records(EdgeBlock& block) {
  const auto minimum = static_cast<float>(options_.min_weight.value_or(0));
  if (minimum > 1) block.weights.resize(block.size(), 1);
  if (std::ranges::all_of(block.weights, [=](float w) { return w > 0 && w >= minimum; })) return;
  size_t kept = 0;
  for (size_t i = 0; i < block.size(); ++i) {
    if (block.weights[i] < minimum) {
      ++under_minimum_;
    } else if (block.weights[i] == 0) {
      ++zero_weights_;
    } else {
      block.ends[2 * kept] = block.ends[2 * i];
      block.ends[2 * kept + 1] = block.ends[2 * i + 1];
      block.weights[kept++] = block.weights[i];
    }
  }
  block.ends.resize(2 * kept);
  block.weights.resize(kept);
}

Names GraphBuilder::take_names() {
  if (given_names_.size() > 0) return given_names_;
  bool shared = false;
  for (uint32_t id = 0; id < sides_.size() && !shared; ++id) {
    shared = sides_[id] == 1 && names_.find(names_.name(id)) != kNoNode;
  }
  if (!shared) return std::move(names_).take_names();
  if (!suspected_ends_.empty()) throw BadValue(sides_question(suspected_ends_));
  monitor_.warn("a name is on both sides, so left: or right: before a name tells its side");
  NameTable prefixed;
  for (uint32_t id = 0; id < sides_.size(); ++id) {
    prefixed.add(fmt::format("{}{}", kSidePrefixes[sides_[id]], names_.name(id)));
  }
  return std::move(prefixed).take_names();
}

void GraphBuilder::put_first(const Names& listed, Graph& graph) {
  NameTable order(listed);
  std::vector<uint32_t> moved(graph.nodes());
  for (uint32_t id = 0; id < graph.nodes(); ++id) moved[id] = order.add(graph.names[id]);
  for (EdgeBlock& block : blocks_) {
    for (uint32_t& end : block.ends) end = moved[end];
  }
  if (bipartite_) {
    std::vector<std::uint8_t> sides(order.size());
    for (uint32_t id = 0; id < graph.nodes(); ++id) sides[moved[id]] = sides_[id];
    sides_ = std::move(sides);
  }
  monitor_.note(fmt::format("--node-list: {} nodes added; {} nodes that it lacks come after it",
                            order.size() - graph.nodes(), order.size() - listed.size()));
  graph.names = std::move(order).take_names();
}

bool GraphBuilder::settle_direction() {
  if (declared_directed_) return options_.directed.value_or(true);
  for (EdgeBlock& block : blocks_) {
    if (block.direction == Declared::kUndirected) block.direction = Declared::kNothing;
  }
  return options_.directed.value_or(false);
}

/// Under --count-repeats an edge's weight is known only once the graph is built.
void GraphBuilder::drop_rare_edges(Graph& graph) const {
  const uint64_t before = describe(graph).edges;
  graph = filter_edges(graph, graph.directed, threads_, [&](uint32_t source, uint32_t target) {
    const auto row = graph.neighbors(source);
    const auto place = std::ranges::lower_bound(row, target) - row.begin();
    return graph.weight(graph.offsets[source] + place) >= options_.min_weight;
  });
  if (options_.weighted == false) graph.weights = {};
  monitor_.note(fmt::format("{} edges under --min-weight dropped", before - describe(graph).edges));
}

void GraphBuilder::report(const Graph& graph) const {
  if (!monitor_.on_note && !monitor_.on_warning) return;
  const GraphFacts facts = describe(graph);
  const uint64_t kept = records_ - zero_weights_ - under_minimum_;
  const uint64_t repeats = kept - std::min(kept, facts.edges);
  std::string text = summary_line(graph, facts);
  if (repeats > 0) text += fmt::format("; {} repeated records merged", repeats);
  if (under_minimum_ > 0)
    text += fmt::format("; {} records under --min-weight dropped", under_minimum_);
  monitor_.note(text);

  if (zero_weights_ > 0)
    monitor_.warn(fmt::format("{} records of weight zero dropped", zero_weights_));
  if (graph.weighted() && wants_weights() && records_ > weighted_records_ &&
      !options_.missing_weight) {
    monitor_.warn(fmt::format("{} records with no weight weigh 1; --missing-weight sets another",
                              records_ - weighted_records_));
  }
  // A list of both directions of each edge repeats each once.
  if (!graph.weighted() && !options_.weighted && repeats > (graph.directed ? 0 : facts.edges)) {
    monitor_.warn(
        "an edge that is repeated counts once; --count-repeats turns the repeats into weights");
  }
}

Graph GraphBuilder::finish(const Names& listed) && {
  const Phase phase(monitor_, "building the graph");
  for (const EdgeBlock& block : open_) store(block);
  if (options_.count_repeats) {
    for (EdgeBlock& block : blocks_) block.weights.clear();
  }
  if (needs_weights() && weighted_records_ == 0 && records_ > 0) {
    throw BadValue(
        "no edge has a weight, but --weighted, --weight or --min-weight needs them; "
        "--count-repeats makes weights of repeated edges");
  }
  if (weighted_records_ > 0 && wants_weights()) {
    for (EdgeBlock& block : blocks_) drop_light_records(block);
  }
  Graph graph;
  graph.names = take_names();
  if (listed.size() > 0) put_first(listed, graph);
  graph.sides = Array<std::uint8_t>::adopt(std::move(sides_));
  const bool weighted =
      options_.count_repeats || (weighted_records_ > 0 && options_.weighted != false);
  const CsrShape shape{graph.nodes(), settle_direction(), weighted, outgrew_memory()};
  build_csr(std::move(blocks_), shape, threads_, graph);
  if (options_.count_repeats && options_.min_weight) drop_rare_edges(graph);
  report(graph);
  return graph;
}

}  // namespace warpwalk
