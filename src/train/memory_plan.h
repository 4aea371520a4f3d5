#pragma once

#include "common/backend.h"
#include "warpwalk/memory.h"

namespace warpwalk {

/// The plan for a back end on this machine, where the graph is already in memory.
MemoryPlan plan_on(const Backend& backend, const GraphSize& size, const TrainOptions& options,
                   unsigned threads);

/// Throws InputError, with what is needed and the options that would help, unless the plan fits.
void check_fits(const MemoryPlan& plan, const GraphSize& size, const TrainOptions& options,
                unsigned threads);

/// The same for a model whose tables must lie whole on the back end.
void check_tables_fit(const Backend& backend, uint64_t bytes);

}  // namespace warpwalk
