// Input rows that already hold the graph's broad shape: see "The spectral start" in docs/method.md.
#pragma once

#include "models/skipgram/skipgram_model.h"

namespace warpwalk {

/// How many rounds of the factorisation a run takes. Zero leaves it a random start.
uint32_t start_rounds(const GraphSize& size, const TrainSettings& options, double tokens);

/// Roughly what that many rounds, and refinement, cost one CPU core.
double product_seconds(const GraphSize& size, const TrainSettings& options, uint32_t rounds);

/// The input rows come in random. The context rows serve as work space. They end as zeros, or, if
/// training will be too brief to learn them, as the mean of their neighbours' input rows.
void start_spectrally(SkipGramModel& model, const Neighbourhoods& graph, uint32_t rounds,
                      bool trains_briefly, const Monitor& monitor);

}  // namespace warpwalk
