#pragma once

#include "options/field.h"
#include "warpwalk/generate.h"
#include "warpwalk/graph.h"
#include "warpwalk/train.h"

namespace warpwalk {

/// The fields point into `options`.
Fields fields_of(ReadOptions& options);
Fields fields_of(GenerateOptions& options);
Fields fields_of(RunOptions& options);
Fields fields_of(DriverOptions& options);
Fields fields_of(WalkOptions& options);
Fields fields_of(TrainOptions& options);

Field threads_field(std::uint32_t& threads);
Field dimensions_field(std::uint32_t& dimensions);

}  // namespace warpwalk
