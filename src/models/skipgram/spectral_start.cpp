#include "models/skipgram/spectral_start.h"

#include <algorithm>

#include "linear/factorise.h"

namespace warpwalk {
namespace {

// docs/method.md has the measurements behind these.
constexpr uint32_t kMostRounds = 8;
constexpr uint32_t kFewestRounds = 2;
/// Without --fast, the start and refinement may cost this share of the training.
constexpr double kShareOfTraining = 0.08;
/// Each visit of the pilot pass stiffens a row by this much, so that its first steps keep its
/// start.
constexpr float kHistoryPerVisit = 0.3;
constexpr float kContextLength = 3;

/// Two products, a Gram matrix, its Cholesky factors, and a product with a square.
double round_seconds(const GraphSize& size, double width) {
  const double entries = static_cast<double>(size.arcs) * (size.directed ? 2 : 1);
  return 1e-9 * width *
         (0.2 * entries + static_cast<double>(size.nodes) * (1 + 0.025 * width) +
          0.3 * width * width);
}

}  // namespace

uint32_t start_rounds(const GraphSize& size, const TrainSettings& options, double tokens) {
  if (options.fast) return kMostRounds;
  if (!options.refine) return 0;
  const auto affordable = [&](double trained) {
    return kShareOfTraining * training_seconds(options, trained) /
               round_seconds(size, options.dimensions) -
           1;
  };
  // A short run gains most from a start, so it goes without one only where a usual run would.
  const WalkSettings usual;
  const double usual_tokens = static_cast<double>(size.nodes) * usual.num_walks * usual.walk_length;
  if (affordable(std::max(tokens, usual_tokens)) < kFewestRounds) return 0;
  return static_cast<uint32_t>(std::clamp<double>(affordable(tokens), kFewestRounds, kMostRounds));
}

double product_seconds(const GraphSize& size, const TrainSettings& options, uint32_t rounds) {
  return (rounds + (options.refine ? 1 : 0)) * round_seconds(size, options.dimensions);
}

void start_spectrally(SkipGramModel& model, const Neighbourhoods& graph, uint32_t rounds,
                      bool trains_briefly, const Monitor& monitor) {
  const Phase phase(monitor, "factorising", "rounds", rounds);
  // After few rounds the rows are still partly noise, which training must be able to wear away.
  const float trust = static_cast<float>(rounds) / kMostRounds;
  // Without the diagonal, nodes an odd number of steps apart in a tree would never meet.
  factorise(graph.product(), graph.product(), model.contexts.table->view(),
            model.inputs.table->view(), {rounds, trust, Multiplier::kPartsAndDiagonal});
  if (trains_briefly) {
    graph.product().multiply_by({Multiplier::kPartsAndDiagonal, model.inputs.table->view()});
    graph.product().finish_with({}, kContextLength);
    graph.product().run(0, model.contexts.rows.size(), {.table = model.contexts.table->view()});
  } else {
    model.contexts.table->restart({});
  }
  std::vector<float> accumulators(model.visits.size());
  model.inputs.table->read_accumulators(0, accumulators);
  for (size_t node = 0; node < accumulators.size(); ++node)
    accumulators[node] += trust * trust * kHistoryPerVisit * static_cast<float>(model.visits[node]);
  model.inputs.table->write_accumulators(0, accumulators);
  model.contexts.table->write_accumulators(0, accumulators);
}

}  // namespace warpwalk
