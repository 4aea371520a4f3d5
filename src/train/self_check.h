#pragma once

#include "common/backend.h"

namespace warpwalk {

/// Trains one small tile on `backend` and on the CPU. Throws Error if they disagree, so that a
/// kernel that is wrong only on some card cannot give wrong vectors in silence.
void check_against_cpu(Backend& backend);

}  // namespace warpwalk
