// Skip-gram over a collection. Node identities would give every graph a space of its own, so the
// tokens are Weisfeiler-Lehman colours or anonymous walks, which graphs share, and the graphs' own
// rows.
#include <algorithm>

#include "base/parallel.h"
#include "cpu/philox.h"
#include "models/skipgram/warm_start.h"
#include "models/whole_graph/methods.h"

namespace warpwalk {
namespace {

constexpr uint32_t kWalkLength = 20;
constexpr uint32_t kWindow = 5;
/// An anonymous sequence is the graph's row amid this many patterns from one start.
constexpr uint32_t kPatternsTogether = 9;
/// Patterns tell graphs apart far less than colours do, so they need more and smaller steps.
constexpr uint32_t kSequencesPerWalk = 5;
/// A small collection takes up to four times as many, to get near this count for each walk.
constexpr uint64_t kFewestSequences = 70'000;
constexpr double kPatternRate = 0.05;

/// Where sequences come from. Each pass takes the nodes in a new random order.
class Sequences {
 public:
  virtual ~Sequences() = default;
  virtual uint32_t per_pass() const = 0;
  virtual Tiling tiling() const = 0;
  virtual uint32_t length() const = 0;
  virtual void append(uint64_t first, uint32_t count, std::vector<Token>& tokens) = 0;
};

/// Each node has a row at each depth: its colour's, or else that of the deepest shallower one.
std::vector<uint32_t> colour_rows(const GraphTask& task, const Vocabulary& vocabulary) {
  const Collection& collection = task.collection;
  const size_t depths = task.options.iterations + 1;
  std::vector<uint32_t> rows(collection.together.nodes() * depths);
  parallel_for(
      task.driver.threads(), collection.size(), 256, [&](uint64_t begin, uint64_t end, unsigned) {
        Colourer colourer(collection, task.options);
        for (auto graph = static_cast<uint32_t>(begin); graph < end; ++graph) {
          const auto colours = colourer.colours(graph);
          const size_t nodes = colours.size() / depths;
          for (size_t i = 0; i < colours.size(); ++i) {
            const size_t place = (collection.first_node[graph] + i % nodes) * depths + i / nodes;
            const uint32_t row = vocabulary.find(colours[i]);
            rows[place] = row != kNoNode ? row : i < nodes ? 0 : rows[place - 1];
          }
        }
      });
  return rows;
}

/// Walks on the device, with each node replaced by its row at a random depth.
class ColourWalks final : public Sequences {
 public:
  ColourWalks(const GraphTask& task, const std::vector<uint32_t>& rows,
              const std::vector<uint32_t>& graph_rows)
      : rows_(rows),
        graph_rows_(graph_rows),
        depths_(task.options.iterations + 1),
        nodes_(task.collection.together.nodes()),
        source_(task.driver.backend(), ground(task, !graph_rows.empty()), {kWalkLength},
                task.driver.seed(), task.driver.threads()) {}

  uint32_t per_pass() const override { return source_.engine().plan().start_count; }
  Tiling tiling() const override { return Tiling::of(kWindow, kWalkLength, true); }
  uint32_t length() const override { return kWalkLength; }

  void append(uint64_t first, uint32_t count, std::vector<Token>& tokens) override {
    walks_.resize(size_t{count} * kWalkLength);
    source_.engine().generate(first, walks_);
    for (size_t at = 0; at < walks_.size(); ++at) {
      const auto depth = static_cast<uint32_t>(at % kWalkLength);
      if (!is_token(&walks_[at - depth], depth)) continue;
      const uint32_t node = walks_[at];
      const uint32_t level =
          scale_below(static_cast<uint32_t>(mix_bits(first * kWalkLength + at)), depths_);
      tokens.push_back(
          {node < nodes_ ? rows_[size_t{node} * depths_ + level] : graph_rows_[node - nodes_],
           depth});
    }
  }

