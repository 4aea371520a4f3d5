#include "warpwalk/search.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/bad_value.h"
#include "base/buffer.h"
#include "base/options/settings.h"
#include "graph/lookup.h"
#include "linear/matrix.h"
#include "runtime/device.h"
#include "warpwalk/node_types.h"
#include "warpwalk/options.h"

namespace warpwalk {
namespace {

constexpr size_t kBatch = 3072;

/// Searches for `rows` of `source`. `exclude(row, out)` appends what a row may not match.
void search_batch(SearchEngine& engine, const Vectors& source, std::span<const uint32_t> rows,
                  uint32_t top,
                  const std::function<void(uint32_t, std::vector<uint32_t>&)>& exclude,
                  const MatchSink& take) {
  if (rows.empty()) return;
  const Matrix points = gather(source, rows);
  std::vector<uint64_t> ends;
  std::vector<uint32_t> excluded;
  for (const uint32_t row : rows) {
    exclude(row, excluded);
    std::sort(excluded.begin() + (ends.empty() ? 0 : static_cast<std::ptrdiff_t>(ends.back())),
              excluded.end());
    ends.push_back(excluded.size());
  }
  std::vector<Hit> hits(rows.size() * top);
  engine.top({values_of(points), ends, excluded}, top, hits);
  std::vector<Match> matches;
  for (size_t i = 0; i < rows.size(); ++i) {
    const auto own = std::span(hits).subspan(i * top, top);
    std::ranges::sort(own, &Hit::beats);
    matches.clear();
    for (const Hit& hit : own) {
      if (hit.row != kNoNode) matches.push_back({hit.row, hit.score});
    }
    take(rows[i], matches);
    check_stop();
  }
}

std::span<const uint32_t> batch_at(std::span<const uint32_t> rows, size_t first) {
  return rows.subspan(first, std::min(kBatch, rows.size() - first));
}

Vectors unit_vectors(const Vectors& vectors) {
  Buffer<float> values(size_t{vectors.rows()} * vectors.dimensions());
  vectors.read(0, values.span());
  Eigen::Map<Matrix> matrix(values.data(), vectors.rows(), vectors.dimensions());
  for (uint32_t row = 0; row < vectors.rows(); ++row) {
    check_stop_at(row);
    matrix.row(row).stableNormalize();
  }
  return {vectors.names(), vectors.dimensions(), Array<float>::adopt(std::move(values))};
}

float popularity(const Model& model, uint32_t row) {
  return std::log(static_cast<float>(std::max<uint64_t>(model.visits[row], 1)));
}

void check_model(const Model& model) {
  if (model.contexts.rows() == 0)
    throw InputError(
        "this needs a saved model, which `train --checkpoint FILE` writes, not only vectors");
}

}  // namespace

std::vector<uint32_t> find_rows(const Names& names, std::span<const std::string> wanted) {
  std::vector<uint32_t> rows(wanted.empty() ? names.size() : wanted.size());
  std::iota(rows.begin(), rows.end(), 0);
  if (wanted.empty()) return rows;
  const Lookup lookup(names, "node");
  std::ranges::transform(wanted, rows.begin(),
                         [&](const std::string& name) { return lookup.row(name); });
  return rows;
}

void neighbors(const Vectors& vectors, std::span<const uint32_t> rows,
               const NeighborOptions& options, const MatchSink& take, const RunOptions& run,
               const Monitor& monitor) {
  validate(options);
  validate(run);
  const Phase phase(monitor, "searching", "queries", static_cast<double>(rows.size()));
  const Vectors space = choice_named<Likeness>(options.metric) == Likeness::kCosine
                            ? unit_vectors(vectors)
                            : Vectors(vectors.names(), vectors.dimensions(), vectors.values());
  const auto backend = choose_backend(
      run, search_job(rows.size(), space.rows(), space.dimensions(), Metric::kDot), monitor);
  const std::vector<bool> has_vector = rows_with_vectors(space);
  const auto zeros = std::ranges::count(has_vector, false);
  if (zeros > 0)
    monitor.note(fmt::format("{} vectors are zero; they have no neighbours, and are none", zeros));
  std::vector<float> bias(zeros > 0 ? space.rows() : 0);
  for (size_t row = 0; row < bias.size(); ++row) bias[row] = has_vector[row] ? 0 : -INFINITY;
  const auto engine =
      backend->make_search({space.values(), space.dimensions(), Metric::kDot, bias});
  for (size_t first = 0; first < rows.size(); first += kBatch) {
    search_batch(
        *engine, space, batch_at(rows, first), std::min(options.top, space.rows()),
        [](uint32_t row, std::vector<uint32_t>& excluded) { excluded.push_back(row); },
        [&](uint32_t row, std::span<const Match> matches) {
          take(row, matches.first(has_vector[row] ? matches.size() : 0));
        });
  }
}

void recommend(const Model& model, const Graph& as_read, std::span<const uint32_t> rows,
               uint32_t top, const MatchSink& take, const RunOptions& run, const Monitor& monitor) {
  validate_fields({top_field(top)});
  validate(run);
  check_model(model);
  const Phase phase(monitor, "searching", "queries", static_cast<double>(rows.size()));
  // The model's own sides serve for a graph that was read without any, unless that merged nodes.
  const Graph graph =
      as_read.bipartite() || needs_sides(model) ? named_as_in(as_read, model) : as_read;
  const bool bipartite = graph.bipartite() || !model.sides.empty();
  const Names& names = model.inputs.names();
  const std::vector<uint32_t> node_of = match_names(names, graph.names);
  const std::vector<uint32_t> row_of = match_names(graph.names, names);
  if (std::ranges::count(row_of, kNoNode) == std::ssize(row_of)) {
    throw InputError(
        fmt::format("the model and the graph share no name: the model has such as {}; read the "
                    "graph with the options that trained it",
                    in_quotes(names[0])));
  }
  if (const auto zeros = std::ranges::count(model.visits, 0); zeros > 0)
    monitor.note(
        fmt::format("{} nodes had no edge in training; they get no links, and are in none", zeros));
  const auto side_of = [&](uint32_t row) -> uint32_t {
    if (!model.sides.empty()) return model.sides[row];
    return graph.bipartite() && node_of[row] != kNoNode ? graph.sides[node_of[row]] : 0;
  };

  // Each side is searched by the other. A row with no edge, or that has left the graph, is on
  // neither.
  const auto backend = choose_backend(
      run, search_job(rows.size(), names.size(), model.inputs.dimensions(), Metric::kDot), monitor);
  std::array<std::vector<uint32_t>, 2> candidates;
  std::vector<uint32_t> place(names.size(), kNoNode);
  for (uint32_t row = 0; row < names.size(); ++row) {
    if (model.visits[row] == 0 || node_of[row] == kNoNode) continue;
    place[row] = static_cast<uint32_t>(candidates[side_of(row)].size());
    candidates[side_of(row)].push_back(row);
  }
  std::array<Matrix, 2> contexts;
  std::array<std::vector<float>, 2> biases;
  std::array<std::unique_ptr<SearchEngine>, 2> engines;
  for (size_t side = 0; side < 2; ++side) {
    if (candidates[side].empty()) continue;
    for (const uint32_t row : candidates[side]) biases[side].push_back(popularity(model, row));
    contexts[side] = gather(model.contexts, candidates[side]);
    engines[side] = backend->make_search(
        {values_of(contexts[side]), model.inputs.dimensions(), Metric::kDot, biases[side]});
  }
  const auto exclude = [&](uint32_t row, std::vector<uint32_t>& excluded) {
    if (!bipartite && place[row] != kNoNode) excluded.push_back(place[row]);
    if (node_of[row] == kNoNode) return;
    for (const uint32_t node : graph.neighbors(node_of[row])) {
      if (row_of[node] != kNoNode && place[row_of[node]] != kNoNode &&
          (!bipartite || side_of(row_of[node]) != side_of(row)))
        excluded.push_back(place[row_of[node]]);
    }
  };
  for (size_t first = 0; first < rows.size(); first += kBatch) {
    const auto batch = batch_at(rows, first);
    std::vector<std::vector<Match>> found(batch.size());
    for (size_t side = 0; side < 2; ++side) {
      std::vector<size_t> asking;
      std::vector<uint32_t> asking_rows;
      for (size_t i = 0; i < batch.size() && engines[side]; ++i) {
        if (bipartite &&
            (node_of.at(batch[i]) == kNoNode || std::cmp_equal(side_of(batch[i]), side)))
          continue;
        if (batch[i] < names.size() && model.visits[batch[i]] == 0) continue;
        asking.push_back(i);
        asking_rows.push_back(batch[i]);
      }
      size_t next = 0;
      if (asking.empty()) continue;
      search_batch(*engines[side], model.inputs, asking_rows,
                   std::min<uint32_t>(top, candidates[side].size()), exclude,
                   [&](uint32_t, std::span<const Match> matches) {
                     for (const Match& match : matches)
                       found[asking[next]].push_back({candidates[side][match.row], match.score});
                     ++next;
                   });
    }
    for (size_t i = 0; i < batch.size(); ++i) take(batch[i], found[i]);
  }
}

std::vector<double> score_pairs(const Model& model, std::span<const NodePair> pairs,
                                const Monitor& monitor) {
  check_model(model);
  Phase phase(monitor, "scoring", "pairs", static_cast<double>(pairs.size()));
  const Array<float> inputs = model.inputs.values();
  const Array<float> contexts = model.contexts.values();
  const size_t width = model.inputs.dimensions();
  std::vector<double> scores;
  for (const auto& [a, b] : pairs) {
    if (std::max(a, b) >= model.inputs.rows()) throw InputError("a pair has no such node");
    phase.reach(static_cast<double>(scores.size()));
    check_stop_at(scores.size());
    const float* input = &inputs[a * width];
    const bool trained = model.visits[a] > 0 && model.visits[b] > 0;
    scores.push_back(trained ? std::transform_reduce(input, input + width, &contexts[b * width],
                                                     popularity(model, b))
                             : NAN);
  }
  return scores;
}

}  // namespace warpwalk
