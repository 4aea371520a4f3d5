#pragma once

#include "base/files/input.h"
#include "base/options/choices.h"

namespace warpwalk {

/// Content decides where it can, and the extension where it cannot. A table of any kind is
/// `kEdgeList`. Throws BadValue for a format that we do not read.
GraphFormat detect_format(Input& input);

/// Several formats are lines of a node's neighbours, or look so. This tells them apart.
GraphFormat kind_of_adjacency_list(Input& input);

}  // namespace warpwalk
