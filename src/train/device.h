#pragma once

#include <memory>
#include <string>

#include "common/backend.h"
#include "warpwalk/monitor.h"
#include "warpwalk/run.h"

namespace warpwalk {

/// The one place where a back end is chosen. `core_seconds` is roughly what the job would cost one
/// CPU core: "auto" does not start a GPU for a job that the CPU would finish first.
std::shared_ptr<Backend> choose_backend(const RunOptions& options, double core_seconds,
                                        const Monitor& monitor);

/// Roughly what one CPU core would need to score every query against every row.
inline double search_core_seconds(uint64_t queries, uint64_t rows, uint32_t dimensions) {
  return 2e-11 * static_cast<double>(queries) * static_cast<double>(rows) * dimensions;
}

std::uint64_t random_seed();

}  // namespace warpwalk
