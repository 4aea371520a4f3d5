#include "models/skipgram/skipgram_model.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>

#include "base/files/input.h"
#include "base/options/settings.h"
#include "base/parallel.h"
#include "graph/alias_table.h"
#include "io/graphs/binary_graph.h"
#include "io/vectors/vector_formats.h"
#include "runtime/memory_plan.h"
#include "runtime/self_check.h"
#include "warpwalk/options.h"

namespace warpwalk {
namespace {

// docs/method.md has the measurements behind these.
constexpr float kFirstAccumulator = 0.01;
constexpr float kFirstAmplitude = 0.5;  ///< Over the root of the dimensions.
constexpr double kUsualTokensPerNode = 800;
constexpr double kNoiseExponent = 0.85;

Model assemble(const Vectors& inputs, const Vectors& contexts, const Array<uint64_t>& visits,
               double context_share) {
  const auto read = [=, share = static_cast<float>(context_share)](uint32_t first,
                                                                   std::span<float> values) {
    constexpr size_t kRowsPerPiece = 1024;
    const size_t width = inputs.dimensions();
    inputs.read(first, values);
    std::vector<float> context;
    for (size_t at = 0; at < values.size() && share != 0; at += context.size()) {
      context.resize(std::min(kRowsPerPiece * width, values.size() - at));
      contexts.read(first + static_cast<uint32_t>(at / width), context);
      for (size_t i = 0; i < context.size(); ++i) values[at + i] += share * context[i];
    }
    for (size_t row = 0; row * width < values.size(); ++row) {
      if (visits[first + row] == 0) std::ranges::fill(values.subspan(row * width, width), 0.0F);
    }
  };
  return {{inputs.names(), inputs.dimensions(), read}, inputs, contexts, visits, {}};
}

}  // namespace

void check_options(const TrainOptions& options, const DriverOptions& driver, WalkOrigin walks) {
  const TrainSettings settings = resolve(options);
  check_options(driver);
  if (!options.device_memory.empty() && driver.device == "cpu")
    throw InputError("--device-memory has no use with --device cpu");
  if (options.aggregate && driver.init.empty()) throw InputError("--aggregate needs --init");
  if (walks == WalkOrigin::kCorpus && (options.fast || options.refine == true)) {
    throw InputError(fmt::format("{} has no use with --walks, which trains on those walks alone",
                                 options.fast ? "--fast" : "--refine"));
  }
  WalkOptions walking = options;
  for (const Field& field : fields_of(walking)) {
    if (walks == WalkOrigin::kCorpus && !field.text().empty())
      throw InputError(field.flag() + " has no use with --walks, which brings its own walks");
  }
  if (settings.walk_length < 2)
    throw InputError("--walk-length must be at least 2 to train: a walk of one node has no pairs");
}

SkipGramModel::SkipGramModel(Driver& driver, const Names& names, const TrainSettings& options,
                             const GraphSize& size)
    : inputs{.rows = names},
      driver_(driver),
      options_(options),
      memory_(plan_on(driver.backend(), size, options, driver.options())) {
  check_fits(memory_, size, options, driver.threads());
  if (memory_.cached_rows > 0) {
    driver.monitor().note(fmt::format(
        "the GPU holds {} of {} rows; the rest stay in host memory, which is far slower",
        memory_.cached_rows, names.size()));
  }
}

void SkipGramModel::make_tables(std::vector<uint64_t> counted) {
  visits = std::move(counted);
  TableStart start{0, 0, kFirstAccumulator, options_.in_halves(), memory_.cached_rows > 0};
  contexts = driver_.make_table("contexts", inputs.rows, options_.dimensions, start);
  start.seed = driver_.seed();
  // Training wears the random start away, so a run with few tokens for each node starts smaller.
  const double tokens_per_node = static_cast<double>(options_.num_walks) * options_.walk_length *
                                 std::max(options_.epochs, 1U);
  start.amplitude =
      kFirstAmplitude *
      static_cast<float>(std::clamp(tokens_per_node / kUsualTokensPerNode, 0.1, 1.0)) /
      std::sqrt(static_cast<float>(options_.dimensions));
  inputs = driver_.make_table("inputs", contexts.rows, options_.dimensions, start);
}

std::shared_ptr<const Neighbourhoods> SkipGramModel::neighbourhoods_of(const Graph& graph) const {
  return std::make_shared<Neighbourhoods>(driver_.backend(), graph, options_.dimensions,
                                          memory_.product_room, driver_.threads());
}

void SkipGramModel::refine_over(std::shared_ptr<const Neighbourhoods> graph, OldSpace old) {
  neighbourhoods_ = std::move(graph);
  old_space_ = std::move(old);
}

const Refined& SkipGramModel::refined() {
  if (!refined_)
    refined_ = refine(neighbourhoods_, inputs, contexts, options_.context_share, old_space_);
  return *refined_;
}

SkipGramEngine& SkipGramModel::start(Tiling tiling) {
  offsets_ = Buffer<float>(visits.size());
  const std::span<float> weights = offsets_.span();
  parallel_each(driver_.threads(), visits.size(), [&](uint64_t node) {
    weights[node] = static_cast<float>(std::pow(static_cast<double>(visits[node]), kNoiseExponent));
  });
  noise_ = Buffer<AliasSlot>(visits.size());
  const double noise_total = AliasBuilder().build(weights, nullptr, noise_.data());
  const auto visit_total = static_cast<double>(std::reduce(visits.begin(), visits.end()));
  parallel_each(driver_.threads(), visits.size(), [&](uint64_t node) {
    if (visits[node] == 0) return;
    offsets_[node] =
        static_cast<float>(std::log(options_.negatives * (weights[node] / noise_total) /
                                    (static_cast<double>(visits[node]) / visit_total)));
  });
  const auto visited = static_cast<uint32_t>(visits.size() - std::ranges::count(visits, 0));
  engine_ = driver_.backend().make_skipgram(
      {inputs.table->view(), contexts.table->view(), noise_.data(), offsets_.data(), tiling,
       driver_.seed(), static_cast<float>(options_.negatives),
       static_cast<float>(options_.weight_decay), inputs.rows.size()},
      {most_tiles_in_flight(visited), driver_.options().deterministic},
      {batch_tokens(), memory_.cached_rows, visits, !driver_.options().freeze});
  driver_.record("tiles_in_flight", engine_->tiles_in_flight());
  return *engine_;
}

Model SkipGramModel::train(Job job) && {
  job.unit = "tokens";
  job.learning_rate = options_.learning_rate;
  job.finish = [&] { return engine_->finish(); };
  job.advance = [&, advance = std::move(job.advance)](uint64_t first, uint32_t count,
                                                      RateRamp rate) {
    refined_.reset();
    return advance(first, count, rate);
  };
  job.tables = {inputs, contexts};
  job.describe = [&](std::vector<TensorSource>& tensors, Metadata& metadata) {
    add_names(tensors, "names", inputs.rows);
    tensors.push_back(TensorSource::of<uint64_t>("visits", visits));
    add_types(tensors, sides, given_types);
    metadata["context_share"] = fmt::to_string(options_.context_share);
    if (neighbourhoods_) add_refined(tensors, refined(), driver_.threads());
  };
  RunStats stats = driver_.run(job);
  Model model = assemble(inputs.vectors(), contexts.vectors(),
                         Array<uint64_t>::adopt(std::move(visits)), options_.context_share);
  if (neighbourhoods_) {
    const Phase phase(driver_.monitor(), "refining");
    const Stopwatch watch;
    model.vectors = refined().vectors;
    stats.seconds.emplace_back("refine", watch.seconds());
  }
  model.stats = std::move(stats);
  model.sides = sides;
  model.given_types = given_types;
  return model;
}

double training_seconds(const TrainSettings& options, double tokens) {
  return tokens * (40e-9 + 1e-9 * options.dimensions);
}

DeviceJob skipgram_job(const GraphSize& size, const TrainSettings& options,
                       const DriverOptions& driver, double tokens) {
  const bool half = options.in_halves();
  const auto try_gpu = [=](Backend& backend) {
    const MemoryPlan plan = plan_on(backend, size, options, driver);
    if (!plan.fits()) return kDoesNotFit;
    check_skipgram(backend, {options.dimensions, half, driver.deterministic, plan.cached_rows > 0});
    if (options.refine || options.fast) check_product(backend, half);
    // An H100's bus takes 57 ns for a token with rows of 512 bytes: see docs/benchmarks.md.
    const double row_bytes = std::max(options.dimensions * (half ? 2 : 4), 128U);
    return plan.cached_rows > 0 ? tokens * 57e-9 * row_bytes / 512 : 0;
  };
  return {training_seconds(options, tokens), try_gpu};
}

Model model_of(const SavedModel& saved) {
  const Names names = saved.names("names");
  const auto visits = saved.array<uint64_t>("visits");
  const Vectors inputs = saved.table("inputs", names);
  const Vectors contexts = saved.table("contexts", names);
  if (visits.size() != names.size() || inputs.dimensions() != contexts.dimensions()) {
    saved.fail("the file is damaged: its tensors do not fit each other");
  }
  Model model = assemble(inputs, contexts, visits, saved.number("context_share"));
  read_types(saved, names.size(), model.sides, model.given_types);
  model.stats.settings = saved.settings();
  model.stats.seed = saved.count("seed");
  model.stats.unit = "tokens";
  return model;
}

Model load_model(const std::string& path, const Monitor& monitor) {
  const Phase phase = reading(monitor, path);
  if (std::filesystem::exists(path) && !is_saved_model(path))
    throw InputError(path + ": this is not a saved model, which `train --checkpoint FILE` writes");
  const SavedModel saved(path, ModelKind::kSkipGram, Hold::kCopy);
  Model model = model_of(saved);
  if (is_refined(saved)) model.vectors = refined_of(saved, model.inputs.names()).vectors;
  return model;
}

}  // namespace warpwalk
