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

std::uint64_t random_seed();

}  // namespace warpwalk
