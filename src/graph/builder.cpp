#include "graph/builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "cpu/parallel.h"
#include "graph/bad_value.h"
#include "options/fields.h"

namespace warpwalk {

float checked_weight(double weight) {
  if (weight == 0 || (weight >= FLT_MIN && weight <= FLT_MAX)) return static_cast<float>(weight);
  const char* fault = std::isnan(weight)   ? "is not a number"
                      : weight < 0         ? "is negative"
                      : std::isinf(weight) ? "is infinite"
                                           : "is outside 1.2e-38 to 3.4e38";
  throw BadValue(fmt::format("the weight {} {}; --unweighted ignores weights", weight, fault));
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
  if (!bipartite_ && names_.size() > 0) {
    throw BadValue("this file has two sides and an earlier one does not; pass --bipartite");
  }
  bipartite_ = true;
}

uint32_t GraphBuilder::node(const NameTable::Key& key) {
  const uint32_t id = names_.add(key);
  if (bipartite_ && id == sides_.size()) sides_.push_back(key.right_side() ? 1 : 0);
  return id;
}

void GraphBuilder::add(EdgeBlock block, std::optional<uint64_t> given) {
  declared_directed_ |= block.direction == Declared::kDirected;
  records_ += block.size();
  weighted_records_ += given.value_or(block.weights.size());
  if (block.size() > 0) blocks_.push_back(std::move(block));
}

void GraphBuilder::add_edge(uint32_t source, uint32_t target, std::optional<float> weight,
                            Declared direction) {
  EdgeBlock& block = open_[static_cast<size_t>(direction)];
  block.direction = direction;
  declared_directed_ |= direction == Declared::kDirected;
  block.ends.insert(block.ends.end(), {source, target});
  block.weights.push_back(weight.value_or(1));
  ++records_;
  weighted_records_ += weight ? 1 : 0;
  if (block.size() == EdgeBlock::kUsualSize) blocks_.push_back(std::exchange(block, {}));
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
  monitor_.note("a name is on both sides, so every name now starts with left: or right:");
  NameTable prefixed;
  for (uint32_t id = 0; id < sides_.size(); ++id) {
    prefixed.add(fmt::format("{}:{}", sides_[id] == 0 ? "left" : "right", names_.name(id)));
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

void GraphBuilder::report(const Graph& graph) const {
  if (!monitor_.on_note) return;
  const GraphFacts facts = describe(graph);
  const uint64_t kept = records_ - zero_weights_ - under_minimum_;
  std::string text = summary_line(graph, facts);
  const auto mention = [&](uint64_t count, std::string_view what) {
    if (count > 0) text += fmt::format("; {} {}", count, what);
  };
  mention(kept - std::min(kept, facts.edges), "repeated records merged");
  mention(zero_weights_, "records of weight zero dropped");
  mention(under_minimum_, "records under --min-weight dropped");
  mention(graph.weighted() ? records_ - weighted_records_ : 0, "records with no weight weigh 1");
  monitor_.note(text);
}

Graph GraphBuilder::finish(const Names& listed) && {
  for (EdgeBlock& block : open_) {
    if (block.size() > 0) blocks_.push_back(std::move(block));
  }
  if (needs_weights() && weighted_records_ == 0 && records_ > 0) {
    throw BadValue("no edge has a weight, but --weighted, --weight or --min-weight needs them");
  }
  if (weighted_records_ > 0 && wants_weights()) {
    for (EdgeBlock& block : blocks_) drop_light_records(block);
  }
  Graph graph;
  graph.names = take_names();
  if (listed.size() > 0) put_first(listed, graph);
  graph.sides = Array<std::uint8_t>::adopt(std::move(sides_));
  const CsrShape shape{graph.nodes(), settle_direction(),
                       weighted_records_ > 0 && options_.weighted != false};
  build_csr(std::move(blocks_), shape, threads_, graph);
  report(graph);
  return graph;
}

Graph make_graph(const Names& names, std::span<const uint32_t> ends, std::span<const float> weights,
                 const ReadOptions& options, unsigned threads, const Monitor& monitor) {
  validate(options);
  if (ends.size() % 2 != 0 || (!weights.empty() && 2 * weights.size() != ends.size())) {
    throw InputError("each edge needs two ends, and one weight if any has one");
  }
  GraphBuilder builder(options, cpu::resolve_threads(threads), monitor);
  // A row has a node on each side that it is used on, and on the left if it is used on neither.
  std::vector<std::uint8_t> used(names.size());
  for (size_t i = 0; i < ends.size(); ++i) {
    if (ends[i] >= names.size()) throw InputError(fmt::format("edge {} has no such node", i / 2));
    if (options.bipartite) used[ends[i]] |= 1U << (i % 2);
  }
  std::array<std::vector<uint32_t>, 2> node;
  for (uint32_t row = 0; row < names.size() && options.bipartite; ++row) {
    node[0].push_back(used[row] != 2 ? builder.node(names[row], false) : kNoNode);
    node[1].push_back(used[row] >= 2 ? builder.node(names[row], true) : kNoNode);
  }
  if (!options.bipartite) builder.use_names(names);

  for (size_t first = 0; 2 * first < ends.size(); first += EdgeBlock::kUsualSize) {
    const size_t last = std::min(first + EdgeBlock::kUsualSize, ends.size() / 2);
    EdgeBlock block{{ends.data() + 2 * first, ends.data() + 2 * last}, {}, Declared::kNothing};
    for (size_t i = 0; i < block.ends.size() && options.bipartite; ++i) {
      block.ends[i] = node[i % 2][block.ends[i]];
    }
    for (size_t i = first; i < last && !weights.empty() && builder.wants_weights(); ++i) {
      try {
        block.weights.push_back(checked_weight(weights[i]));
      } catch (const BadValue& fault) {
        throw InputError(fmt::format("row {}: {}", i, fault.what()));
      }
    }
    builder.add(std::move(block));
  }
  return std::move(builder).finish();
}

}  // namespace warpwalk
