// The CUDA back end, as host code sees it. No CUDA header appears here.
#pragma once

#include <memory>
#include <string>

#include "common/backend.h"

namespace warpwalk::cuda {

/// Why GPU `index` cannot be used; empty if it can.
std::string obstacle(int index);

std::unique_ptr<Backend> make_backend(int index);

}  // namespace warpwalk::cuda