 private:
  static Graph ground(const GraphTask& task, bool virtual_nodes) {
    const Collection& collection = task.collection;
    if (!virtual_nodes) return collection.together;
    const Names blank({}, Array<uint64_t>::adopt(Buffer<uint64_t>(
                              size_t{collection.together.nodes()} + collection.size())));
    return with_virtual_nodes(collection.together, collection, false, blank, task.driver.threads());
  }

  const std::vector<uint32_t>& rows_;
  const std::vector<uint32_t>& graph_rows_;
  uint32_t depths_;
  uint32_t nodes_;
  WalkSource source_;
  std::vector<uint32_t> walks_;
};

/// Patterns from one start predict each other, and the graph's row predicts them all.
class PatternSequences final : public Sequences {
 public:
  PatternSequences(const GraphTask& task, const std::vector<uint32_t>& graph_rows)
      : task_(task),
        graph_rows_(graph_rows),
        ground_(task.collection, task.driver.seed(), task.driver.threads()),
        table_(task.options.anonymous_length) {}

  uint32_t per_pass() const override { return static_cast<uint32_t>(ground_.starts.size()); }
  Tiling tiling() const override { return Tiling::of(kPatternsTogether, length(), true); }
  uint32_t length() const override { return kPatternsTogether + 1; }

  void append(uint64_t first, uint32_t count, std::vector<Token>& tokens) override {
    const Graph& graph = ground_.graph;
    const WalkPlan plan{.graph = {graph.nodes(), false, graph.offsets.data(), graph.targets.data()},
                        .starts = ground_.starts.data()};
    const std::vector<uint32_t>& firsts = task_.collection.first_node;
    const size_t before = tokens.size();
    tokens.resize(before + size_t{count} * length());
    parallel_for(task_.driver.threads(), count, 512, [&](uint64_t begin, uint64_t end, unsigned) {
      for (uint64_t step = first + begin; step < first + end; ++step) {
        const uint32_t start = permute(step % per_pass(), per_pass(),
                                       mix_bits(task_.driver.seed() + step / per_pass()));
        const size_t owner =
            std::ranges::upper_bound(firsts, ground_.starts[start]) - firsts.begin() - 1;
        for (uint32_t depth = 0; depth < length(); ++depth) {
          const uint32_t row = depth == length() / 2 ? graph_rows_[owner]
                                                     : sample_pattern<cpu::Philox>(
                                                           plan, {task_.driver.seed(), start, 1},
                                                           step * length() + depth, table_);
          tokens[before + (step - first) * length() + depth] = {row, depth};
        }
      }
    });
  }

