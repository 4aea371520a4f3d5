#include "runtime/self_check.h"

#include <fmt/format.h>

#include <cmath>

#include "base/phase.h"
#include "cpu/backend.h"
#include "runtime/walk_source.h"

namespace warpwalk {
namespace {

constexpr uint32_t kNodes = 150;
constexpr float kRate = 0.1F;

/// `run` returns what it found, as numbers.
template <class Run>
void compare(Backend& backend, std::string_view kernels, double tolerance, const Run& run) {
  // None of this is progress of the job itself.
  const Phase apart({.should_stop = [] { return false; }}, "checking the GPU");
  const auto expected = run(*cpu::make_backend(1));
  const auto found = run(backend);
  for (size_t i = 0; i < found.size(); ++i) {
    if (std::abs(static_cast<double>(found[i]) - static_cast<double>(expected[i])) <= tolerance)
      continue;
    throw Error(fmt::format(
        "{} failed its self-check of {}: value {} is {}, and {} on the CPU; please report this",
        backend.name(), kernels, i, found[i], expected[i]));
  }
}

uint32_t some_node(uint64_t number) { return static_cast<uint32_t>(mix_bits(number) % kNodes); }

Graph small_graph() {
  std::vector<uint32_t> ends;
  std::vector<double> weights;
  for (uint32_t edge = 0; edge < 4 * kNodes; ++edge) {
    ends.insert(ends.end(), {edge % kNodes, some_node(edge)});
    weights.push_back(1 + edge % 3);
  }
  return make_graph(Names::numbered(kNodes), ends, weights, {}, 1);
}

std::vector<float> values_of(const Table& first, const Table& second) {
  const auto size_of = [](const Table& table) {
    return size_t{table.view().rows} * table.view().dimensions;
  };
  std::vector<float> values(size_of(first) + size_of(second));
  first.read_rows(0, std::span(values).first(size_of(first)));
  second.read_rows(0, std::span(values).last(size_of(second)));
  return values;
}

}  // namespace

void check_walks(Backend& backend, const WalkSettings& options) {
  constexpr uint32_t kWalks = 32;
  const bool biased = options.second_order();
  const WalkSettings small{8, 1, biased ? 0.25 : 1, biased ? 2.0 : 1};
  compare(backend, "walks", 0, [&, graph = small_graph()](Backend& device) {
    const WalkSource source(device, graph, small, 1, 1);
    std::vector<uint32_t> walks(size_t{kWalks} * small.walk_length);
    source.engine().generate(0, walks);
    source.engine().count_visits(0, kWalks);
    std::vector<uint64_t> found = source.engine().take_visits();
    found.insert(found.end(), walks.begin(), walks.end());
    return found;
  });
}

void check_patterns(Backend& backend) {
  constexpr uint32_t kLength = 4;
  compare(backend, "anonymous walks", 0, [graph = small_graph()](Backend& device) {
    const WalkSource source(device, graph, {kLength}, 1, 1);
    source.engine().restrict_to(std::array{0U, 1U, 2U}, kLength);
    std::vector<uint32_t> counts(PatternTable(kLength).count());
    source.engine().count_patterns(std::array{StartGroup{1, 0, 3}}, 64, counts);
    return counts;
  });
}

void check_skipgram(Backend& backend, SkipGramKind kind) {
  std::vector<Token> walk;
  for (uint32_t depth = 0; depth < kTilePositions; ++depth)
    walk.push_back({some_node(depth), depth});
  std::vector<AliasSlot> noise;
  for (uint32_t node = 0; node < kNodes; ++node) noise.push_back({0, node});
  // A GPU overwrites the rows of rare nodes, and adds to the others.
  std::vector<uint64_t> visits(kNodes);
  for (uint32_t node = 0; node < kNodes; node += 2) visits[node] = 1000;
  const std::vector<float> offsets(kNodes, 1);
  // Narrower rows use the same kernel, and show its rounding more.
  const uint32_t dimensions = std::max(kind.dimensions, 32U);
  const float amplitude = 1.5F / std::pow(static_cast<float>(dimensions), 0.25F);
  compare(backend, "skip-gram", kRate / 10, [&](Backend& device) {
    const auto inputs =
        device.make_table(kNodes, dimensions, {1, amplitude, 0.1F, kind.half, kind.tables_on_host});
    const auto contexts =
        device.make_table(kNodes, dimensions, {2, amplitude, 0.1F, kind.half, kind.tables_on_host});
    const auto engine = device.make_skipgram(
        {inputs->view(), contexts->view(), noise.data(), offsets.data(),
         Tiling::of(10, kTilePositions, true), 3, 5, 0.01F, kNodes},
        {.deterministic = kind.deterministic},
        {.cached_rows = kind.tables_on_host ? kTileColumns : 0, .visits = visits});
    engine->train_tokens(walk, 0, {kRate, kRate});
    engine->finish();
    return values_of(*inputs, *contexts);
  });
}

void check_product(Backend& backend, bool half) {
  constexpr uint32_t kDimensions = 12;
  // The first row is long enough to be cut into pieces.
  std::vector<uint64_t> offsets{0};
  for (uint32_t row = 0; row < kNodes; ++row) offsets.push_back(kNodes + 3 * row);
  std::vector<uint32_t> columns;
  while (columns.size() < offsets.back()) columns.push_back(some_node(columns.size()));
  const std::vector<float> weights(columns.size(), 0.5F);
  const SparseMatrix matrix{
      .rows = kNodes,
      .parts = {{offsets.data(), columns.data(), weights.data(), columns.size()}},
      .diagonal = weights.data()};
  std::vector<float> axes(size_t{kDimensions} * kDimensions);
  for (size_t i = 0; i < axes.size(); ++i) axes[i] = static_cast<float>(mix_bits(i) % 7) - 3;
  compare(backend, "sparse products", 0.002, [&](Backend& device) {
    const auto from =
        device.make_table(kNodes, kDimensions, {.seed = 1, .amplitude = 1, .half = half});
    const auto to = device.make_table(kNodes, kDimensions, {.half = half});
    const auto engine = device.make_product(matrix, kDimensions, UINT32_MAX);
    engine->multiply_by(
        {.multiplier = Multiplier::kPartsAndDiagonal, .table = from->view(), .unit_rows = true});
    engine->finish_with(axes, 1);
    std::vector<double> gram(size_t{kRowMultiple} * kRowMultiple);
    engine->run(0, kNodes, {.table = to->view(), .gram = gram});
    std::vector<float> found = values_of(*from, *to);
    found.insert(found.end(), gram.end() - (kRowMultiple - kDimensions + 1) * size_t{kRowMultiple},
                 gram.end());
    return found;
  });
}

void check_triples(Backend& backend, uint32_t norm, bool deterministic) {
  constexpr uint32_t kRelations = 3;
  constexpr uint32_t kDimensions = 12;
  std::vector<Triple> triples;
  for (uint32_t i = 0; i < kChunkTriples; ++i)
    triples.push_back({some_node(i), i % kRelations, some_node(i + kChunkTriples)});
  compare(backend, "TransE", kRate / 10, [&](Backend& device) {
    const auto entities = device.make_table(kNodes, kDimensions, {1, 0.5F, 0.1F});
    const auto relations = device.make_table(kRelations, kDimensions, {2, 0.5F, 0.1F});
    const TriplePlan plan{entities->view(),
                          relations->view(),
                          triples.data(),
                          kChunkTriples,
                          3,
                          {norm},
                          {.margin = 2, .temperature = 1}};
    device.make_triples(plan, {.deterministic = deterministic})->train(0, 1, {kRate, kRate});
    return values_of(*entities, *relations);
  });
}

void check_search(Backend& backend, Metric metric) {
  constexpr uint32_t kDimensions = 20;
  constexpr uint32_t kTop = 5;
  // Small whole numbers make every score exact.
  std::vector<float> values(size_t{kNodes} * (kDimensions + 1));
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(mix_bits(i) % 7) - 3;
  const Candidates candidates{std::span(values).subspan(kNodes), kDimensions, metric,
                              std::span(values).first(kNodes)};
  const std::array<uint64_t, 3> ends{1, 1, 2};
  const std::array<uint32_t, 2> excluded{0, 2};
  const std::array<uint32_t, 3> answers{7, 1, kNodes - 1};
  const Queries queries{candidates.values.first(ends.size() * kDimensions), ends, excluded};
  compare(backend, "search", 0, [&](Backend& device) {
    const auto engine = device.make_search(candidates);
    std::vector<Hit> hits(ends.size() * kTop);
    std::vector<Standing> standings(ends.size());
    engine->top(queries, kTop, hits);
    engine->rank(queries, answers, standings);
    std::vector<double> found;
    for (size_t query = 0; query < ends.size(); ++query) {
      const auto own = std::span(hits).subspan(query * kTop, kTop);
      std::ranges::sort(own, &Hit::beats);
      for (const Hit& hit : own)
        found.insert(found.end(), {static_cast<double>(hit.row), hit.score});
      found.push_back(standings[query].better);
      found.push_back(standings[query].tied);
    }
    return found;
  });
}

}  // namespace warpwalk
