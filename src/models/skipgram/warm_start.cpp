#include "models/skipgram/warm_start.h"

#include <fmt/format.h>

#include <algorithm>

#include "graph/sides.h"
#include "warpwalk/node_types.h"
#include "warpwalk/options.h"

namespace warpwalk {
namespace {

/// Up to this, a GPU's gradients surely fit its halves.
constexpr float kLargestValue = 15;
/// What one visit of the pilot pass adds to an accumulator over a usual run, roughly.
constexpr float kHistoryPerVisit = 2;
/// A vector file has no context rows. They start as this much of the vectors, and are then trained.
constexpr float kGuessedContext = 0.5;

/// The new nodes, ordered by their distance from any old node. Each keeps only those neighbours
/// that are nearer than itself, so that their rows are ready when its own turn comes.
class NewNodes {
 public:
  NewNodes(const Graph& graph, const OldRows& rows)
      : place_(graph.nodes(), kNoNode), neighbours_(rows.new_rows().size()) {
    for (uint32_t i = 0; i < rows.new_rows().size(); ++i) place_[rows.new_rows()[i]] = i;
    for (uint32_t node = 0; node < graph.nodes(); ++node) {
      if (!graph.directed && rows.is_old(node)) continue;
      for (const uint32_t target : graph.neighbors(node)) {
        if (!rows.is_old(node)) neighbours_[place_[node]].push_back(target);
        if (graph.directed && !rows.is_old(target) &&
            !std::ranges::binary_search(graph.neighbors(target), node)) {
          neighbours_[place_[target]].push_back(node);
        }
      }
    }
    std::vector<uint32_t> distance(neighbours_.size(), kNoNode);
    const auto distance_of = [&](uint32_t node) {
      return rows.is_old(node) ? 0 : distance[place_[node]];
    };
    for (uint32_t i = 0; i < neighbours_.size(); ++i) {
      if (std::ranges::count(neighbours_[i], 0U, distance_of) == 0) continue;
      distance[i] = 1;
      order_.push_back(i);
    }
    for (size_t at = 0; at < order_.size(); ++at) {
      const uint32_t here = order_[at];
      for (const uint32_t node : neighbours_[here]) {
        if (rows.is_old(node) || distance[place_[node]] != kNoNode) continue;
        distance[place_[node]] = distance[here] + 1;
        order_.push_back(place_[node]);
      }
      std::erase_if(neighbours_[here],
                    [&](uint32_t node) { return distance_of(node) >= distance[here]; });
    }
  }

  /// Per new node its starting row; empty where no known node can be reached.
  std::vector<std::vector<float>> aggregate(const Vectors& old, const OldRows& rows,
                                            Aggregate how) const {
    const Array<float> values = old.values();
    const size_t width = old.dimensions();
    const bool largest = how == Aggregate::kMax;
    std::vector<std::vector<float>> result(neighbours_.size());
    for (const uint32_t here : order_) {
      check_stop();
      std::vector<double> total(width, largest ? -INFINITY : 0);
      for (const uint32_t node : neighbours_[here]) {
        const float* row =
            rows.is_old(node) ? &values[rows.old_row(node) * width] : result[place_[node]].data();
        for (size_t i = 0; i < width; ++i)
          total[i] = largest ? std::max<double>(total[i], row[i]) : total[i] + row[i];
      }
      const auto divisor =
          static_cast<double>(how == Aggregate::kMean ? neighbours_[here].size() : 1);
      for (const double sum : total) result[here].push_back(static_cast<float>(sum / divisor));
    }
    return result;
  }