 private:
  const GraphTask& task_;
  const std::vector<uint32_t>& graph_rows_;
  AnonymousGround ground_;
  PatternTable table_;
};

Vocabulary first_vocabulary(const GraphTask& task, bool patterns) {
  if (task.saved != nullptr) return vocabulary_of(task.saved->names("names"));
  if (!patterns)
    return shared_colours(task.collection, task.options,
                          fitting_sample(task.collection, task.options, task.driver.threads()));
  Vocabulary vocabulary;
  for (uint32_t rank = 0; rank < PatternTable(task.options.anonymous_length).count(); ++rank)
    vocabulary.add(rank);
  return vocabulary;
}

std::vector<uint64_t> count_visits(Sequences& sequences, uint32_t rows) {
  constexpr uint32_t kBatch = 1 << 15;
  std::vector<uint64_t> visits(rows, 1);
  std::vector<Token> tokens;
  for (uint64_t first = 0; first < sequences.per_pass(); first += kBatch) {
    check_stop();
    tokens.clear();
    sequences.append(
        first, static_cast<uint32_t>(std::min<uint64_t>(kBatch, sequences.per_pass() - first)),
        tokens);
    for (const Token& token : tokens) ++visits[token.node];
  }
  return visits;
}

/// A saved model's rows come first and are frozen. A new graph's row starts at zero, so that it
/// holds nothing but what its graph teaches it.
void prepare_rows(SkipGramModel& model, const SavedModel* saved, uint32_t shared_rows) {
  const Model old = saved != nullptr ? model_of(*saved) : Model();
  if (saved != nullptr)
    check_width(old.inputs, model.inputs.table->view().dimensions, "of whole graphs");
  std::ranges::copy(old.visits, model.visits.begin());
  for (const auto& [table, rows] :
       {std::pair(&model.inputs, &old.inputs), {&model.contexts, &old.contexts}}) {
    edit_rows(*table->table,
              [&, rows = rows](uint32_t row, std::span<float> values, float& accumulator) {
                if (row >= shared_rows) std::ranges::fill(values, 0.0F);
                if (row >= rows->rows()) return;
                rows->read(row, values);
                accumulator = kFrozen;
              });
  }
}

}  // namespace

GraphVectors embed_by_training(const GraphTask& task) {
  const Collection& collection = task.collection;
  const GraphMethod method = task.options.method;
  const bool patterns = method == GraphMethod::kAnonymousLearned;
  const bool pooled = method == GraphMethod::kSum || method == GraphMethod::kMean;
  Vocabulary vocabulary = first_vocabulary(task, patterns);
  const uint32_t shared_rows = vocabulary.size();
  const std::vector<uint32_t> node_rows =
      patterns ? std::vector<uint32_t>() : colour_rows(task, vocabulary);
  std::vector<uint32_t> graph_rows(pooled ? 0 : collection.size());
  for (uint32_t graph = 0; graph < graph_rows.size(); ++graph)
    graph_rows[graph] = vocabulary.add(structure_hash(collection, graph));
  const std::unique_ptr<Sequences> sequences =
      patterns ? std::unique_ptr<Sequences>(std::make_unique<PatternSequences>(task, graph_rows))
               : std::make_unique<ColourWalks>(task, node_rows, graph_rows);

  TrainOptions options;
  options.dimensions = task.options.dimensions;
  options.context_share = 0;
  options.learning_rate = patterns ? kPatternRate : kUsualLearningRate;
  options.weight_decay = kUsualWeightDecay;
  options.refine = false;
  SkipGramModel model(task.driver, names_of(vocabulary), resolve(options),
                      {.nodes = vocabulary.size()});
  model.make_tables(count_visits(*sequences, vocabulary.size()));
  prepare_rows(model, task.saved, shared_rows);
  SkipGramEngine& engine = model.start(sequences->tiling());
  std::vector<Token> tokens;
  Job job;
  const bool all_known = task.saved != nullptr && vocabulary.size() == shared_rows;
  uint64_t per_walk = sequences->per_pass();
  if (patterns && per_walk > 0)
    per_walk = std::clamp(kFewestSequences, per_walk * kSequencesPerWalk,
                          per_walk * kSequencesPerWalk * 4);
  job.steps = all_known ? 0 : per_walk * task.options.num_walks;
  job.batch_steps = engine.batch_tokens() / sequences->length();
  job.advance = [&](uint64_t first, uint32_t count, RateRamp rate) {
    tokens.clear();
    sequences->append(first, count, tokens);
    return engine.train_tokens(tokens, first, rate);
  };
  const Model trained = std::move(model).train(std::move(job));

  const Array<float> values = trained.vectors.values();
  const size_t width = options.dimensions;
  if (!pooled) {
    std::vector<float> chosen;
    for (const size_t row : graph_rows)
      chosen.insert(chosen.end(), &values[row * width], &values[row * width] + width);
    return {{collection.names, options.dimensions, Array<float>::adopt(std::move(chosen))},
            trained.stats};
  }
  const size_t depths = task.options.iterations + 1;
  const auto add_node = [&](uint32_t node, std::span<float> sum) {
    for (const size_t row : std::span(node_rows).subspan(node * depths, depths)) {
      for (size_t at = 0; at < width; ++at)
        sum[at] += values[row * width + at] / static_cast<float>(depths);
    }
  };
  return {pool(collection, options.dimensions, method == GraphMethod::kMean, task.driver.threads(),
               add_node),
          trained.stats};
}

}  // namespace warpwalk
