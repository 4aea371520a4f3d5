// Before a GPU is given a job, it runs a tiny one with the same kernels, and so does the CPU. Each
// of these throws Error if the two disagree, so that a kernel that is wrong only on some card
// cannot give wrong results in silence.
#pragma once

#include "base/options/settings.h"
#include "common/backend.h"

namespace warpwalk {

void check_walks(Backend& backend, const WalkSettings& options);
void check_patterns(Backend& backend);

/// What chooses among the skip-gram kernels.
struct SkipGramKind {
  uint32_t dimensions = 0;
  bool half = false;
  bool deterministic = false;
  bool tables_on_host = false;
};
void check_skipgram(Backend& backend, SkipGramKind kind);

void check_product(Backend& backend, bool half);
void check_triples(Backend& backend, uint32_t norm, bool deterministic);
void check_search(Backend& backend, Metric metric);

}  // namespace warpwalk