 private:
  std::vector<uint32_t> place_;  ///< Per node: its index among the new ones.
  std::vector<std::vector<uint32_t>> neighbours_;
  std::vector<uint32_t> order_;
};

/// Empty unless the run can go on from the file's tables.
std::optional<SavedModel> open_tables(const std::string& path, const TrainOptions& options,
                                      const Monitor& monitor) {
  const Phase phase(monitor, "reading");
  if (!is_saved_model(path)) return std::nullopt;
  SavedModel saved(path, ModelKind::kSkipGram, Hold::kMap);
  if (is_refined(saved) && options.refine == false) {
    monitor.note("--init: this run does not refine, so it takes only the refined model's vectors");
    return std::nullopt;
  }
  return saved;
}

Model model_of_vectors(const Vectors& vectors) { return {.vectors = vectors, .inputs = vectors}; }

/// A sum over a hub's neighbours can be far larger than any of them.
void shrink_to_trainable(std::span<float> row) {
  float largest = kLargestValue;
  for (const float value : row) largest = std::max(largest, std::abs(value));
  for (float& value : row) value *= kLargestValue / largest;
}

}  // namespace

WarmStart::WarmStart(const Names& names, const Graph* renamed, const TrainOptions& options,
                     const DriverOptions& driver, const Monitor& monitor)
    : options_(options),
      freeze_(driver.freeze),
      saved_(open_tables(driver.init, options, monitor)),
      old_(saved_ ? model_of(*saved_)
                  : model_of_vectors(read_vectors(driver.init, driver.threads, monitor))),
      names_(renamed != nullptr ? names_after(*renamed, old_.vectors.names(), old_.sides) : names),
      rows_(names_, old_.vectors, driver.init, monitor) {
  check_width(old_.vectors, options.dimensions, driver.init);
  if (saved_ && is_refined(*saved_)) refined_ = refined_of(*saved_, old_.inputs.names());
  if (options.refine == true && !refined_) {
    throw InputError(fmt::format(
        "--refine would take the vectors out of the space of {}, which is not a refined model",
        driver.init));
  }
  options_.refine = refined_.has_value();
  // Longer steps, or many more of them, would carry the old vectors away.
  TrainOptions before{.learning_rate = kUsualLearningRate, .weight_decay = kUsualWeightDecay};
  if (saved_) set_from_json(fields_of(before), saved_->settings());
  if (!options.learning_rate) options_.learning_rate = before.learning_rate;
  if (!options.weight_decay) options_.weight_decay = before.weight_decay;
  options_.fast = options.fast || before.fast;
  old_num_walks_ = before.num_walks.value_or(0);
  // Old vectors must come out as they went in, so the old way of mixing the two tables stays.
  options_.context_share = saved_ ? saved_->number("context_share") : 0;
  if (options.context_share && options.context_share != options_.context_share)
    throw InputError(
        "--context-share cannot change under --init: old vectors would leave their space");
  if (driver.freeze && resolve(options).in_halves() &&
      !(saved_ && saved_->tensor("inputs").item_bytes == sizeof(Half))) {
    throw InputError(
        "--freeze cannot keep these vectors exact under --precision fp16; use fp32, or an "
        "unrefined model saved in fp16");
  }
  const auto too_large = [](float value) { return std::abs(value) > kLargestValue; };
  if (!saved_ && options.epochs > 0 && std::ranges::any_of(old_.vectors.values(), too_large)) {
    throw InputError(
        fmt::format("--init {}: it has values beyond +-{}, which skip-gram cannot train on; scale "
                    "them down, or pass --epochs 0",
                    driver.init, kLargestValue));
  }
}

NodeTypes WarmStart::types_for(Graph graph, const Monitor& monitor) const {
  if (!graph.given_types.of_node.empty() || old_.given_types.of_node.empty())
    return graph.given_types;
  graph.names = names_;
  return with_node_types(std::move(graph), as_labels(old_.vectors.names(), old_.given_types),
                         monitor)
      .given_types;
}

void WarmStart::apply(SkipGramModel& model, const Graph* graph) const {
  const TrainSettings settings = resolve(options_);
  std::vector<std::vector<float>> vectors(new_nodes().size());
  std::vector<std::vector<float>> contexts(new_nodes().size());
  if (graph != nullptr) {
    const NewNodes fresh(*graph, rows_);
    vectors = fresh.aggregate(old_.vectors, rows_, settings.aggregate);
    if (saved_) contexts = fresh.aggregate(old_.contexts, rows_, Aggregate::kMean);
  }
  for (uint32_t node = 0; node < model.visits.size(); ++node) {
    if (rows_.is_old(node)) model.visits[node] = std::max<uint64_t>(model.visits[node], 1);
  }
  // With no training to come, a node that no old one leads to would keep its random start.
  for (size_t i = 0; i < vectors.size() && options_.epochs == 0; ++i) {
    if (vectors[i].empty()) model.visits[new_nodes()[i]] = 0;
  }

  const auto fill = [&](const NamedTable& table, const Vectors& old,
                        const std::vector<std::vector<float>>& starts) {
    const Array<float> history =
        saved_ ? saved_->accumulators(table.name, old.rows()) : Array<float>();
    size_t next = 0;
    rows_.fill(*table.table, old, [&](uint32_t node, std::span<float> row, float& accumulator) {
      if (!rows_.is_old(node)) {
        std::ranges::copy(starts[next++], row.begin());
      } else if (freeze_) {
        accumulator = kFrozen;
      } else if (saved_ && history[rows_.old_row(node)] != kFrozen) {
        accumulator += kKeptHistory * history[rows_.old_row(node)];
      } else {
        accumulator += kHistoryPerVisit * static_cast<float>(model.visits[node]);
      }
    });
  };
  for (size_t i = 0; i < vectors.size(); ++i) {
    for (size_t at = 0; at < contexts[i].size(); ++at)
      vectors[i][at] -= static_cast<float>(settings.context_share) * contexts[i][at];
    if (options_.epochs > 0) shrink_to_trainable(vectors[i]);
  }
  fill(model.inputs, old_.inputs, vectors);
  if (saved_) return fill(model.contexts, old_.contexts, contexts);
  rows_.fill(*model.contexts.table, old_.inputs,
             [&](uint32_t node, std::span<float> row, float& accumulator) {
               for (float& value : row) value *= kGuessedContext;
               if (rows_.is_old(node)) accumulator += kHistoryPerVisit;
             });
}

OldSpace WarmStart::old_space(const Graph& graph) const {
  if (!refined_) return {};
  const bool trains = options_.epochs > 0;
  // A node that has lost all of its edges has nothing to be refined over.
  const std::vector<bool> has_edge = nodes_with_edges(graph);
  std::vector<bool> is_kept(graph.nodes());
  for (uint32_t node = 0; node < graph.nodes(); ++node)
    is_kept[node] = !trains || (rows_.is_old(node) && (freeze_ || !has_edge[node]));
  const auto starts =
      trains
          ? std::vector<std::vector<float>>()
          : NewNodes(graph, rows_).aggregate(refined_->vectors, rows_, resolve(options_).aggregate);
  size_t next = 0;
  const auto read = [&](uint32_t node, std::span<float> row) {
    if (rows_.is_old(node)) return refined_->vectors.read(rows_.old_row(node), row);
    std::ranges::copy(starts[next++], row.begin());
  };
  return {refined_->whitening, std::make_shared<KeptVectors>(is_kept, options_.dimensions, read)};
}

}  // namespace warpwalk
